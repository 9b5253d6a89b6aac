/* From paired samples to a ratio, its interval and a verdict. Pure functions, which work on the
 * logarithms of ratios. */
#pragma once

#include "store/results.h"

#include <glib.h>
#include <stdbool.h>

/* A difference that does not count. */
#define NEGLIGIBLE 0.01

typedef enum {
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_SAME,
    VERDICT_UNCLEAR,
    VERDICT_FAILED,
} Verdict;

extern const char *const verdict_names[];

/* Sample i of each was taken in the same round. */
typedef struct {
    const double *variant;
    const double *baseline;
    size_t count;
} PairedSamples;

/* A ratio, and what each round contributes to its error. */
typedef struct {
    double log_ratio;
    double *influences;
    size_t count;
    size_t kept;
    double further_error; /* of a part that was measured in other rounds */
} Fit;

/* Both take two samples or more. */
Fit fit_sums(PairedSamples samples);
Fit fit_trimmed(PairedSamples samples);
void fit_clear(Fit *fit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)
/* The standard error of the gap between two fits to the same rounds. */
double fits_gap_error(const Fit *one, const Fit *other);

/* The first three are NAN when there is nothing to estimate from. */
typedef struct {
    double log_ratio;
    double standard_error;
    double degrees_of_freedom;
    double set_aside; /* what the plain sums would add to log_ratio */
    double doubt;     /* as much of that as is not shown to be noise; intervals reach this far */
    int looks;        /* each one makes a difference harder to claim */
} Estimate;

typedef struct {
    double ratio, low, high;
} Interval;

Estimate no_estimate(void);
/* Their geometric mean. Rounds that are `period` apart ran on one layout, and share its luck; with
 * `in_twins`, so may neighbours. */
Estimate fits_mean(const Fit *fits, size_t count, size_t period, bool in_twins);

/* `confidence` is two-sided, such as 0.95. */
Interval estimate_interval(Estimate estimate, double confidence);
/* Of the 95% interval, as a log ratio. */
double estimate_half_width(Estimate estimate);
Verdict estimate_verdict(Estimate estimate);

/* Whether the ratio is above `limit`, at 99% confidence over `rows` such questions together. */
bool surely_above(Estimate estimate, double limit, size_t rows);

/* Marks the points that no other beats on one axis and matches on the other. Less is better. */
void pareto_front(const double *x, const double *y, size_t count, bool *on_front);
