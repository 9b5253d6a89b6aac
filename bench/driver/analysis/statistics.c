#include "analysis/statistics.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdint.h>

const char *const verdict_names[] = {"baseline", "faster", "slower", "same", "unclear", "failed"};

static const double NEGLIGIBLE = 0.01;
static const double TRIMMED_SHARE = 0.2;
static const double MOST_TRIMMING_MAY_HIDE = 0.03;

Estimate no_estimate(void)
{
    return (Estimate){NAN, NAN, NAN};
}

/* An estimate, and what each sample contributes to its error. */
typedef struct {
    double log_ratio;
    double *influences;
    size_t kept;
} Fit;

static Fit fit_sums(PairedSamples samples)
{
    size_t count = samples.count;
    double variant = gsl_stats_mean(samples.variant, 1, count);
    double baseline = gsl_stats_mean(samples.baseline, 1, count);
    Fit fit = {log(variant / baseline), g_new(double, count), count};
    for (size_t i = 0; i < count; i++)
        fit.influences[i] = samples.variant[i] / variant - samples.baseline[i] / baseline;
    return fit;
}

/* The trimmed mean, with the error that Tukey and McLaughlin derive from the winsorized sample. */
static Fit fit_trimmed(PairedSamples samples)
{
    size_t count = samples.count;
    size_t cut = (size_t)(TRIMMED_SHARE * (double)count);
    Fit fit = {.influences = g_new(double, count), .kept = count - 2 * cut};
    for (size_t i = 0; i < count; i++)
        fit.influences[i] = log(samples.variant[i] / samples.baseline[i]);
    g_autofree double *sorted = g_memdup2(fit.influences, count * sizeof(double));
    gsl_sort(sorted, 1, count);
    fit.log_ratio = gsl_stats_mean(sorted + cut, 1, fit.kept);
    double scale = sqrt((double)(count * (count - 1)) / (double)(fit.kept * (fit.kept - 1)));
    for (size_t i = 0; i < count; i++)
        fit.influences[i] = scale * CLAMP(fit.influences[i], sorted[cut], sorted[count - 1 - cut]);
    return fit;
}

/* Trimming keeps one unlucky layout from deciding the answer. But a cost so rare that few
 * rounds meet it looks the same, so where trimming would hide much, the sums stand. */
static Fit fit_ratio(PairedSamples samples)
{
    Fit trimmed = fit_trimmed(samples);
    Fit sums = fit_sums(samples);
    bool hides_much = fabs(trimmed.log_ratio - sums.log_ratio) > MOST_TRIMMING_MAY_HIDE;
    g_free(hides_much ? trimmed.influences : sums.influences);
    return hides_much ? sums : trimmed;
}

/* Rounds come in pairs, and a pair's errors can lean the same way: each twin is the yardstick for
 * the other's spikes. This is how many times that raises the variance of the mean, from 1 to 2. */
static double twins_inflation(const double *influences, size_t count)
{
    size_t pairs = count / 2;
    if (pairs < 2)
        return 1;
    g_autofree double *sums = g_new(double, pairs);
    for (size_t i = 0; i < pairs; i++)
        sums[i] = influences[2 * i] + influences[2 * i + 1];
    double inflation =
        gsl_stats_variance(sums, 1, pairs) / (2 * gsl_stats_variance(influences, 1, count));
    return fmin(fmax(inflation, 1), 2); /* these drop the NAN of samples that never vary */
}

/* Workloads run on the same layouts, so their errors are not independent: the influences are
 * averaged layout by layout. */
Estimate mean_ratio(const PairedSamples *workloads, size_t count)
{
    size_t layouts = count ? SIZE_MAX : 0;
    for (size_t i = 0; i < count; i++)
        layouts = MIN(layouts, workloads[i].count);
    if (layouts < 2)
        return no_estimate();
    g_autofree double *influences = g_new0(double, layouts);
    Estimate estimate = {.degrees_of_freedom = (double)layouts - 1};
    for (size_t i = 0; i < count; i++) {
        Fit fit = fit_ratio(workloads[i]);
        estimate.log_ratio += fit.log_ratio / (double)count;
        estimate.degrees_of_freedom = MIN(estimate.degrees_of_freedom, (double)fit.kept - 1);
        for (size_t layout = 0; layout < layouts; layout++)
            influences[layout] += fit.influences[layout] / (double)count;
        g_free(fit.influences);
    }
    double inflation = twins_inflation(influences, layouts);
    estimate.standard_error =
        gsl_stats_sd(influences, 1, layouts) * sqrt(inflation / (double)layouts);
    /* Fewer independent rounds, then; but below 2 degrees no difference could ever be told. */
    estimate.degrees_of_freedom /= fmin(inflation, fmax(1, estimate.degrees_of_freedom / 2));
    return estimate;
}

Estimate paired_ratio(PairedSamples samples)
{
    return mean_ratio(&samples, 1);
}

static double half_width(Estimate estimate, double confidence)
{
    if (isnan(estimate.log_ratio))
        return NAN;
    return gsl_cdf_tdist_Qinv((1 - confidence) / 2, estimate.degrees_of_freedom) *
           estimate.standard_error;
}

Interval estimate_interval(Estimate estimate, double confidence)
{
    double half = half_width(estimate, confidence);
    return (Interval){exp(estimate.log_ratio), exp(estimate.log_ratio - half),
                      exp(estimate.log_ratio + half)};
}

Verdict estimate_verdict(Estimate estimate)
{
    Interval strict = estimate_interval(estimate, 0.99);
    Interval usual = estimate_interval(estimate, 0.95);
    if (strict.low > 1 && strict.ratio > 1 + NEGLIGIBLE)
        return VERDICT_SLOWER;
    if (strict.high < 1 && strict.ratio < 1 - NEGLIGIBLE)
        return VERDICT_FASTER;
    return usual.low >= 1 - NEGLIGIBLE && usual.high <= 1 + NEGLIGIBLE ? VERDICT_SAME
                                                                       : VERDICT_UNCLEAR;
}

bool surely_above(Estimate estimate, double limit, size_t rows)
{
    return estimate_interval(estimate, 1 - 0.01 / (double)rows).low > limit;
}

/* An interval narrows with the square root of the time. A difference right at the 1% line
 * would never settle, hence the floor on the room. */
double effort_to_settle(Estimate estimate)
{
    double difference = fabs(estimate.log_ratio);
    double shortfall = difference > NEGLIGIBLE ? half_width(estimate, 0.99) / difference
                                               : half_width(estimate, 0.95) /
                                                     MAX(NEGLIGIBLE - difference, NEGLIGIBLE / 4);
    return 2 * MAX(1, shortfall * shortfall);
}

void pareto_front(const double *x, const double *y, size_t count, bool *on_front)
{
    for (size_t i = 0; i < count; i++) {
        on_front[i] = !isnan(x[i]) && !isnan(y[i]);
        for (size_t other = 0; other < count; other++)
            if (x[other] <= x[i] && y[other] <= y[i] && (x[other] < x[i] || y[other] < y[i]))
                on_front[i] = false;
    }
}
