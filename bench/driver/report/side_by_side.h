/* What `profile` prints: the time of two rows by function and library, and their event counts. */
#pragma once

#include "store/results.h"

/* Of one row, as measure/perf.h gives them. */
typedef struct {
    json_t *shares, *counts;
} Sampled;

void sampled_clear(Sampled *sampled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampled, sampled_clear)

void print_side_by_side(const Comparison *comparison, Sampled first, Sampled second);
