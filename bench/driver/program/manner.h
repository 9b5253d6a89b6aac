/* How the sides of a comparison may be timed, as their trials show. */
#pragma once

#include "program/side.h"

typedef struct {
    bool takes_turns;     /* or else each run has the machine to itself */
    bool by_wall_time;    /* or else by processor time */
    bool uses_cores;      /* or else it stays on one */
    bool fixes_addresses; /* see Conditions */
    char *why;            /* a sentence, if it takes no turns; the caller's */
} Manner;

/* `first` is the side of the first trial. It is run once more, to see how it takes being stopped.
 */
Manner manner_choose(Side *first, const Trials *trials);
