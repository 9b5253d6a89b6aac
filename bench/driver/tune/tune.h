/* `tune`: a search, a fresh measurement of what it found, and a recommendation. */
#pragma once

#include "run/run.h"

typedef struct {
    double seconds;    /* for the whole search; may be INFINITY */
    double max_memory; /* a ratio to the start's peak */
} Budget;

/* The plan's variant is the start, and its sweeps, if any, are all that is searched. It has either
 * workloads or one program. */
bool tune_plan(Session *session, const PlanRequest *plan, Budget budget, const RunRequest *request,
               GError **error);
