/* Every correction to what was observed. docs/method.md gives the reasons at length.
 *
 * The plain sums hide nothing, but they carry every interrupt and every unlucky layout. So a
 * steadier figure is used as long as luck explains the gap between the two, and even then its
 * interval reaches the sums. Rounds are short and their processes young, so the figure is also
 * held against old processes that ran alone. */
#pragma once

#include "analysis/statistics.h"
#include "store/results.h"

/* A variant's series beside its baseline's: see store/results.h. All but the first may be empty. */
typedef struct {
    PairedSamples rounds, steady, retries;
    PairedSamples alone, alone_steady, aged_steady;
    int looks;
    int layouts; /* after which the rounds went through them again; 0 if they never did */
    PairedSamples parts;
} Observations;

/* The geometric mean of several workloads' ratios; none if any has fewer than two rounds. */
Estimate corrected_ratio(const Observations *workloads, size_t count);

/* Whether one side took far longer in this round than it usually does beside the other. */
bool round_is_slow(const Observations *seen, size_t round);

typedef enum {
    ALONE_AGREES,
    ALONE_IN_DOUBT, /* another old round would help to tell */
    ALONE_DIFFERS,  /* the old rounds give the figure */
} AloneFinding;

AloneFinding hold_against_alone(const Observations *seen);
