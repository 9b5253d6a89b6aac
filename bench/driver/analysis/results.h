/* What was measured. Ratios and verdicts are not stored: they are derived from the samples. */
#ifndef RESULTS_H
#define RESULTS_H

#include "analysis/statistics.h"

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef enum {
    METRIC_PEAK_RSS_BYTES,
    METRIC_RETAINED_RSS_BYTES,
    METRIC_TUPLE_HIT_RATE,
    METRIC_ALLOCATOR_CALLS,
    METRIC_BYTES_MOVED,
    METRIC_SPARE_SLOT_SHARE,
    METRIC_PAGE_FAULTS,
    METRIC_LONGEST_PAUSE_NS,
    METRIC_BUFFER_RESIZES,
    METRIC_LIST_HIT_RATE,
    METRIC_COLLECTIONS,
    METRIC_COUNT,
} Metric;

/* As columns of summary.csv and keys of results.json. */
extern const char *const metric_names[METRIC_COUNT];

/* One variant on one workload. The arrays hold doubles. */
typedef struct {
    char *variant;
    char *label;
    char *failure;                /* NULL unless it failed, in which case it has no samples */
    bool is_control;              /* the baseline over again: shown, but not a row of summary.csv */
    json_t *setup;                /* an object: settings, compiler, flags, proven allocator */
    GArray *ns_per_op;            /* one for each layout */
    GArray *cpu_ns_per_op;        /* the same, on the processor's clock */
    GArray *rss_bytes;            /* at even steps through `rss_cycles`, and then after the drop */
    double metrics[METRIC_COUNT]; /* NAN where unknown */
} Row;

/* One workload with all its variants, the baseline first. Measured on one machine. */
typedef struct {
    char *run; /* the id of the run that measured it */
    int index; /* its place in the plan */
    char *study;
    char *title;
    char *chart; /* may be NULL */
    char *workload;
    int core;
    int rss_cycles;
    GArray *ops;     /* timed on each layout, the same for every row */
    json_t *profile; /* a replayed trace's, or NULL */
    GPtrArray *rows;
} Comparison;

typedef struct {
    json_t *runs; /* an array: command, plan, seed, shard and machine of each */
    GPtrArray *comparisons;
} Results;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

Comparison *comparison_new(void);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

Row *comparison_add_row(Comparison *comparison, const char *variant, const char *label);

static inline Row *row_at(const Comparison *comparison, guint index)
{
    return comparison->rows->pdata[index];
}

static inline double *doubles(GArray *array)
{
    return (double *)(void *)array->data;
}

/* The first reason given stands. */
void row_fail(Row *row, const char *reason);

/* The mean over all its layouts, or NAN. */
double row_ns_per_op(const Comparison *comparison, guint index);
PairedSamples row_samples(const Comparison *comparison, guint index);
Estimate row_estimate(const Comparison *comparison, guint index);
/* The 95% interval; exactly 1 for a baseline that did not fail. */
Interval row_interval(const Comparison *comparison, guint index);
Verdict row_verdict(const Comparison *comparison, guint index);

/* For a replayed trace: the row's difference from the baseline, as a share of the recorded
 * program's own processor time. NAN for anything else. */
Interval row_program_share(const Comparison *comparison, guint index);

/* A count from a trace's profile, or from an object within it; 0 if it is missing. */
double profile_count(const json_t *profile, const char *key);

/* The comparisons of one study, which all have the same variants. */
typedef struct {
    const Comparison *const *comparisons;
    guint count;
    guint variants;
} StudyView;

/* An array of StudyView, valid as long as `results` is unchanged. */
GArray *results_studies(const Results *results);
/* A variant's geometric mean over the study; no estimate if it lacks one on any workload. */
Estimate study_mean(StudyView study, guint variant);

#endif
