/* The figures of stored rows and studies. */
#pragma once

#include "analysis/corrections.h"
#include "store/results.h"

/* Any two rows of a comparison are paired, in the rounds that both ran. */
Observations rows_observed(const Row *variant, const Row *baseline);
Estimate rows_ratio(const Row *variant, const Row *baseline);
/* Of their peak memory, for a whole program, whose peak differs from run to run. */
Estimate rows_peak_ratio(const Row *variant, const Row *baseline);

/* These compare row `index` with the first. */
Estimate row_estimate(const Comparison *comparison, guint index);
/* The 95% interval; exactly 1 for a baseline that did not fail. */
Interval row_interval(const Comparison *comparison, guint index);
Verdict row_verdict(const Comparison *comparison, guint index);
/* The mean over its rounds, at the machine's mean speed over the baseline's; or NAN. */
double row_ns_per_op(const Comparison *comparison, guint index);

/* The comparisons of one study, which all have the same variants. */
typedef struct {
    Comparison *const *comparisons;
    guint count;
    guint variants;
} StudyView;

StudyView study_of(const Comparisons *comparisons);
/* The study that follows `study`, or the first if that is all zero; its count is 0 at the end. */
StudyView next_study(const Results *results, StudyView study);
#define FOR_EACH_STUDY(study, results)                                                             \
    for (StudyView study = {0}; ((study) = next_study(results, study)).count;)

/* A variant's geometric mean over the study; no estimate if it lacks one on any workload. */
Estimate study_mean(StudyView study, guint variant);
/* The same against any other variant. */
Estimate study_ratio(StudyView study, guint variant, guint other);
