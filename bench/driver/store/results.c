#include "store/results.h"

#include <math.h>

static GArray *doubles_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(double));
}

Row *row_new(const char *variant, const char *label)
{
    Spec *spec = spec_parse(variant, NULL);
    Row *row = BOXED((Row){g_strdup(variant), spec ? spec : spec_parse("", NULL), g_strdup(label),
                           .setup = json_object(), json_object(), json_object()});
    for (int series = 0; series < SERIES_COUNT; series++)
        row->series[series] = doubles_new();
    return row;
}

void row_free(Row *row)
{
    g_free(row->variant);
    spec_free(row->spec);
    g_free(row->label);
    g_free(row->failure);
    json_decref(row->setup);
    json_decref(row->metrics);
    json_decref(row->wholes);
    for (int series = 0; series < SERIES_COUNT; series++)
        g_array_unref(row->series[series]);
    g_free(row);
}

void row_fail(Row *row, const char *reason)
{
    if (!row->failure)
        row->failure = g_utf8_make_valid(reason, -1);
    json_object_clear(row->metrics);
    for (int series = 0; series < SERIES_COUNT; series++)
        g_array_set_size(row->series[series], 0);
}

void row_record(Row *row, Series series, guint index, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (row->failure)
        return;
    g_array_set_size(row->series[series], MAX(row->series[series]->len, index + 1));
    doubles(row->series[series])[index] =
        g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.6g", value), NULL);
}

double row_metric(const Row *row, const char *name)
{
    return json_is_number(json_object_get(row->metrics, name)) ? number_at(row->metrics, name)
                                                               : NAN;
}

void row_set_metric(Row *row, const char *name, double value)
{
    if (!row->failure)
        json_object_set_new(row->metrics, name, json_real(value)); /* which refuses a NAN */
}

void row_count(Row *row, const char *name, double part, double whole)
{
    double before = number_at(row->wholes, name);
    json_object_set_new(row->wholes, name, json_real(before + whole));
    row_set_metric(row, name, (number_at(row->metrics, name) * before + part) / (before + whole));
}

Comparison *comparison_new(const char *workload)
{
    return BOXED(
        (Comparison){.workload = g_strdup(workload), .ops = doubles_new(), .rows = rows_new()});
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->run);
    g_free(comparison->study);
    g_free(comparison->title);
    g_free(comparison->chart);
    g_free(comparison->workload);
    g_free(comparison->remark);
    g_array_unref(comparison->ops);
    json_decref(comparison->profile);
    rows_free(comparison->rows);
    g_free(comparison);
}

Results *results_new(void)
{
    return BOXED((Results){json_array(), comparisons_new(), words_new()});
}

void results_free(Results *results)
{
    json_decref(results->runs);
    comparisons_free(results->comparisons);
    g_ptr_array_unref(results->gaps);
    g_free(results);
}

const char *run_text(const json_t *run, const char *key)
{
    return text_at(run, key) ? text_at(run, key) : "";
}

json_t *results_find_run(const Results *results, const char *id)
{
    for (size_t i = 0; i < json_array_size(results->runs); i++)
        if (g_str_equal(run_text(json_array_get(results->runs, i), "id"), id))
            return json_array_get(results->runs, i);
    return NULL;
}
