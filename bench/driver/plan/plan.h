/* A plan: the comparisons that a `run` command asks for, in order. */
#ifndef PLAN_H
#define PLAN_H

#include "plan/study.h"

enum { MOST_ROWS = 20000 };

/* What the command line named. Any of these may be NULL. */
typedef struct {
    char **variants;
    char **studies;
    char **sweeps;
    char **workloads;
} PlanRequest;

/* An array of expanded studies. Variants and sweeps are added to each study named, and
 * workloads replace its own. With nothing named, the shipped studies. */
GPtrArray *plan_studies(const PlanRequest *request, GError **error);
bool plan_is_default(const PlanRequest *request);

GPtrArray *shipped_study_paths(void);

/* A hash that is the same for two commands if they measure the same things. */
char *plan_identity(GPtrArray *studies, double seconds, uint64_t seed);

#endif
