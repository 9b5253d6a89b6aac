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

typedef struct {
    double gap;   /* of a round's log ratio from the usual one; below 0 if the baseline was slow */
    bool is_slow; /* one side took far longer than usual, all through the round */
    /* About one layout in thirty runs a given tight loop a tenth slower, or worse. That is the
     * linker's doing if another process on it is slow too, and the side has few such rounds. */
    bool is_freak;
} Oddity;

/* One for each round, of which there must be two. They are the caller's. */
Oddity *odd_rounds(const Observations *seen);

typedef enum {
    ALONE_AGREES,
    ALONE_IN_DOUBT, /* another old round would help to tell */
    ALONE_DIFFERS,  /* the old rounds give the figure */
} AloneFinding;

AloneFinding hold_against_alone(const Observations *seen);
