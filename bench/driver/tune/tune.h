/* `tune`: a search, a fresh measurement of what it found, and a recommendation. */
#pragma once

#include "run/run.h"

/* The plan's variant is the start, and its sweeps, if any, are all that is searched. The session's
 * time is for the whole search. `max_memory` is a ratio to the start's peak. */
bool tune_plan(Session *session, const PlanRequest *plan, double max_memory,
               const RunRequest *request, GError **error);
