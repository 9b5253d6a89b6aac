#include "report/table.h"

#include "common/text.h"
#include "report/differences.h"
#include "report/metrics.h"
#include "report/shape.h"

#include <math.h>

DEFINE_LIST(Metrics, metrics, Metric, NULL)

static void add_cell(Table *table, char *text, double value)
{
    g_array_append_vals(table->cells, &(Cell){text, value}, 1);
}

static void clear_cell(void *cell)
{
    g_free(((Cell *)cell)->text);
}

static void add_fixed_cells(Table *table, const char *workload, const char *label, double ns,
                            Interval interval, Verdict verdict)
{
    bool has_interval = !isnan(interval.ratio) && verdict != VERDICT_BASELINE;
    add_cell(table, g_strdup(workload), NAN);
    add_cell(table, g_strdup(label), NAN);
    add_cell(table, text_duration(ns), ns);
    add_cell(table, isnan(interval.ratio) ? g_strdup("") : g_strdup_printf("%.3f", interval.ratio),
             interval.ratio);
    add_cell(table,
             has_interval ? g_strdup_printf("%.3f to %.3f", interval.low, interval.high)
                          : g_strdup(""),
             interval.low);
    add_cell(table, g_strdup(verdict_names[verdict]), NAN);
    table->rows++;
}

static bool has_figures(StudyView study, const Metric *metric)
{
    for (guint i = 0; i < study.count; i++)
        for (guint variant = 0; variant < study.variants; variant++)
            if (!isnan(row_metric(row_at(study.comparisons[i], variant), metric->name)))
                return true;
    return false;
}

static bool has_causes(StudyView study)
{
    for (guint i = 0; i < study.count; i++)
        for (guint variant = 1; variant < study.variants; variant++)
            if (cause_of(study.comparisons[i], variant, 0))
                return true;
    return false;
}

Table *table_new(StudyView study, bool every_metric)
{
    static const char *const headings[FIXED_COLUMNS] = {"workload", "variant",      "time/op",
                                                        "ratio",    "95% interval", "verdict"};
    Table *table = g_new(Table, 1);
    *table = (Table){.rows = 1, .cells = g_array_new(FALSE, FALSE, sizeof(Cell))};
    g_array_set_clear_func(table->cells, clear_cell);
    for (int i = 0; i < FIXED_COLUMNS; i++)
        add_cell(table, g_strdup(headings[i]), NAN);
    g_autoptr(Metrics) shown = metrics_new();
    for (const Metric *metric = metrics; metric->name; metric++)
        if (metric->heading && (every_metric || metric->is_main) && has_figures(study, metric))
            add_cell(table, g_strdup(metrics_add(shown, (Metric *)metric)->heading), NAN);
    table->has_causes = has_causes(study);
    if (table->has_causes)
        add_cell(table, g_strdup("cause"), NAN);
    table->columns = table->cells->len;

    for (guint i = 0; i < study.count; i++) {
        const Comparison *comparison = study.comparisons[i];
        g_autofree char *workload = workload_label(study, i);
        for (guint variant = 0; variant < study.variants; variant++) {
            const Row *row = row_at(comparison, variant);
            add_fixed_cells(table, workload, row->label, row_ns_per_op(comparison, variant),
                            row_interval(comparison, variant), row_verdict(comparison, variant));
            FOR_EACH (metric, shown)
                add_cell(table, metric->format(row_metric(row, metric->name)),
                         row_metric(row, metric->name));
            const Cause *cause = cause_of(comparison, variant, 0);
            if (table->has_causes)
                add_cell(table, g_strdup(cause ? cause->name : ""), NAN);
        }
    }
    for (guint variant = 1; study.count > 1 && variant < study.variants; variant++) {
        Estimate mean = study_mean(study, variant);
        if (isnan(mean.log_ratio))
            continue;
        add_fixed_cells(table, "geometric mean", row_at(study.comparisons[0], variant)->label, NAN,
                        estimate_interval(mean, 0.95), estimate_verdict(mean));
        for (guint column = FIXED_COLUMNS; column < table->columns; column++)
            add_cell(table, g_strdup(""), NAN);
    }
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->cells);
    g_free(table);
}
