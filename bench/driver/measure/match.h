/* A match: one comparison while it is being measured. Private to measure/. */
#ifndef MATCH_H
#define MATCH_H

#include "analysis/results.h"
#include "measure/comparison.h"

typedef struct {
    const Entrant *entrant;
    Row *row;
    Process *process;  /* while rounds are being run */
    GArray *pieces_ns; /* of float: the parts of its recent slices */
    uint64_t checksum;
} Side;

typedef struct {
    Comparison *comparison;
    const Trial *trial;
    Side *sides;
    guint count;
    guint *start_order; /* of the sides, in the latest round */
    /* Learnt by the memory pass. */
    int64_t cycle_ops;
    double working_set_bytes; /* the largest of any side */
} Match;

/* A fresh worker, with the workload set up but not populated. */
Process *match_start(const Match *match, const Side *side, const char *executable,
                     Addresses addresses);
/* Passes on the worker's failure, if any, to its row. Returns whether the row still stands. */
bool side_stands(Side *side, const Process *process);

/* The passes, in the order that they run. Each uses fresh processes. */
void measure_memory(Match *match, Side *side);
void measure_counts(const Match *match, Side *side);
void measure_time(Match *match);
void measure_pauses(const Match *match, guint index);

#endif
