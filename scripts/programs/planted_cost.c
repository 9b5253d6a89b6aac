/* Preloaded, it makes a process take PLANTED_PERCENT more processor time than it would have. */
#include <stdlib.h>
#include <time.h>

__attribute__((destructor)) static void spin(void)
{
    const char *percent = getenv("PLANTED_PERCENT");
    double until = (double)clock() * (1 + (percent ? strtod(percent, NULL) : 0) / 100);
    while ((double)clock() < until)
        continue;
}
