#include "store/json.h"

#include "common/files.h"
#include "common/secrets.h"

enum { FORMAT_VERSION = 2, LARGEST_RESULTS_BYTES = 1 << 30 };

static const char *const series_names[SERIES_COUNT] = {
    "ns_per_op",      "cpu_ns_per_op",   "steady_ns_per_op",       "retry_ns_per_op",
    "peak_bytes",     "alone_ns_per_op", "alone_steady_ns_per_op", "aged_steady_ns_per_op",
    "part_ns_per_op", "rss_bytes"};

static void mask_secrets(json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        mask_secrets(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        mask_secrets(json_array_get(value, i));
    g_autofree char *masked =
        json_is_string(value) ? secrets_masked(json_string_value(value)) : NULL;
    json_string_set(value, masked);
}

static json_t *doubles_to_json(GArray *values)
{
    json_t *array = json_array();
    for (const double *value = doubles(values); json_array_size(array) < values->len; value++)
        json_array_append_new(array, *value == (double)(json_int_t)*value
                                         ? json_integer((json_int_t)*value)
                                         : json_real(*value));
    return array;
}

static json_t *row_to_json(const Row *row)
{
    json_t *object = json_pack("{s:s, s:s, s:s*, s:b, s:i, s:i, s:O, s:O}", "variant", row->variant,
                               "label", row->label, "failure", row->failure, "control",
                               row->is_control, "looks", row->looks, "layouts", row->layouts,
                               "setup", row->setup, "metrics", row->metrics);
    for (int series = 0; series < SERIES_COUNT; series++)
        json_object_set_new(object, series_names[series], doubles_to_json(row->series[series]));
    return object;
}

static json_t *comparison_to_json(const Comparison *comparison)
{
    json_t *rows = json_array();
    FOR_EACH (row, comparison->rows)
        json_array_append_new(rows, row_to_json(row));
    return json_pack(
        "{s:s, s:i, s:s, s:s, s:s*, s:s, s:b, s:s*, s:i, s:i, s:i, s:i, s:o, s:O*, s:o}", "run",
        comparison->run, "index", comparison->index, "study", comparison->study, "title",
        comparison->title, "chart", comparison->chart, "workload", comparison->workload, "program",
        comparison->is_program, "remark", comparison->remark, "core", comparison->core, "threads",
        comparison->threads, "cores", comparison->cores, "rss_cycles", comparison->rss_cycles,
        "ops", doubles_to_json(comparison->ops), "profile", comparison->profile, "rows", rows);
}

static void add_benchmarks(json_t *benchmarks, const Comparison *comparison, const Row *row)
{
    g_autofree char *workload = secrets_masked(comparison->workload);
    for (guint round = 0; round < row->series[SERIES_NS]->len; round++)
        json_array_append_new(
            benchmarks, json_pack("{s:s++, s:s, s:I, s:f, s:f, s:s}", "name", workload, "/",
                                  row->label, "run_type", "iteration", "iterations",
                                  (json_int_t)doubles(comparison->ops)[round], "real_time",
                                  doubles(row->series[SERIES_NS])[round], "cpu_time",
                                  doubles(row->series[SERIES_CPU_NS])[round], "time_unit", "ns"));
}

bool store_write(const Results *results, const char *folder, const char *name, GError **error)
{
    json_t *comparisons = json_array();
    json_t *benchmarks = json_array();
    FOR_EACH (comparison, results->comparisons) {
        json_array_append_new(comparisons, comparison_to_json(comparison));
        FOR_EACH (row, comparison->rows)
            add_benchmarks(benchmarks, comparison, row);
    }
    const json_t *first_run = json_array_get(results->runs, 0);
    json_t *context =
        json_pack("{s:s, s:s}", "date", run_text(first_run, "date"), "executable", "churnbench");
    json_object_update(context, json_object_get(first_run, "machine"));
    g_autoptr(json_t) document =
        json_pack("{s:o, s:{s:i, s:O, s:o}, s:o}", "context", context, "churnbench",
                  "format_version", FORMAT_VERSION, "runs", results->runs, "comparisons",
                  comparisons, "benchmarks", benchmarks);
    mask_secrets(json_object_get(document, "churnbench"));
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
    return true;
}

static bool add_row(Comparison *comparison, json_t *object)
{
    const double least_ns = 1e-9;
    if (!text_at(object, "variant") || !text_at(object, "label"))
        return false;
    Row *row =
        rows_add(comparison->rows, row_new(text_at(object, "variant"), text_at(object, "label")));
    row->failure = g_strdup(text_at(object, "failure"));
    row->is_control = json_is_true(json_object_get(object, "control"));
    row->looks = (int)CLAMP(number_at(object, "looks"), 0, 30);
    row->layouts = (int)CLAMP(number_at(object, "layouts"), 0, 1e6);
    json_object_update(row->setup, json_object_get(object, "setup"));
    json_object_update(row->metrics, json_object_get(object, "metrics"));
    for (int series = 0; series < SERIES_COUNT; series++)
        if (!doubles_from_json(row->series[series], json_object_get(object, series_names[series]),
                               series <= SERIES_STEADY_NS && series != SERIES_CPU_NS ? least_ns
                                                                                     : 0))
            return false;
    guint rounds = row->series[SERIES_NS]->len;
    return (rounds == 0) == (row->failure != NULL) && rounds <= comparison->ops->len &&
           row->series[SERIES_CPU_NS]->len == rounds;
}

static Comparison *comparison_from_json(json_t *object, const json_t *run)
{
    g_autoptr(Comparison) comparison = comparison_new(run_text(object, "workload"));
    json_t *rows = NULL;
    comparison->run = g_strdup(run_text(object, "run"));
    comparison->study = g_strdup(run_text(object, "study"));
    comparison->title = g_strdup(run_text(object, "title"));
    comparison->chart = g_strdup(text_at(object, "chart"));
    comparison->remark = g_strdup(text_at(object, "remark"));
    comparison->threads = (int)CLAMP(number_at(object, "threads"), 0, 1e6);
    comparison->cores = (int)CLAMP(number_at(object, "cores"), 0, 1e6);
    comparison->profile = json_incref(json_object_get(object, "profile"));
    const json_t *program = json_object_get(object, "program"); /* version 1 does not say */
    comparison->is_program = program
                                 ? json_is_true(program)
                                 : g_str_has_prefix(run_text(run, "command"), "churnbench verify");
    bool whole =
        json_unpack(object, "{s:i, s:i, s:i, s:o}", "index", &comparison->index, "core",
                    &comparison->core, "rss_cycles", &comparison->rss_cycles, "rows", &rows) == 0 &&
        run && *comparison->workload && json_array_size(rows) > 0 &&
        doubles_from_json(comparison->ops, json_object_get(object, "ops"), 1);
    for (size_t i = 0; whole && i < json_array_size(rows); i++)
        whole = add_row(comparison, json_array_get(rows, i));
    return whole ? g_steal_pointer(&comparison) : NULL;
}

static bool is_among(const Comparisons *comparisons, const Comparison *comparison)
{
    FOR_EACH (other, comparisons)
        if (other->index == comparison->index && g_str_equal(other->run, comparison->run))
            return true;
    return false;
}

/* A run that was resumed may have built more than it had when it saved its first parts. */
static void add_run(Results *results, json_t *run)
{
    json_t *known = results_find_run(results, run_text(run, "id"));
    if (known)
        json_object_update_missing(json_object_get(known, "fingerprints"),
                                   json_object_get(run, "fingerprints"));
    else
        json_array_append(results->runs, run);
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
    json_t *ours = json_object_get(document, "churnbench");
    json_t *runs = json_object_get(ours, "runs");
    json_t *comparisons = json_object_get(ours, "comparisons");
    double version = number_at(ours, "format_version");
    if (version > FORMAT_VERSION)
        return BAD_INPUT(error,
                         "%s has format version %g, newer than this churnbench reads (%d); upgrade",
                         path, version, FORMAT_VERSION);
    if (version < 1 || !json_array_size(runs) || !json_is_array(comparisons))
        return BAD_INPUT(error, "%s does not hold churnbench results", path);

    mask_secrets(ours);
    for (size_t i = 0; i < json_array_size(runs); i++)
        add_run(results, json_array_get(runs, i));
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        json_t *object = json_array_get(comparisons, i);
        g_autoptr(Comparison) comparison =
            comparison_from_json(object, results_find_run(results, run_text(object, "run")));
        if (!comparison)
            return BAD_INPUT(error, "%s: comparison %zu is damaged", path, i + 1);
        if (!is_among(results->comparisons, comparison))
            comparisons_add(results->comparisons, g_steal_pointer(&comparison));
    }
    return true;
}
