#include "report/differences.h"

#include "common/text.h"
#include "plan/catalog.h"
#include "report/shape.h"

#include <math.h>

static const double LARGE_DIFFERENCE = 0.05;
static const double FEWEST_NOTABLE_BYTES = 32 << 10;
/* How far off a unit's cost may be, on another machine or in another allocator. */
static const double UNIT_DOUBT = 3;

/* The costs are orders of magnitude. They decide only whether a count is worth naming. */
static const Cause faults = {"page faults", "page_faults_per_op", "faults", 1000};
static const Cause misses = {"free-list misses", "allocator_calls_per_op", "allocator calls", 10};
static const Cause calls = {"allocator calls", "allocator_calls_per_op", "allocator calls", 10};
static const Cause copying = {"copying", "bytes_moved_per_op", "bytes moved", 0.02};
static const Cause collections = {"garbage collections", "collections", "collections", 30e3};

Direction sure_direction(Estimate estimate)
{
    Verdict verdict = estimate_verdict(estimate);
    return verdict == VERDICT_SLOWER ? COSTS : verdict == VERDICT_FASTER ? SAVES : LEVEL;
}

Direction likely_direction(Estimate estimate)
{
    return direction_among(estimate, 1);
}

Direction direction_among(Estimate estimate, guint count)
{
    Interval interval = estimate_interval(estimate, 1 - 0.05 / count);
    if (interval.low > 1 && interval.ratio > 1 + NEGLIGIBLE)
        return COSTS;
    return interval.high < 1 && interval.ratio < 1 - NEGLIGIBLE ? SAVES : LEVEL;
}

void append_percent(GString *text, double ratio)
{
    double percent = 100 * fabs(ratio - 1);
    g_string_append_printf(text, "%.*f%%", percent < 10, percent);
}

void append_change(GString *text, Estimate estimate)
{
    Interval interval = estimate_interval(estimate, 0.95);
    double sign = interval.ratio > 1 ? 100 : -100;
    double one = sign * (interval.low - 1);
    double other = sign * (interval.high - 1);
    int decimals = fmin(one, other) < 10 || round(one) == round(other);
    g_string_append_printf(text, "%s%s ", sure_direction(estimate) ? "" : "probably ",
                           sign > 0 ? "costs" : "saves");
    append_percent(text, interval.ratio);
    g_string_append_printf(text, " (%.*f to %.*f)", decimals, fmin(one, other), decimals,
                           fmax(one, other));
}

double memory_excess(const Row *row, const Row *other, const char *metric)
{
    double bytes = row_metric(row, metric);
    double others = row_metric(other, metric);
    Estimate by_round = rows_peak_ratio(row, other);
    bool is_sure = isnan(by_round.log_ratio) || sure_direction(by_round);
    double least = fmax(FEWEST_NOTABLE_BYTES, LARGE_DIFFERENCE * fmin(bytes, others));
    return is_sure && fabs(bytes - others) >= least ? bytes - others : 0;
}

/* The presets are one model, and users' cores are taken to be versions of one another. */
static bool share_code(const Row *row, const Row *other)
{
    const Base *base = FIND_IN(bases, row->spec->head);
    const Base *others = FIND_IN(bases, other->spec->head);
    return g_strcmp0(base ? base->sources : NULL, others ? others->sources : NULL) == 0;
}

const Cause *cause_of(const Comparison *comparison, guint variant, guint other)
{
    Estimate estimate = rows_ratio(row_at(comparison, variant), row_at(comparison, other));
    if (!sure_direction(estimate) || fabs(estimate.log_ratio) < LARGE_DIFFERENCE)
        return NULL;
    const Row *slow = row_at(comparison, estimate.log_ratio > 0 ? variant : other);
    const Row *fast = row_at(comparison, estimate.log_ratio > 0 ? other : variant);
    double slow_ns = row_ns_per_op(comparison, estimate.log_ratio > 0 ? variant : other);
    double fast_ns = slow_ns / exp(fabs(estimate.log_ratio));
    /* These are shares of the difference, and NAN where a figure is missing. */
#define MORE(metric) (row_metric(slow, metric) - row_metric(fast, metric))
#define SHARE_OF(cause) (MORE((cause)->metric) * (cause)->unit_ns / (slow_ns - fast_ns))
    double in_kernel = (row_metric(slow, "kernel_time_share") * slow_ns -
                        row_metric(fast, "kernel_time_share") * fast_ns) /
                       (slow_ns - fast_ns);

    /* Time in the kernel is coarse, but it is measured, so it settles whether faults are to blame.
     */
    if (in_kernel >= 0.5)
        return SHARE_OF(&faults) >= 0.5 / UNIT_DOUBT ? &faults : NULL;
    if (SHARE_OF(&faults) >= 0.5)
        return in_kernel < 0.25 ? NULL : &faults;
    /* Unrelated code differs in more than is counted, and so do two allocators' calls. */
    if (SHARE_OF(&faults) >= 0.5 / UNIT_DOUBT || !share_code(slow, fast))
        return NULL;
    bool misses_more = MORE("tuple_hit_rate") < -NEGLIGIBLE || MORE("list_hit_rate") < -NEGLIGIBLE;
    const Cause *suspects[] = {misses_more ? &misses : &calls, &copying, &collections};
    const Cause *found = NULL;
    int able = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        able += SHARE_OF(suspects[i]) >= 0.5 / UNIT_DOUBT;
        found = SHARE_OF(suspects[i]) >= 0.5 ? suspects[i] : found;
    }
    bool same_allocator = g_strcmp0(setting_of(slow, "alloc"), setting_of(fast, "alloc")) == 0;
    return able == 1 && (same_allocator || found == &copying) ? found : NULL;
}
