/* What was measured, as it was seen. analysis/ derives ratios and verdicts from it. */
#pragma once

#include "plan/spec.h"

/* A round's turns are kept in up to this many parts. */
enum { ROUND_PARTS = 8 };

enum { MOST_LAYOUTS = 400 };

/* A row's arrays of doubles. Times are in nanoseconds an op. */
typedef enum {
    /* By round. A row that was stopped early has the first so many. */
    SERIES_NS,
    SERIES_CPU_NS,
    SERIES_STEADY_NS,  /* less the spikes in it; none in format version 1 */
    SERIES_RETRY_NS,   /* steady, of the same layout in a new process; 0 if not tried again */
    SERIES_PEAK_BYTES, /* of a whole program */
    /* By old round: a long stretch alone, and then turns in the same processes. 0 if it sat out. */
    SERIES_ALONE_NS,
    SERIES_ALONE_STEADY_NS,
    SERIES_AGED_STEADY_NS,
    SERIES_PART_NS,   /* steady, ROUND_PARTS for each round; 0 for those that it lacks */
    SERIES_RSS_BYTES, /* at even steps through `rss_cycles`, and then after the drop */
    SERIES_COUNT,
} Series;

/* One variant on one workload. */
typedef struct {
    char *variant;
    Spec *spec; /* the same, parsed */
    char *label;
    char *failure;   /* NULL unless it failed, in which case it has no figures */
    bool is_control; /* the baseline over again: shown, but not a row of summary.csv */
    int looks;       /* how often its verdict was asked for while it was being measured */
    int layouts;     /* its rounds went through this many, and then again; 0 if unknown */
    json_t *setup;   /* an object: settings, compiler, flags, proven allocator */
    json_t *metrics; /* name -> number */
    json_t *wholes;  /* while measuring: what each metric is a mean over */
    GArray *series[SERIES_COUNT];
} Row;

Row *row_new(const char *variant, const char *label);
void row_free(Row *row);
DEFINE_LIST(Rows, rows, Row, row_free)

/* The first reason given stands. */
void row_fail(Row *row, const char *reason);
/* Sets entry `index` of a series, to the six digits that are stored. */
void row_record(Row *row, Series series, guint index, double value);

static inline double *doubles(GArray *array)
{
    return (double *)(void *)array->data;
}

/* The metrics that the driver itself works with. report/metrics.c says how each is shown. */
#define PEAK_RSS "peak_rss_bytes"
#define RETAINED_RSS "retained_rss_bytes"
#define LONGEST_PAUSE "longest_pause_ns"

/* NAN if it is unknown. */
double row_metric(const Row *row, const char *name);
void row_set_metric(Row *row, const char *name, double value);
/* Makes the metric the sum of all parts so far over the sum of all wholes. */
void row_count(Row *row, const char *name, double part, double whole);

/* One workload with all its variants, the baseline first. Measured on one machine. */
typedef struct {
    char *run; /* the id of the run that measured it */
    int index; /* its place in the plan */
    char *study;
    char *title;
    char *chart; /* may be NULL */
    char *workload;
    bool is_program;
    char *remark; /* on how it had to be measured; may be NULL */
    int core;
    int threads, cores; /* 0 for a program, or if unknown */
    int rss_cycles;
    GArray *ops;     /* of double: timed in each round, the same for every row */
    json_t *profile; /* a replayed trace's, or NULL */
    Rows *rows;
} Comparison;

Comparison *comparison_new(const char *workload);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)
DEFINE_LIST(Comparisons, comparisons, Comparison, comparison_free)

static inline Row *row_at(const Comparison *comparison, guint index)
{
    return comparison->rows->at[index];
}

typedef struct {
    json_t *runs; /* an array of headers: command, plan, fingerprints, seed, shard and machine */
    Comparisons *comparisons;
    Words *gaps; /* a sentence for each thing that is missing or was kept apart */
} Results;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

json_t *results_find_run(const Results *results, const char *id);
/* A field of a run's header; "" if it is missing. */
const char *run_text(const json_t *run, const char *key);
