#include "analysis/results.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

const char *const metric_names[METRIC_COUNT] = {
    "peak_rss_bytes",        "retained_rss_bytes", "tuple_hit_rate",     "allocator_calls_per_op",
    "bytes_moved_per_op",    "spare_slot_share",   "page_faults_per_op", "longest_pause_ns",
    "buffer_resizes_per_op", "list_hit_rate",      "collections"};

static GArray *doubles_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(double));
}

Results *results_new(void)
{
    Results results = {json_array(),
                       g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free)};
    return g_memdup2(&results, sizeof results);
}

void results_free(Results *results)
{
    json_decref(results->runs);
    g_ptr_array_unref(results->comparisons);
    g_free(results);
}

static void row_free(void *data)
{
    Row *row = data;
    g_free(row->variant);
    g_free(row->label);
    g_free(row->failure);
    json_decref(row->setup);
    g_array_unref(row->ns_per_op);
    g_array_unref(row->cpu_ns_per_op);
    g_array_unref(row->rss_bytes);
    g_free(row);
}

Comparison *comparison_new(void)
{
    Comparison comparison = {.ops = doubles_new(),
                             .rows = g_ptr_array_new_with_free_func(row_free)};
    return g_memdup2(&comparison, sizeof comparison);
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->run);
    g_free(comparison->study);
    g_free(comparison->title);
    g_free(comparison->chart);
    g_free(comparison->workload);
    g_array_unref(comparison->ops);
    json_decref(comparison->profile);
    g_ptr_array_unref(comparison->rows);
    g_free(comparison);
}

static void forget_figures(Row *row)
{
    g_array_set_size(row->ns_per_op, 0);
    g_array_set_size(row->cpu_ns_per_op, 0);
    g_array_set_size(row->rss_bytes, 0);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        row->metrics[metric] = NAN;
}

Row *comparison_add_row(Comparison *comparison, const char *variant, const char *label)
{
    Row *row = g_new(Row, 1);
    *row = (Row){.variant = g_strdup(variant),
                 .label = g_strdup(label),
                 .setup = json_object(),
                 .ns_per_op = doubles_new(),
                 .cpu_ns_per_op = doubles_new(),
                 .rss_bytes = doubles_new()};
    forget_figures(row);
    g_ptr_array_add(comparison->rows, row);
    return row;
}

void row_fail(Row *row, const char *reason)
{
    if (!row->failure)
        row->failure = g_utf8_make_valid(reason, -1);
    forget_figures(row);
}

double row_ns_per_op(const Comparison *comparison, guint index)
{
    GArray *samples = row_at(comparison, index)->ns_per_op;
    return samples->len
               ? gsl_stats_wmean(doubles(comparison->ops), 1, doubles(samples), 1, samples->len)
               : NAN;
}

PairedSamples row_samples(const Comparison *comparison, guint index)
{
    GArray *variant = row_at(comparison, index)->ns_per_op;
    GArray *baseline = row_at(comparison, 0)->ns_per_op;
    return (PairedSamples){doubles(variant), doubles(baseline), MIN(variant->len, baseline->len)};
}

Estimate row_estimate(const Comparison *comparison, guint index)
{
    return paired_ratio(row_samples(comparison, index));
}

Interval row_interval(const Comparison *comparison, guint index)
{
    if (row_verdict(comparison, index) == VERDICT_BASELINE)
        return (Interval){1, 1, 1};
    return estimate_interval(row_estimate(comparison, index), 0.95);
}

Verdict row_verdict(const Comparison *comparison, guint index)
{
    if (row_at(comparison, index)->failure)
        return VERDICT_FAILED;
    return index == 0 ? VERDICT_BASELINE : estimate_verdict(row_estimate(comparison, index));
}

double profile_count(const json_t *profile, const char *key)
{
    return json_number_value(json_object_get(profile, key));
}

Interval row_program_share(const Comparison *comparison, guint index)
{
    double program_ns = 1000 * profile_count(comparison->profile, "microseconds");
    double replay_ns = row_ns_per_op(comparison, 0) * profile_count(comparison->profile, "steps");
    double weight = program_ns > 0 && index > 0 ? replay_ns / program_ns : NAN;
    Interval interval = row_interval(comparison, index);
    return (Interval){weight * (interval.ratio - 1), weight * (interval.low - 1),
                      weight * (interval.high - 1)};
}

GArray *results_studies(const Results *results)
{
    GArray *studies = g_array_new(FALSE, FALSE, sizeof(StudyView));
    const Comparison *const *all = (const Comparison *const *)results->comparisons->pdata;
    for (guint i = 0; i < results->comparisons->len; i++) {
        if (i == 0 || !g_str_equal(all[i]->study, all[i - 1]->study) ||
            all[i]->rows->len != all[i - 1]->rows->len)
            g_array_append_vals(studies, &(StudyView){all + i, 0, all[i]->rows->len}, 1);
        g_array_index(studies, StudyView, studies->len - 1).count++;
    }
    return studies;
}

Estimate study_mean(StudyView study, guint variant)
{
    g_autofree PairedSamples *workloads = g_new(PairedSamples, study.count);
    for (guint i = 0; i < study.count; i++)
        workloads[i] = row_samples(study.comparisons[i], variant);
    return mean_ratio(workloads, study.count);
}
