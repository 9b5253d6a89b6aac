#include "common/text.h"
#include "report/chart_data.h"
#include "report/shape.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

enum { MOST_INTERVAL_ROWS = 20, MOST_LINES = 8, MOST_LINE_POINTS = 16 };

static const char *baseline_label(StudyView study)
{
    return row_at(study.comparisons[0], 0)->label;
}

static Sketch sketch_ratios(const char *template, StudyView study)
{
    g_autofree char *baseline = chart_label(baseline_label(study), 0);
    g_autofree char *subtitle =
        g_strdup_printf("Time relative to %s, with 95%% intervals. Lower is faster.", baseline);
    return sketch_new(template, study.comparisons[0]->title, subtitle);
}

static char *shown_workload(StudyView study, guint index)
{
    g_autofree char *workload =
        index < study.count ? workload_label(study, index) : g_strdup("geometric mean");
    return chart_label(workload, index);
}

/* Workloads, and after them their geometric mean if there are several. */
static guint columns_with_mean(StudyView study)
{
    return study.count + (study.count > 1);
}

static Estimate estimate_at(StudyView study, guint workload, guint variant)
{
    return workload < study.count ? row_estimate(study.comparisons[workload], variant)
                                  : study_mean(study, variant);
}

static Sketch sketch_intervals(StudyView study)
{
    Sketch sketch = sketch_ratios("intervals", study);
    int rows = 0;
    int widest = 0;
    for (guint workload = 0; workload < columns_with_mean(study); workload++) {
        g_autofree char *workload_name = shown_workload(study, workload);
        for (guint variant = 1; variant < study.variants; variant++) {
            Estimate estimate = estimate_at(study, workload, variant);
            Interval interval = estimate_interval(estimate, 0.95);
            if (isnan(interval.ratio))
                continue;
            g_autofree char *label =
                chart_label(row_at(study.comparisons[0], variant)->label, variant);
            g_autofree char *name = g_strdup_printf("%s: %s", workload_name, label);
            widest = MAX(widest, text_width(name));
            g_string_append_printf(sketch.data, "%d\t%s\t%g\t%g\t%g\t%s\n", ++rows, name,
                                   interval.ratio, interval.low, interval.high,
                                   verdict_names[estimate_verdict(estimate)]);
        }
    }
    sketch_set_number(&sketch, "rows", rows);
    sketch_set_number(&sketch, "label_width", widest);
    return sketch;
}

static Sketch sketch_lines(StudyView study)
{
    Sketch sketch = sketch_ratios("lines", study);
    g_autofree size_t *order = g_new(size_t, study.variants);
    g_autofree char *key = swept_key(study, order);
    int lines = 0;
    int widest = 0;
    int widest_tick = 0;
    for (guint workload = 0; workload < study.count; workload++) {
        if (row_at(study.comparisons[workload], 0)->failure)
            continue;
        g_autofree char *name = shown_workload(study, workload);
        widest = MAX(widest, text_width(name));
        g_string_append_printf(sketch.data, "%s%s\n", lines++ ? "\n\n" : "", name);
        for (guint place = 0; place < study.variants; place++) {
            guint variant = (guint)order[place];
            Interval interval = row_interval(study.comparisons[workload], variant);
            const Row *row = row_at(study.comparisons[0], variant);
            g_autofree char *tick = chart_label(key ? setting_of(row, key) : row->label, variant);
            widest_tick = MAX(widest_tick, text_width(tick));
            g_string_append_printf(sketch.data, "%u\t%s\t%g\t%g\t%g\n", place, tick, interval.ratio,
                                   interval.low, interval.high);
        }
    }
    sketch_set_text(&sketch, "x_title", key ? key : "");
    sketch_set_number(&sketch, "series", lines);
    sketch_set_number(&sketch, "places", study.variants);
    sketch_set_number(&sketch, "label_width", widest);
    sketch_set_number(&sketch, "tick_width", widest_tick);
    return sketch;
}

static Sketch sketch_heatmap(StudyView study)
{
    Sketch sketch = sketch_ratios("heatmap", study);
    int widest = 0;
    int widest_tick = 0;
    bool has_figures = false;
    for (guint variant = 1; variant < study.variants; variant++) {
        g_autofree char *label = chart_label(row_at(study.comparisons[0], variant)->label, variant);
        widest = MAX(widest, text_width(label));
        for (guint workload = 0; workload < columns_with_mean(study); workload++) {
            g_autofree char *name = shown_workload(study, workload);
            widest_tick = MAX(widest_tick, text_width(name));
            Estimate estimate = estimate_at(study, workload, variant);
            Interval interval = estimate_interval(estimate, 0.95);
            g_string_append_printf(sketch.data, "%u\t%u\t%s\t%s\t", workload, variant, name, label);
            has_figures |= !isnan(interval.ratio);
            if (isnan(interval.ratio))
                g_string_append(sketch.data, "1\tno result\t \n");
            else
                g_string_append_printf(sketch.data, "%g\t%.2f%s\t%.2f–%.2f\n", interval.ratio,
                                       interval.ratio,
                                       estimate_verdict(estimate) == VERDICT_UNCLEAR ? "?" : "",
                                       interval.low, interval.high);
        }
    }
    if (!has_figures)
        g_string_truncate(sketch.data, 0);
    sketch_set_number(&sketch, "rows", study.variants - 1);
    sketch_set_number(&sketch, "columns", columns_with_mean(study));
    sketch_set_number(&sketch, "label_width", widest);
    sketch_set_number(&sketch, "tick_width", widest_tick);
    return sketch;
}

/* With nothing to compare, the times themselves. */
static Sketch sketch_times(StudyView study)
{
    g_autofree char *subtitle =
        g_strdup_printf("Mean time under %s, and its range over layouts.", baseline_label(study));
    Sketch sketch = sketch_new("times", study.comparisons[0]->title, subtitle);
    int rows = 0;
    int widest = 0;
    for (guint workload = 0; workload < study.count; workload++) {
        GArray *samples = row_at(study.comparisons[workload], 0)->series[SERIES_NS];
        if (!samples->len)
            continue;
        g_autofree char *name = shown_workload(study, workload);
        widest = MAX(widest, text_width(name));
        g_string_append_printf(sketch.data, "%d\t%s\t%g\t%g\t%g\n", ++rows, name,
                               row_ns_per_op(study.comparisons[workload], 0),
                               gsl_stats_min(doubles(samples), 1, samples->len),
                               gsl_stats_max(doubles(samples), 1, samples->len));
    }
    sketch_set_number(&sketch, "rows", rows);
    sketch_set_number(&sketch, "label_width", widest);
    return sketch;
}

/* A block for each variant: its mean, and then its workloads. */
Sketch sketch_spare(StudyView study)
{
    g_autofree char *subtitle = g_strdup_printf(
        "Relative to %s. Large marks are means, with 95%% intervals; small ones are workloads.",
        baseline_label(study));
    Sketch sketch = sketch_new("spare", "Time against spare slots", subtitle);
    const Rows *rows = study.comparisons[0]->rows;
    bool all_differ = study.variants > 2;
    for (guint variant = 1; variant < study.variants; variant++)
        all_differ &= differ_in_capacity(rows->at[variant], rows->at[0]);
    int series = 0;
    int widest = 0;
    for (guint variant = 0; all_differ && variant < study.variants; variant++) {
        Interval mean = estimate_interval(study_mean(study, variant), 0.95);
        if (isnan(study_spare_share(study, variant) + mean.ratio))
            continue;
        g_autofree char *label = chart_label(rows->at[variant]->label, variant);
        widest = MAX(widest, text_width(label));
        g_string_append_printf(sketch.data, "%s%s\n%g\t%g\t%g\t%g\n", series++ ? "\n\n" : "", label,
                               100 * study_spare_share(study, variant), mean.ratio, mean.low,
                               mean.high);
        for (guint i = 0; i < study.count; i++)
            g_string_append_printf(
                sketch.data, "%g\t%g\n",
                100 * row_metric(row_at(study.comparisons[i], variant), "spare_slot_share"),
                row_interval(study.comparisons[i], variant).ratio);
    }
    sketch_set_number(&sketch, "series", series);
    sketch_set_number(&sketch, "label_width", widest);
    return sketch;
}

Sketch sketch_study(StudyView study)
{
    const char *wanted = study.comparisons[0]->chart;
    if (study.variants == 1)
        return sketch_times(study);
    if (!wanted) {
        g_autofree size_t *order = g_new(size_t, study.variants);
        g_autofree char *key = swept_key(study, order);
        bool is_history = g_strcmp0(key, "rev") == 0 && study.variants > 2;
        if (is_history || (key && study.variants > 3 && study.variants <= MOST_LINE_POINTS &&
                           study.count <= MOST_LINES))
            return sketch_lines(study);
        bool few = study.count == 1 || (study.variants - 1) * study.count <= MOST_INTERVAL_ROWS;
        wanted = few || study.variants == 2 ? "intervals" : "heatmap";
    }
    if (g_str_equal(wanted, "lines"))
        return sketch_lines(study);
    return g_str_equal(wanted, "heatmap") ? sketch_heatmap(study) : sketch_intervals(study);
}
