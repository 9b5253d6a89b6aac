#include "analysis/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

const char *const verdict_names[] = {"baseline", "faster", "slower", "same", "unclear", "failed"};

static const double TRIMMED_SHARE = 0.2;
static const double FALSE_VERDICTS = 0.01;
enum { MOST_LOOKS = 8 }; /* as the steps between them grow */

Estimate no_estimate(void)
{
    return (Estimate){NAN, NAN, NAN};
}

Fit fit_sums(PairedSamples samples)
{
    size_t count = samples.count;
    double variant = gsl_stats_mean(samples.variant, 1, count);
    double baseline = gsl_stats_mean(samples.baseline, 1, count);
    Fit fit = {log(variant / baseline), g_new(double, count), count, count};
    for (size_t i = 0; i < count; i++)
        fit.influences[i] = samples.variant[i] / variant - samples.baseline[i] / baseline;
    return fit;
}

/* The trimmed mean, with the error that Tukey and McLaughlin derive from the winsorized sample. */
Fit fit_trimmed(PairedSamples samples)
{
    size_t count = samples.count;
    size_t cut = (size_t)(TRIMMED_SHARE * (double)count);
    Fit fit = {0, g_new(double, count), count, count - 2 * cut};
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

void fit_clear(Fit *fit)
{
    g_free(fit->influences);
}

double fits_gap_error(const Fit *one, const Fit *other)
{
    g_assert(one->count == other->count);
    g_autofree double *gaps = g_new(double, one->count);
    for (size_t i = 0; i < one->count; i++)
        gaps[i] = one->influences[i] - other->influences[i];
    return gsl_stats_sd(gaps, 1, one->count) / sqrt((double)one->count);
}

/* How many times the luck that twins share raises the variance of the mean, from 1 to 2. */
static double twins_inflation(const double *errors, size_t count)
{
    double sums[MOST_LAYOUTS / 2];
    for (size_t i = 0; i < count / 2; i++)
        sums[i] = errors[2 * i] + errors[2 * i + 1];
    double inflation = count < 4 ? 1
                                 : gsl_stats_variance(sums, 1, count / 2) /
                                       (2 * gsl_stats_variance(errors, 1, count));
    return fmin(fmax(inflation, 1), 2); /* these drop the NAN of samples that never vary */
}

/* Workloads run on the same layouts, so their errors are not independent: they are added up
 * layout by layout. The degrees of freedom are Satterthwaite's. */
Estimate fits_mean(const Fit *fits, size_t count, size_t period, bool in_twins)
{
    g_assert(period <= MOST_LAYOUTS);
    double errors[MOST_LAYOUTS] = {0};
    size_t layouts = 0;
    double log_ratio = 0;
    double variances = 0;
    double squares = 0;
    double further = 0;
    for (const Fit *fit = fits; fit < fits + count; fit++) {
        double mean = gsl_stats_mean(fit->influences, 1, fit->count);
        for (size_t i = 0; i < fit->count; i++)
            errors[i % period] += (fit->influences[i] - mean) / (double)(fit->count * count);
        layouts = CLAMP(fit->count, layouts, period);
        log_ratio += fit->log_ratio / (double)count;
        double variance = gsl_stats_variance(fit->influences, 1, fit->count) / (double)fit->count;
        further = hypot(further, fit->further_error / (double)count);
        variances += variance;
        squares += variance * variance / (double)(fit->kept - 1);
    }
    double inflation = in_twins ? twins_inflation(errors, layouts) : 1;
    double degrees = fmin(variances * variances / squares, (double)layouts - 1);
    /* Fewer independent rounds, then; but below 2 degrees no difference could ever be told. */
    return (Estimate){
        log_ratio,
        hypot(gsl_stats_sd(errors, 1, layouts) * sqrt(inflation * (double)layouts), further),
        degrees / fmin(inflation, fmax(1, degrees / 2))};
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
    return (Interval){exp(estimate.log_ratio),
                      exp(estimate.log_ratio + fmin(-half, estimate.doubt)),
                      exp(estimate.log_ratio + fmax(half, estimate.doubt))};
}

double estimate_half_width(Estimate estimate)
{
    Interval interval = estimate_interval(estimate, 0.95);
    return log(interval.high / interval.low) / 2;
}

/* All looks together must err no more than one at 99%. They share that equally, since it is the
 * last that has the most to go on. */
static Interval strict_interval(Estimate estimate, size_t rows)
{
    double shares = (double)rows * (estimate.looks ? MAX(estimate.looks, MOST_LOOKS) : 1);
    return estimate_interval(estimate, 1 - FALSE_VERDICTS / shares);
}

Verdict estimate_verdict(Estimate estimate)
{
    Interval strict = strict_interval(estimate, 1);
    Interval usual = estimate_interval(estimate, 0.95);
    if (strict.low > 1 && strict.ratio > 1 + NEGLIGIBLE)
        return VERDICT_SLOWER;
    if (strict.high < 1 && strict.ratio < 1 - NEGLIGIBLE)
        return VERDICT_FASTER;
    bool is_within = usual.low >= 1 - NEGLIGIBLE && usual.high <= 1 + NEGLIGIBLE;
    return is_within && fabs(estimate.set_aside) <= NEGLIGIBLE ? VERDICT_SAME : VERDICT_UNCLEAR;
}

bool surely_above(Estimate estimate, double limit, size_t rows)
{
    return strict_interval(estimate, rows).low > limit;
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
