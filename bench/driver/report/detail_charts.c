#include "common/text.h"
#include "report/chart_data.h"
#include "report/shape.h"

#include <math.h>

static Sketch sketch_about(const char *template, StudyView study, guint index, const char *what,
                           const char *subtitle)
{
    g_autofree char *workload = workload_label(study, index);
    g_autofree char *title = g_strdup_printf("%s: %s", what, workload);
    return sketch_new(template, title, subtitle);
}

/* Appends a row's points to `block`, if it has any. */
typedef void (*PointsOf)(GString *block, StudyView study, guint index, guint row, double unit);

/* A block of data for each variant, headed by its label and opening with its place in the study,
 * which picks its colour. */
static void add_series(Sketch *sketch, StudyView study, guint index, PointsOf points_of,
                       double unit)
{
    int series = 0;
    int widest = 0;
    g_autoptr(GString) styles = g_string_new(NULL);
    for (guint row = 0; row < study.variants; row++) {
        g_autoptr(GString) block = g_string_new(NULL);
        points_of(block, study, index, row, unit);
        if (!block->len)
            continue;
        g_autofree char *label = chart_label(row_at(study.comparisons[index], row)->label, row);
        widest = MAX(widest, text_width(label));
        g_string_append_printf(sketch->data, "%s%s\n%s", series++ ? "\n\n" : "", label, block->str);
        g_string_append_printf(styles, "%u ", row);
    }
    sketch_set_number(sketch, "series", series);
    sketch_set_number(sketch, "label_width", widest);
    sketch_set_text(sketch, "styles", styles->str);
}

/* Chooses KiB or MiB, and returns its size. */
static double set_memory_unit(Sketch *sketch, const Comparison *comparison)
{
    double largest = 0;
    for (guint row = 0; row < comparison->rows->len; row++)
        largest = fmax(largest, row_metric(row_at(comparison, row), PEAK_RSS));
    double unit = largest < 2 << 20 ? 1 << 10 : 1 << 20;
    sketch_set_text(sketch, "unit", unit == 1 << 10 ? "KiB" : "MiB");
    sketch_set_number(sketch, "largest", fmax(largest / unit, 1));
    return unit;
}

static double shown_time(const Comparison *comparison, guint row)
{
    return row_ns_per_op(comparison, row) / (comparison->is_program ? 1e6 : 1);
}

static void pareto_point(GString *block, StudyView study, guint index, guint row, double unit)
{
    const Comparison *comparison = study.comparisons[index];
    double peak = row_metric(row_at(comparison, row), PEAK_RSS);
    double ns = shown_time(comparison, row);
    Interval interval = row_interval(comparison, row);
    if (!isnan(peak) && !isnan(ns))
        g_string_printf(block, "%g\t%g\t%g\t%g\n", peak / unit, ns,
                        ns * fmin(1, interval.low / interval.ratio),
                        ns * fmax(1, interval.high / interval.ratio));
}

/* `floor` stores nothing, so it is shown but is no choice that anyone could make. */
static Sketch sketch_pareto(StudyView study, guint index)
{
    Sketch sketch = sketch_about(
        "pareto", study, index, "Time against peak memory",
        "Rings mark the variants that no other beats on both. Bars are 95% intervals.");
    const Comparison *comparison = study.comparisons[index];
    double unit = set_memory_unit(&sketch, comparison);
    add_series(&sketch, study, index, pareto_point, unit);
    sketch_set_text(&sketch, "time_unit",
                    comparison->is_program ? "milliseconds a run" : "nanoseconds an op");

    g_autofree double *peaks = g_new(double, study.variants);
    g_autofree double *times = g_new(double, study.variants);
    g_autofree bool *on_front = g_new(bool, study.variants);
    for (guint row = 0; row < study.variants; row++) {
        const Row *each = row_at(comparison, row);
        peaks[row] = is_a_choice(each) ? row_metric(each, PEAK_RSS) : NAN;
        times[row] = shown_time(comparison, row);
    }
    pareto_front(peaks, times, study.variants, on_front);
    if (sketch.data->len)
        g_string_append(sketch.data, "\n\nPareto front\n");
    for (guint row = 0; row < study.variants; row++)
        if (on_front[row])
            g_string_append_printf(sketch.data, "%g\t%g\n", peaks[row] / unit, times[row]);
    return sketch;
}

/* The last sample is taken after everything is dropped, and goes a little past the end. */
static void memory_curve(GString *block, StudyView study, guint index, guint row, double unit)
{
    const Comparison *comparison = study.comparisons[index];
    GArray *bytes = row_at(comparison, row)->series[SERIES_RSS_BYTES];
    for (guint i = 0; bytes->len > 2 && i < bytes->len; i++) {
        double progress = i + 1 < bytes->len ? (double)i / (bytes->len - 2) : 1.125;
        g_string_append_printf(block, "%g\t%g\n", progress * comparison->rss_cycles,
                               doubles(bytes)[i] / unit);
    }
}

static Sketch sketch_memory(StudyView study, guint index)
{
    Sketch sketch =
        sketch_about("memory", study, index, "Resident memory over time",
                     "Above the worker's start. The last point is after everything is dropped.");
    const Comparison *comparison = study.comparisons[index];
    sketch_set_number(&sketch, "cycles", MAX(1, comparison->rss_cycles));
    add_series(&sketch, study, index, memory_curve, set_memory_unit(&sketch, comparison));
    return sketch;
}

static void resize_point(GString *block, StudyView study, guint index, guint row, double steps)
{
    const Comparison *comparison = study.comparisons[index];
    double spare = row_metric(row_at(comparison, row), "spare_slot_share");
    double resizes = row_metric(row_at(comparison, row), "buffer_resizes_per_op");
    if (comparison->profile && !isnan(spare + resizes))
        g_string_printf(block, "%g\t%g\n", 100 * spare, resizes * steps);
}

static Sketch sketch_resizes(StudyView study, guint index)
{
    Sketch sketch = sketch_about("resizes", study, index, "Reallocs against spare capacity",
                                 "Exact counts over the whole trace. Less is better on both.");
    add_series(&sketch, study, index, resize_point,
               number_at(study.comparisons[index]->profile, "steps"));
    return sketch;
}

/* A workload's text less its threads. */
static char *family_of(const Comparison *comparison)
{
    g_autoptr(Spec) spec = comparison->is_program ? NULL : spec_parse(comparison->workload, NULL);
    g_autoptr(Spec) rest = spec ? spec_with(spec, "threads", NULL) : NULL;
    return rest ? spec_text(rest) : g_strdup(comparison->workload);
}

/* The family's comparison with the fewest threads above `threads`, or NULL. */
static const Comparison *with_more_threads(StudyView study, const char *family, int threads)
{
    const Comparison *found = NULL;
    for (guint i = 0; i < study.count; i++) {
        const Comparison *each = study.comparisons[i];
        if (each->threads > threads && (!found || each->threads < found->threads)) {
            g_autofree char *own = family_of(each);
            found = g_str_equal(own, family) ? each : found;
        }
    }
    return found;
}

static void speed_curve(GString *block, StudyView study, guint index, guint row, double unit)
{
    g_autofree char *family = family_of(study.comparisons[index]);
    for (const Comparison *each = study.comparisons[index]; each;
         each = with_more_threads(study, family, each->threads))
        if (!row_at(each, row)->failure)
            g_string_append_printf(block, "%d\t%g\n", each->threads,
                                   unit / row_ns_per_op(each, row));
}

/* One for each family, at its fewest threads. */
static Sketch sketch_scaling(StudyView study, guint index)
{
    const Comparison *comparison = study.comparisons[index];
    g_autofree char *family = family_of(comparison);
    g_autofree char *title = g_strconcat("Speed against threads: ", family, NULL);
    Sketch sketch =
        sketch_new("scaling", title,
                   "Variants are paired at each count; one count is not paired with the next.");
    if (with_more_threads(study, family, comparison->threads) &&
        with_more_threads(study, family, 0) == comparison)
        add_series(&sketch, study, index, speed_curve, 1e3);
    return sketch;
}

static Sketch sketch_caps(StudyView study, guint index)
{
    Sketch sketch = sketch_about(
        "caps", study, index, "Tuple free list against its cap",
        "What became of each new tuple, and the most memory that the free lists held.");
    static const char *const outcomes[] = {"hits", "cap_misses", "collection_misses",
                                           "first_use_misses", "too_long_misses"};
    const json_t *profile = study.comparisons[index]->profile;
    const json_t *caps = json_object_get(profile, "caps");
    for (size_t i = 0; number_at(profile, "tuples") > 0 && i < json_array_size(caps); i++) {
        const json_t *cap = json_array_get(caps, i);
        g_string_append_printf(sketch.data, "%.0f\t%g", number_at(cap, "cap"),
                               number_at(cap, "retained_bytes") / 1024);
        for (size_t outcome = 0; outcome < G_N_ELEMENTS(outcomes); outcome++)
            g_string_append_printf(sketch.data, "\t%g",
                                   100 * number_at(cap, outcomes[outcome]) /
                                       number_at(profile, "tuples"));
        g_string_append_c(sketch.data, '\n');
    }
    return sketch;
}

const DetailChart detail_charts[] = {{"caps", sketch_caps},
                                     {"resizes", sketch_resizes},
                                     {"scaling", sketch_scaling},
                                     {"pareto", sketch_pareto, PEAK_RSS},
                                     {"memory", sketch_memory, RETAINED_RSS},
                                     {0}};
