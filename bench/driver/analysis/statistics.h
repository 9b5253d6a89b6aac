/* From paired samples to a ratio, its interval and a verdict. Pure functions.
 *
 * A sample is one layout's time per op, and sample i of each side was taken in the same
 * rounds. Everything works on the logarithms of their ratios. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_SAME,
    VERDICT_UNCLEAR,
    VERDICT_FAILED,
} Verdict;

extern const char *const verdict_names[];

/* All NAN when there is nothing to estimate from. */
typedef struct {
    double log_ratio;
    double standard_error;
    double degrees_of_freedom;
} Estimate;

typedef struct {
    double ratio, low, high;
} Interval;

typedef struct {
    const double *variant;
    const double *baseline;
    size_t count;
} PairedSamples;

Estimate no_estimate(void);
Estimate paired_ratio(PairedSamples samples);
/* The geometric mean of several workloads' ratios. */
Estimate mean_ratio(const PairedSamples *workloads, size_t count);

/* `confidence` is two-sided, such as 0.95. */
Interval estimate_interval(Estimate estimate, double confidence);
Verdict estimate_verdict(Estimate estimate);

/* Whether the ratio is above `limit`, at 99% confidence over `rows` such questions together. */
bool surely_above(Estimate estimate, double limit, size_t rows);

/* How many times the measuring time would probably turn `unclear` into a verdict. */
double effort_to_settle(Estimate estimate);

/* Marks the points that no other beats on one axis and matches on the other. Less is better. */
void pareto_front(const double *x, const double *y, size_t count, bool *on_front);

#endif
