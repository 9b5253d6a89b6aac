#include "analysis/rows.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

Observations rows_observed(const Row *variant, const Row *baseline)
{
#define PAIRED(name)                                                                               \
    {                                                                                              \
        doubles(variant->series[name]), doubles(baseline->series[name]),                           \
            MIN(variant->series[name]->len, baseline->series[name]->len)                           \
    }
    return (Observations){PAIRED(SERIES_NS),
                          PAIRED(SERIES_STEADY_NS),
                          PAIRED(SERIES_RETRY_NS),
                          PAIRED(SERIES_ALONE_NS),
                          PAIRED(SERIES_ALONE_STEADY_NS),
                          PAIRED(SERIES_AGED_STEADY_NS),
                          MAX(variant->looks, baseline->looks),
                          MIN(variant->layouts, MOST_LAYOUTS),
                          PAIRED(SERIES_PART_NS)};
}

Estimate rows_ratio(const Row *variant, const Row *baseline)
{
    Observations seen = rows_observed(variant, baseline);
    return corrected_ratio(&seen, 1);
}

Estimate rows_peak_ratio(const Row *variant, const Row *baseline)
{
    PairedSamples peaks = PAIRED(SERIES_PEAK_BYTES);
    g_auto(Fit) fit = peaks.count > 1 ? fit_sums(peaks) : (Fit){0};
    return fit.count ? fits_mean(&fit, 1, MOST_LAYOUTS, false) : no_estimate();
}

Estimate row_estimate(const Comparison *comparison, guint index)
{
    return rows_ratio(row_at(comparison, index), row_at(comparison, 0));
}

Interval row_interval(const Comparison *comparison, guint index)
{
    if (index == 0 && !row_at(comparison, 0)->failure)
        return (Interval){1, 1, 1};
    return estimate_interval(row_estimate(comparison, index), 0.95);
}

Verdict row_verdict(const Comparison *comparison, guint index)
{
    if (row_at(comparison, index)->failure)
        return VERDICT_FAILED;
    return index == 0 ? VERDICT_BASELINE : estimate_verdict(row_estimate(comparison, index));
}

static double mean_ns(const Comparison *comparison, guint index, size_t rounds)
{
    const double *samples = doubles(row_at(comparison, index)->series[SERIES_NS]);
    return rounds ? gsl_stats_wmean(doubles(comparison->ops), 1, samples, 1, rounds) : NAN;
}

/* Rows stop at different times, and the machine's speed wanders. So each is scaled to the
 * baseline's whole run, or its time would contradict its ratio. */
double row_ns_per_op(const Comparison *comparison, guint index)
{
    Observations seen = rows_observed(row_at(comparison, index), row_at(comparison, 0));
    size_t shared = seen.rounds.count;
    if (index == 0 || !shared)
        return mean_ns(comparison, index, row_at(comparison, index)->series[SERIES_NS]->len);
    return mean_ns(comparison, 0, row_at(comparison, 0)->series[SERIES_NS]->len) *
           (hold_against_alone(&seen) == ALONE_DIFFERS
                ? exp(corrected_ratio(&seen, 1).log_ratio)
                : mean_ns(comparison, index, shared) / mean_ns(comparison, 0, shared));
}

StudyView study_of(const Comparisons *comparisons)
{
    return (StudyView){comparisons->at, comparisons->len, comparisons->at[0]->rows->len};
}

StudyView next_study(const Results *results, StudyView study)
{
    const Comparisons *all = results->comparisons;
    guint first = study.count ? (guint)(study.comparisons - all->at) + study.count : 0;
    guint end = first;
    while (end < all->len && g_str_equal(all->at[end]->study, all->at[first]->study) &&
           all->at[end]->rows->len == all->at[first]->rows->len)
        end++;
    return end > first ? (StudyView){all->at + first, end - first, all->at[first]->rows->len}
                       : (StudyView){0};
}

Estimate study_mean(StudyView study, guint variant)
{
    return study_ratio(study, variant, 0);
}

Estimate study_ratio(StudyView study, guint variant, guint other)
{
    g_autofree Observations *workloads = g_new(Observations, study.count);
    for (guint i = 0; i < study.count; i++)
        workloads[i] = rows_observed(row_at(study.comparisons[i], variant),
                                     row_at(study.comparisons[i], other));
    return corrected_ratio(workloads, study.count);
}
