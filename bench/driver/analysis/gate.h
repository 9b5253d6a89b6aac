/* The gate passes only what it has shown to be fine. */
#pragma once

#include "analysis/rows.h"

typedef struct {
    double percent; /* NAN for no gate */
    size_t rows;    /* of the whole plan, so that shards together are as strict as one run */
} Gate;

typedef enum { GATE_PASSES, GATE_UNDECIDED, GATE_FAILS } GateFinding;
GateFinding gate_finding(Gate gate, Estimate estimate);

/* Whether the results pass the gate that their run had, with the worst row, in a sentence; NULL if
 * it had none. A row that is still undecided goes by its best estimate. */
char *gate_conclusion(const Results *results, bool *passes);
