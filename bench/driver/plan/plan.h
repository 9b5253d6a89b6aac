/* A plan: the studies that a command asks for, in order. */
#pragma once

#include "plan/study.h"

/* What the command line named. Any of these may be NULL. */
typedef struct {
    GStrv variants, studies, sweeps, workloads, programs;
} PlanRequest;

void plan_request_clear(PlanRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanRequest, plan_request_clear)

/* Variants and sweeps are added to each study named, and workloads or programs replace its own.
 * With nothing named, the shipped studies. */
Studies *plan_studies(const PlanRequest *request, GError **error);
bool plan_is_default(const PlanRequest *request);

Words *shipped_study_paths(void);
