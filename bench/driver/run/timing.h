/* Which rounds a comparison gets: it is measured until the analysis is content. */
#pragma once

#include "analysis/gate.h"
#include "measure/subject.h"

typedef struct {
    double seconds;      /* for each variant; a row that is plainly different takes less */
    double most_seconds; /* for one that is still in doubt */
    double precision;    /* the widest half-interval wanted, as a ratio less 1; or INFINITY */
    Gate gate;
    uint64_t seed;
    double (*clock)(void); /* of processor time, so that other processes take none of --time */
    bool skips_pauses;
} Goal;

/* `precision` and `gate_percent` are in percent, or NAN. They set how long it may go on. */
Goal goal_new(double seconds, double precision, double gate_percent, uint64_t seed);

/* Fills in the series of the subjects' rows, which are those of `comparison`. */
void measure_time(Comparison *comparison, const Subjects *subjects, Shape shape, const Goal *goal);
