#include "common/proc.h"

#include <math.h>
#include <time.h>

char *proc_file(GPid pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

double proc_bytes(GPid pid, const char *name, const char *field)
{
    g_autofree char *text = proc_file(pid, name);
    const char *found = text ? strstr(text, field) : NULL;
    return found ? 1024 * g_ascii_strtod(found + strlen(field), NULL) : NAN;
}

double proc_cpu_seconds(GPid pid)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return -1;
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
