#include "report/metrics.h"
#include "report/report.h"

#include <math.h>

/* A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe stops it. */
static void append_text(GString *csv, const char *text)
{
    g_autoptr(GString) cell = g_string_new(*text && strchr("=+-@", *text) ? "'" : "");
    g_string_append(cell, text);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(csv, strpbrk(text, ",\"\r\n") ? "\"%s\"," : "%s,", cell->str);
}

static void append_number(GString *csv, double value)
{
    if (isfinite(value))
        g_string_append_printf(csv, value == floor(value) ? "%.0f" : "%.7g", value);
    g_string_append_c(csv, ',');
}

static void append_row(GString *csv, const Comparison *comparison, guint index)
{
    const Row *row = row_at(comparison, index);
    Interval interval = row_interval(comparison, index);
    append_text(csv, comparison->study);
    append_text(csv, comparison->workload);
    append_text(csv, row->variant);
    append_text(csv, row->label);
    append_number(csv, row_ns_per_op(comparison, index));
    append_number(csv, interval.ratio);
    append_number(csv, interval.low);
    append_number(csv, interval.high);
    append_text(csv, verdict_names[row_verdict(comparison, index)]);
    for (const Metric *metric = metrics; metric->name; metric++)
        append_number(csv, row_metric(row, metric->name));
    append_text(csv, row->failure ? row->failure : "");
    csv->str[csv->len - 1] = '\n';
}

char *report_csv(const Results *results)
{
    GString *csv =
        g_string_new("study,workload,variant,label,ns_per_op,ratio,ratio_low,ratio_high,verdict,");
    for (const Metric *metric = metrics; metric->name; metric++)
        append_text(csv, metric->name);
    g_string_append(csv, "failure\n");
    FOR_EACH (comparison, results->comparisons)
        for (guint row = 0; row < comparison->rows->len; row++)
            if (!row_at(comparison, row)->is_control)
                append_row(csv, comparison, row);
    return g_string_free(csv, FALSE);
}
