/* The kinds of round that a comparison plays. Each records what it saw in the rows, and counts the
 * time that it took. Which are played, and when to stop, is for timing.c to say. */
#pragma once

#include "measure/pace.h"
#include "run/timing.h"

typedef struct {
    Comparison *comparison;
    const Goal *goal;
    Engine engine;
    Pace pace;
    guint old_rounds;
    double spent;    /* seconds, for each subject that has played all along */
    double timed;    /* the part of that which was on the clock in short rounds */
    double charged;  /* in this round, to all subjects together */
    double overhead; /* of a round, for each subject: starting it, warming up, stopping it */
} Timing;

/* Up to `count` short rounds, in about `seconds` for each subject. */
void run_rounds(Timing *timing, guint count, double seconds);

/* A short round over again, in new processes on the same layouts. */
void run_retry(Timing *timing, guint round);

/* Ages its processes, gives each a stretch alone, and closes with a few turns. The first also holds
 * a workload's pilot, and so comes before any other round. */
void run_old_round(Timing *timing);

/* It shows how long a program's turns must be, and so its own may be too short to count. */
void run_program_pilot(Timing *timing);

/* However short the time. */
guint fewest_rounds(Shape shape);
