#include "report/table.h"

#include "common/text.h"

#include <gsl/gsl_sort.h>
#include <math.h>

static char *percentage(double share)
{
    return isnan(share) ? g_strdup("") : g_strdup_printf("%.1f%%", 100 * share);
}

static const struct {
    Metric metric;
    bool is_main;
    const char *heading;
    char *(*format)(double value);
} metric_columns[] = {
    {METRIC_PEAK_RSS_BYTES, true, "peak", text_bytes},
    {METRIC_RETAINED_RSS_BYTES, false, "retained", text_bytes},
    {METRIC_TUPLE_HIT_RATE, true, "tuple hits", percentage},
    {METRIC_ALLOCATOR_CALLS, false, "allocator calls/op", text_rounded},
    {METRIC_BYTES_MOVED, false, "bytes moved/op", text_rounded},
    {METRIC_SPARE_SLOT_SHARE, true, "spare", percentage},
    {METRIC_PAGE_FAULTS, false, "faults/op", text_rounded},
    {METRIC_LONGEST_PAUSE_NS, false, "longest pause", text_duration},
    {METRIC_COLLECTIONS, true, "collections", text_rounded},
};

static char *without_folders(const char *text)
{
    g_autoptr(GRegex) folders = g_regex_new("[^=,]*/", 0, 0, NULL);
    return g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
}

char *workload_label(StudyView study, guint index)
{
    const char *text = study.comparisons[index]->workload;
    const char *file = strrchr(text, '/');
    for (guint other = 0; file && other < study.count; other++)
        if (other != index && g_str_has_suffix(study.comparisons[other]->workload, file))
            file = NULL;
    return file ? without_folders(text) : g_strdup(text);
}

char *swept_number(StudyView study, double *values, size_t *order)
{
    g_autofree char *key = NULL;
    bool is_sweep = true;
    for (guint i = 0; i < study.variants; i++) {
        g_auto(GStrv) halves = g_strsplit(row_at(study.comparisons[0], i)->label, "=", 2);
        if (!key)
            key = g_strdup(halves[0]);
        is_sweep = is_sweep && halves[0] && halves[1] && g_str_equal(halves[0], key) &&
                   text_to_number(key, halves[1], 0, INFINITY, &values[i], NULL);
        order[i] = i;
    }
    if (!is_sweep)
        return NULL;
    gsl_sort_index(order, values, 1, study.variants);
    return g_steal_pointer(&key);
}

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

static bool has_figures(StudyView study, Metric metric)
{
    for (guint i = 0; i < study.count; i++)
        for (guint variant = 0; variant < study.variants; variant++)
            if (!isnan(row_at(study.comparisons[i], variant)->metrics[metric]))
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
    size_t shown[G_N_ELEMENTS(metric_columns)];
    guint metrics = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(metric_columns); i++) {
        if ((every_metric || metric_columns[i].is_main) &&
            has_figures(study, metric_columns[i].metric)) {
            shown[metrics++] = i;
            add_cell(table, g_strdup(metric_columns[i].heading), NAN);
        }
    }
    bool has_trace = false;
    for (guint i = 0; i < study.count; i++)
        has_trace |= study.comparisons[i]->profile != NULL;
    if (has_trace)
        add_cell(table, g_strdup("of program"), NAN);
    table->columns = table->cells->len;

    for (guint i = 0; i < study.count; i++) {
        const Comparison *comparison = study.comparisons[i];
        g_autofree char *workload = workload_label(study, i);
        for (guint variant = 0; variant < study.variants; variant++) {
            const Row *row = row_at(comparison, variant);
            add_fixed_cells(table, workload, row->label, row_ns_per_op(comparison, variant),
                            row_interval(comparison, variant), row_verdict(comparison, variant));
            for (guint column = 0; column < metrics; column++) {
                double value = row->metrics[metric_columns[shown[column]].metric];
                add_cell(table, metric_columns[shown[column]].format(value), value);
            }
            double share = row_program_share(comparison, variant).ratio;
            if (has_trace)
                add_cell(table,
                         isnan(share) ? g_strdup("") : g_strdup_printf("%+.2f%%", 100 * share),
                         share);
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
