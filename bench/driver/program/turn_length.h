/* How long a program's turns are. Short ones cancel more of the machine's noise. But each turn
 * opens by refilling the caches, which costs every side alike and so draws their ratio towards 1.
 */
#pragma once

#include <stddef.h>

#define TURN_SECONDS 0.002

typedef struct {
    double seconds;
    int runs;
} Total;

/* NAN before the first run. */
static inline double total_mean(Total total)
{
    return total.seconds / total.runs;
}

/* A side's processor time so far. */
typedef struct {
    Total alone, in_turns;
} Tally;

/* For the side with tally `own`, among all those that play. They have had the same rounds. */
double turn_length_seconds(const Tally *own, const Tally *players, size_t count);
