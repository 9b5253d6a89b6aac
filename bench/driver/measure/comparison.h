/* Measuring one workload under every entrant of a line-up. */
#ifndef COMPARISON_H
#define COMPARISON_H

#include "analysis/results.h"
#include "measure/entrant.h"
#include "plan/task.h"

/* Besides the memory pass, which always runs. */
typedef enum {
    PASS_COUNTS = 1 << 0,
    PASS_TIME = 1 << 1,
    PASS_PAUSES = 1 << 2,
    PASS_ALL = PASS_COUNTS | PASS_TIME | PASS_PAUSES,
} Passes;

typedef struct {
    const Task *task;
    const char *decoded_trace; /* for `replay`: the file that workers map */
    double seconds;            /* of measuring, for each entrant */
    uint64_t seed;
    Limits limits;
    Passes passes;
} Trial;

/* A row for each entrant. One that fails gets its reason, and the others go on. The caller
 * fills in where the comparison belongs: its run, study and index. */
Comparison *measure_comparison(GPtrArray *lineup, const Trial *trial);

#endif
