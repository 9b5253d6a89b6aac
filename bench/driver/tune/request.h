/* What a search is for, and how it measures. */
#pragma once

#include "plan/study.h"
#include "run/session.h"

typedef struct {
    Session *session;
    const Variant *start;
    const Workloads *workloads;
    const Sweeps *space;
    double max_memory; /* a ratio to the start's peak, on every workload */
    double deadline;   /* by seconds_now */
    /* For a whole program; otherwise 0 and NULL. */
    double run_seconds;
    const Study *recording; /* its trace and the model of its version; NULL if it has no trace */
} SearchRequest;

/* Builds `variants` and compares them on every workload; with no goal, untimed. Fails if one of
 * them is refused, but not because a row failed. */
Comparisons *search_measure(Session *session, const Variants *variants, const Workloads *workloads,
                            const Goal *goal, GError **error);

static inline double metric_of(const Comparisons *run, guint workload, guint row, const char *name)
{
    return row_metric(row_at(run->at[workload], row), name);
}
