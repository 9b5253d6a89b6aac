/* What the kernel tells of another process, which may end at any moment. */
#pragma once

#include <glib.h>

/* /proc/PID/`name`, or NULL if it has ended. */
char *proc_file(GPid pid, const char *name);
/* The size after `field` in that file, or NAN. */
double proc_bytes(GPid pid, const char *name, const char *field);
/* Of all its threads; negative if it has ended. */
double proc_cpu_seconds(GPid pid);
