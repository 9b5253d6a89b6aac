/* The processes below one, as /proc shows them. Any of them may end at any moment. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPid pid;
    int running_threads; /* on a processor, or ready for one */
    bool is_vforked; /* or may be: its parent is held up, as it is while they share all memory */
} Descendant;

/* An array of Descendant, without `root` itself. */
GArray *descendants_of(GPid root);

bool process_is_running(GPid pid);

/* The resident memory of them all, with what they share counted once. */
double descendants_resident_bytes(const GArray *tree);
