/* The worker of the counting build, which also explains and checks. It is never timed. */
#include "worker/worker.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "serve") == 0)
        serve_workload(argv + 2);
    if (argc > 2 && strcmp(argv[1], "explain") == 0)
        serve_explain(argv + 2);
    if (argc > 2 && strcmp(argv[1], "check") == 0)
        check_core(argv + 2);
    return 2;
}
