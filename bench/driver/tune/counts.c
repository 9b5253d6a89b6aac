#include "tune/counts.h"

#include "program/recording.h"

#include <math.h>

static const double LEAST_SAVING = 0.02;

bool is_policy_key(const char *key)
{
    return key_named(key)->needs == TAKES_POLICY;
}

/* `record` is made for a terminal and ends as its program does, so it gets a process of its own.
 * A program that exits non-zero, as a linter may, still leaves a whole trace. */
Study *counts_record(const Variant *variant, const Workload *program, const char *path,
                     Limits limits, GError **error)
{
    const char *replacement = variant_setting(variant, "exe");
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "sh", "-c", "exec \"$@\" >/dev/null", "sh", "timeout", "--foreground");
    words_add_printf(command, "%f", limits.timeout_seconds);
    words_take(command, g_file_read_link("/proc/self/exe", NULL));
    WORDS_ADD(command, "record", "-o", path, "--", "env", "--");
    words_extend(command, variant->environment);
    WORDS_ADD(command, replacement ? replacement : program->command[0]);
    words_add_all(command, (const char *const *)program->command + 1);
    g_autoptr(GError) failure = NULL;
    if (!command_run(command, NULL, &failure) && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *reason = command_last_words(failure->message);
        const char *cause = strstr(reason, NO_TRACE);
        return REFUSED(error, "%s", cause ? cause + strlen(NO_TRACE) : reason);
    }
    g_autoptr(Study) study = study_new("recording");
    set_text(specs_add(study->workload_specs, spec_parse("replay", NULL))->settings, "trace", path);
    return study_expand(study, error) ? g_steal_pointer(&study) : NULL;
}

static Variant *model_of(const Variant *variant, const Study *recording)
{
    g_autoptr(Spec) spec = spec_copy(recording->variants->at[0]->spec);
    FOR_EACH_TEXT (key, value, variant->spec->settings)
        if (is_policy_key(key))
            set_text(spec->settings, key, value);
    return variant_new(spec, NULL);
}

Comparisons *counts_measure(const SearchRequest *request, const Variants *variants, GError **error)
{
    if (!variant_has(request->start, IS_PROGRAM))
        return search_measure(request->session, variants, request->workloads, NULL, error);
    if (!request->recording)
        return comparisons_new();
    g_autoptr(Variants) models = variants_new();
    FOR_EACH (variant, variants)
        variants_add(models, model_of(variant, request->recording));
    return search_measure(request->session, models, request->recording->workloads, NULL, error);
}

bool counts_allow_key(const Comparisons *counts, const char *key)
{
    bool is_for_tuples = g_strv_contains((const char *[]){"maxfreelist", "maxsavesize", NULL}, key);
    bool is_for_buffers = g_strv_contains((const char *[]){"growth", "first", "shrink", NULL}, key);
    bool allowed = counts->len == 0 || !(is_for_tuples || is_for_buffers);
    for (guint workload = 0; workload < counts->len; workload++)
        allowed |= row_at(counts->at[workload], 0)->failure ||
                   (is_for_tuples ? metric_of(counts, workload, 0, "tuple_hit_rate") < 1
                                  : metric_of(counts, workload, 0, "buffer_resizes_per_op") > 0);
    return allowed;
}

static bool saves(const Comparisons *counts, guint row, const char *metric, double whole)
{
    for (guint workload = 0; workload < counts->len; workload++) {
        double before = metric_of(counts, workload, 0, metric);
        double saving = before - metric_of(counts, workload, row, metric);
        if (!(saving <= LEAST_SAVING * fmax(before, whole)))
            return true;
    }
    return false;
}

static bool does_less(const Comparisons *counts, guint row, double whole_bytes)
{
    return saves(counts, row, "allocator_calls_per_op", 0) ||
           saves(counts, row, "bytes_moved_per_op", 0) || saves(counts, row, PEAK_RSS, whole_bytes);
}

static bool asks_the_same(const Comparisons *counts, guint row, guint other)
{
    static const char *const metrics[] = {"allocator_calls_per_op", "allocated_bytes_per_op"};
    for (guint workload = 0; workload < counts->len; workload++)
        for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
            if (metric_of(counts, workload, row, metrics[i]) !=
                metric_of(counts, workload, other, metrics[i]))
                return false;
    return true;
}

bool counts_earn_race(const Comparisons *counts, guint row, double whole_bytes)
{
    for (guint earlier = 1; earlier < row; earlier++)
        if (does_less(counts, earlier, whole_bytes) && asks_the_same(counts, row, earlier))
            return false;
    return counts->len == 0 || does_less(counts, row, whole_bytes);
}
