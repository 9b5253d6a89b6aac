#include "store/store.h"

#include "common/files.h"

#include <math.h>

enum { FORMAT_VERSION = 1, LARGEST_RESULTS_BYTES = 1 << 30 };

const char *run_text(const json_t *run, const char *key)
{
    const char *text = json_string_value(json_object_get(run, key));
    return text ? text : "";
}

double run_number(const json_t *run, const char *key)
{
    return json_number_value(json_object_get(run, key));
}

const json_t *results_find_run(const Results *results, const char *id)
{
    for (size_t i = 0; i < json_array_size(results->runs); i++)
        if (g_str_equal(run_text(json_array_get(results->runs, i), "id"), id))
            return json_array_get(results->runs, i);
    return NULL;
}

static json_t *doubles_to_json(GArray *values)
{
    json_t *array = json_array();
    for (guint i = 0; i < values->len; i++)
        json_array_append_new(array, json_real(doubles(values)[i]));
    return array;
}

static json_t *row_to_json(const Row *row)
{
    json_t *metrics = json_object();
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (isfinite(row->metrics[metric]))
            json_object_set_new(metrics, metric_names[metric], json_real(row->metrics[metric]));
    return json_pack(
        "{s:s, s:s, s:s*, s:b, s:O, s:o, s:o, s:o, s:o}", "variant", row->variant, "label",
        row->label, "failure", row->failure, "control", row->is_control, "setup", row->setup,
        "metrics", metrics, "ns_per_op", doubles_to_json(row->ns_per_op), "cpu_ns_per_op",
        doubles_to_json(row->cpu_ns_per_op), "rss_bytes", doubles_to_json(row->rss_bytes));
}

static json_t *comparison_to_json(const Comparison *comparison)
{
    json_t *rows = json_array();
    for (guint i = 0; i < comparison->rows->len; i++)
        json_array_append_new(rows, row_to_json(row_at(comparison, i)));
    return json_pack("{s:s, s:i, s:s, s:s, s:s*, s:s, s:i, s:i, s:o, s:O*, s:o}", "run",
                     comparison->run, "index", comparison->index, "study", comparison->study,
                     "title", comparison->title, "chart", comparison->chart, "workload",
                     comparison->workload, "core", comparison->core, "rss_cycles",
                     comparison->rss_cycles, "ops", doubles_to_json(comparison->ops), "profile",
                     comparison->profile, "rows", rows);
}

static void add_benchmarks(json_t *benchmarks, const Comparison *comparison, const Row *row)
{
    g_autofree char *name = g_strconcat(comparison->workload, "/", row->label, NULL);
    for (guint layout = 0; layout < row->ns_per_op->len; layout++)
        json_array_append_new(
            benchmarks, json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:I, s:f, s:f, s:s}", "name",
                                  name, "run_name", name, "run_type", "iteration", "repetitions",
                                  row->ns_per_op->len, "repetition_index", layout, "threads", 1,
                                  "iterations", (json_int_t)doubles(comparison->ops)[layout],
                                  "real_time", doubles(row->ns_per_op)[layout], "cpu_time",
                                  doubles(row->cpu_ns_per_op)[layout], "time_unit", "ns"));
}

bool store_write(const Results *results, const char *folder, const char *name, GError **error)
{
    json_t *comparisons = json_array();
    json_t *benchmarks = json_array();
    for (guint i = 0; i < results->comparisons->len; i++) {
        const Comparison *comparison = results->comparisons->pdata[i];
        json_array_append_new(comparisons, comparison_to_json(comparison));
        for (guint row = 0; row < comparison->rows->len; row++)
            add_benchmarks(benchmarks, comparison, row_at(comparison, row));
    }
    const json_t *first_run = json_array_get(results->runs, 0);
    json_t *context =
        json_pack("{s:s, s:s}", "date", run_text(first_run, "date"), "executable", "churnbench");
    json_object_update(context, json_object_get(first_run, "machine"));
    g_autoptr(json_t) document =
        json_pack("{s:o, s:{s:i, s:O, s:o}, s:o}", "context", context, "churnbench",
                  "format_version", FORMAT_VERSION, "runs", results->runs, "comparisons",
                  comparisons, "benchmarks", benchmarks);
    g_autofree char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(12));
    return text ? files_write(folder, name, text, error) : BROKEN(error, "cannot encode %s", name);
}

static bool doubles_from_json(GArray *values, const json_t *array, double least)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        double value = json_number_value(json_array_get(array, i));
        if (!json_is_number(json_array_get(array, i)) || value < least || value > 1e18)
            return false;
        g_array_append_val(values, value);
    }
    return json_is_array(array);
}

static bool row_from_json(Comparison *comparison, json_t *object)
{
    const double least_ns = 1e-9;
    const char *variant = NULL;
    const char *label = NULL;
    if (json_unpack(object, "{s:s, s:s}", "variant", &variant, "label", &label) != 0)
        return false;
    Row *row = comparison_add_row(comparison, variant, label);
    row->failure = g_strdup(json_string_value(json_object_get(object, "failure")));
    row->is_control = json_is_true(json_object_get(object, "control"));
    json_object_update(row->setup, json_object_get(object, "setup"));
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const json_t *value =
            json_object_get(json_object_get(object, "metrics"), metric_names[metric]);
        row->metrics[metric] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    return doubles_from_json(row->ns_per_op, json_object_get(object, "ns_per_op"), least_ns) &&
           doubles_from_json(row->cpu_ns_per_op, json_object_get(object, "cpu_ns_per_op"), 0) &&
           doubles_from_json(row->rss_bytes, json_object_get(object, "rss_bytes"), 0) &&
           row->ns_per_op->len == (row->failure ? 0 : comparison->ops->len) &&
           row->cpu_ns_per_op->len == row->ns_per_op->len;
}

static Comparison *comparison_from_json(json_t *object)
{
    g_autoptr(Comparison) comparison = comparison_new();
    json_t *rows = NULL;
    comparison->run = g_strdup(run_text(object, "run"));
    comparison->study = g_strdup(run_text(object, "study"));
    comparison->title = g_strdup(run_text(object, "title"));
    comparison->workload = g_strdup(run_text(object, "workload"));
    comparison->chart = g_strdup(json_string_value(json_object_get(object, "chart")));
    comparison->profile = json_incref(json_object_get(object, "profile"));
    bool whole =
        json_unpack(object, "{s:i, s:i, s:i, s:o}", "index", &comparison->index, "core",
                    &comparison->core, "rss_cycles", &comparison->rss_cycles, "rows", &rows) == 0 &&
        *comparison->workload && json_array_size(rows) > 0 &&
        doubles_from_json(comparison->ops, json_object_get(object, "ops"), 1);
    for (size_t i = 0; whole && i < json_array_size(rows); i++)
        whole = row_from_json(comparison, json_array_get(rows, i));
    return whole ? g_steal_pointer(&comparison) : NULL;
}

static gboolean same_measurement(const void *left, const void *right)
{
    const Comparison *one = left;
    const Comparison *other = right;
    return one->index == other->index && g_str_equal(one->run, other->run);
}

bool store_read(Results *results, const char *path, GError **error)
{
    g_autofree char *text = files_read(path, LARGEST_RESULTS_BYTES, error);
    if (!text)
        return false;
    json_error_t problem;
    g_autoptr(json_t) document =
        json_loads(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), 0, &problem);
    if (!document)
        return BAD_INPUT(error, "%s:%d: damaged: %s", path, problem.line, problem.text);
    int version = 0;
    json_t *runs = NULL;
    json_t *comparisons = NULL;
    if (json_unpack(document, "{s:{s:i}}", "churnbench", "format_version", &version) == 0 &&
        version > FORMAT_VERSION)
        return BAD_INPUT(error,
                         "%s has format version %d, newer than this churnbench reads (%d); upgrade",
                         path, version, FORMAT_VERSION);
    if (version < 1 ||
        json_unpack(document, "{s:{s:o, s:o}}", "churnbench", "runs", &runs, "comparisons",
                    &comparisons) != 0 ||
        !json_array_size(runs) || !json_is_array(comparisons))
        return BAD_INPUT(error, "%s does not hold churnbench results", path);

    for (size_t i = 0; i < json_array_size(runs); i++)
        if (!results_find_run(results, run_text(json_array_get(runs, i), "id")))
            json_array_append(results->runs, json_array_get(runs, i));
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        g_autoptr(Comparison) comparison = comparison_from_json(json_array_get(comparisons, i));
        if (!comparison || !results_find_run(results, comparison->run))
            return BAD_INPUT(error, "%s: comparison %zu is damaged", path, i + 1);
        if (!g_ptr_array_find_with_equal_func(results->comparisons, comparison, same_measurement,
                                              NULL))
            g_ptr_array_add(results->comparisons, g_steal_pointer(&comparison));
    }
    return true;
}
