/* Running processes, as /proc shows them. Any of them may end at any moment. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPid pid;
    int running_threads; /* on a processor, or ready for one */
    bool is_vforked; /* or may be: its parent is held up, as it is while they share all memory */
} Descendant;

/* An array of Descendant, without `root` itself. */
GArray *tree_below(GPid root);

/* A file of the process's folder, or NULL. */
char *process_file(GPid pid, const char *name);
bool process_is_running(GPid pid);
/* Its own, without its children's; negative if it has gone. */
double process_cpu_seconds(GPid pid);

/* The resident memory of them all, with what they share counted once. */
double tree_resident_bytes(const GArray *tree);
