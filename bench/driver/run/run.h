/* Carries out a plan: builds, measures, saves as it goes, and reports. */
#pragma once

#include "plan/plan.h"
#include "run/session.h"

typedef struct {
    const char *command; /* that would repeat it */
    const char *out;     /* NULL for a new folder under results/ */
    bool resumes;
    bool all_tables;
    int64_t shard, shards;
} RunRequest;

bool run_plan(Session *session, const PlanRequest *plan, const RunRequest *request, GError **error);

/* What results.json says about a run. `plan` is the same for runs that may be merged, or NULL. */
json_t *run_header(const Session *session, const char *command, const char *plan, guint planned);
/* Names `comparison` as part of the run. */
void comparison_place(Comparison *comparison, const json_t *run, int index, const Study *study);

/* Writes results.json, prints and draws what it holds, and says where it is. False, with the exit
 * status, if a row or the gate failed. */
bool run_conclude(const Results *results, const char *folder, bool all_tables, GError **error);
