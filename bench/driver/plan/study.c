#include "plan/study.h"

#include "common/files.h"
#include "common/text.h"
#include "trace/format.h"
#include "workloads/parameters.h"

Study *study_new(const char *name)
{
    return BOXED((Study){g_strdup(name), NULL, NULL, specs_new(), specs_new(), words_new(),
                         sweeps_new(), variants_new(), workloads_new()});
}

void study_free(Study *study)
{
    g_free(study->name);
    g_free(study->title);
    g_free(study->chart);
    specs_free(study->variant_specs);
    specs_free(study->workload_specs);
    g_ptr_array_unref(study->programs);
    sweeps_free(study->sweeps);
    variants_free(study->variants);
    workloads_free(study->workloads);
    g_free(study);
}

static bool set_once(char **field, const char *key, const char *value, GError **error)
{
    if (*field)
        return BAD_INPUT(error, "%s is given twice", key);
    *field = g_strdup(value);
    return text_check_printable(value, error);
}

/* A value, with any path in it as seen from `folder`. */
static char *located(const char *name, const char *value, const char *folder)
{
    const Key *key = key_named(name);
    const char *path = key ? key_path_in(key, value) : g_str_equal(name, "trace") ? value : NULL;
    g_autofree char *resolved = path ? files_resolve(folder, path) : NULL;
    return path ? g_strdup_printf("%.*s%s", (int)(path - value), value, resolved) : g_strdup(value);
}

/* In a command, only a word that starts with ./ or ../ is surely a path. */
static char *located_command(const char *line, const char *folder)
{
    g_auto(GStrv) words = NULL;
    if (!folder || !g_shell_parse_argv(line, NULL, &words, NULL))
        return g_strdup(line);
    g_autoptr(Words) command = words_new();
    for (char **word = words; *word; word++) {
        bool is_path = g_str_has_prefix(*word, "./") || g_str_has_prefix(*word, "../");
        words_take(command, files_resolve(is_path ? folder : NULL, *word));
    }
    return text_shell_command(words_vector(command));
}

static bool add_spec(Specs *specs, const char *text, const char *folder, GError **error)
{
    Spec *spec = specs_add(specs, spec_parse(text, error));
    if (!spec)
        return false;
    g_autofree char *head = spec->head;
    g_autofree char *path = files_resolve(folder, head);
    bool is_name = !*head || FIND_IN(bases, head) || FIND_IN(workload_kinds, head);
    spec->head = g_strdup(
        !is_name && (is_source_file(head) || g_file_test(path, G_FILE_TEST_EXISTS)) ? path : head);
    FOR_EACH_TEXT (key, value, spec->settings) {
        g_autofree char *place = located(key, value, folder);
        set_text(spec->settings, key, place);
    }
    return true;
}

static bool add_sweep(Study *study, const char *text, const char *folder, GError **error)
{
    Sweep *sweep = sweeps_add(study->sweeps, sweep_parse(text, error));
    if (!sweep)
        return false;
    FOR_EACH (earlier, study->sweeps)
        if (earlier != sweep && g_str_equal(earlier->key, sweep->key))
            return BAD_INPUT(error, "%s is swept twice", sweep->key);
    g_autoptr(Words) typed = sweep->values;
    sweep->values = words_new();
    for (guint i = 0; i < typed->len; i++)
        words_take(sweep->values, located(sweep->key, word_at(typed, i), folder));
    return true;
}

bool study_add(Study *study, const char *key, const char *value, const char *folder, GError **error)
{
    if (g_str_equal(key, "title"))
        return set_once(&study->title, key, value, error);
    if (g_str_equal(key, "chart"))
        return g_strv_contains((const char *[]){"intervals", "lines", "heatmap", NULL}, value)
                   ? set_once(&study->chart, key, value, error)
                   : BAD_INPUT(error, "chart takes intervals, lines or heatmap, not '%s'", value);
    if (g_str_equal(key, "sweep"))
        return add_sweep(study, value, folder, error);
    if (g_str_equal(key, "variant"))
        return add_spec(study->variant_specs, value, folder, error);
    if (g_str_equal(key, "workload"))
        return add_spec(study->workload_specs, value, folder, error);
    if (g_str_equal(key, "program"))
        return words_take(study->programs, located_command(value, folder));
    return BAD_INPUT(
        error, "unknown key '%s'; a study takes title, chart, variant, sweep, workload and program",
        key);
}

bool study_add_all(Study *study, const char *key, char **values, GError **error)
{
    for (; values && *values; values++)
        if (!study_add(study, key, *values, NULL, error))
            return false;
    return true;
}

/* Each of `specs` under each value of each sweep that it takes. */
static Specs *swept(const Specs *written, const Sweeps *sweeps, bool are_workloads, GError **error)
{
    guint limit = are_workloads ? MOST_WORKLOADS : MOST_VARIANTS;
    g_autoptr(Specs) specs = specs_new();
    FOR_EACH (spec, written)
        specs_add(specs, spec_copy(spec));
    FOR_EACH (sweep, sweeps) {
        g_autoptr(Specs) plain = specs;
        specs = specs_new();
        FOR_EACH (spec, plain) {
            bool takes = key_named(sweep->key)
                             ? !are_workloads
                             : are_workloads && workload_takes(spec->head, sweep->key);
            if (takes && spec_get(spec, sweep->key))
                return REFUSED(error,
                               "%s=%s would be lost to the sweep; put it among the sweep's "
                               "values, or leave it out",
                               sweep->key, spec_get(spec, sweep->key));
            for (guint i = 0; i < (takes ? sweep->values->len : 1) && specs->len <= limit; i++)
                specs_add(specs, takes ? spec_with(spec, sweep->key, word_at(sweep->values, i))
                                       : spec_copy(spec));
        }
    }
    if (specs->len > limit)
        return REFUSED(error,
                       "over the limit of %u %s in one study; split it or sweep fewer values",
                       limit, are_workloads ? "workloads" : "variants");
    return g_steal_pointer(&specs);
}

static bool add_workload(Study *study, Workload *workload, GError **error)
{
    if (!workloads_add(study->workloads, workload))
        return false;
    FOR_EACH (earlier, study->workloads)
        if (earlier != workload && g_str_equal(earlier->text, workload->text))
            return BAD_INPUT(error, "workload '%s' is named twice", workload->text);
    return true;
}

static bool expand_workloads(Study *study, GError **error)
{
    if (study->programs->len && study->workload_specs->len)
        return BAD_INPUT(error, "a study has either workloads or programs");
    for (guint i = 0; i < study->programs->len; i++) {
        g_auto(GStrv) command = NULL;
        if (!g_shell_parse_argv(word_at(study->programs, i), NULL, &command, NULL))
            return BAD_INPUT(error, "program '%s' is empty, or has an open quote",
                             word_at(study->programs, i));
        if (!add_workload(study, workload_of_program(command), error))
            return false;
    }
    g_autoptr(Specs) synthetic = specs_new();
    for (const WorkloadKind *kind = workload_kinds; !study->programs->len && kind->name; kind++)
        if (parameters_are_usual(kind->parameters))
            specs_add(synthetic, spec_parse(kind->name, NULL));
    g_autoptr(Specs) specs = swept(study->workload_specs->len ? study->workload_specs : synthetic,
                                   study->sweeps, true, error);
    for (guint i = 0; specs && i < specs->len; i++)
        if (!add_workload(study, workload_new(specs->at[i], error), error))
            return false;
    return specs;
}

static char *default_base(const Study *study, GError **error)
{
    int minor = 0;
    FOR_EACH (workload, study->workloads) {
        int recorded = workload->trace ? trace_python_minor(workload->trace, error) : minor;
        if (workload->trace && !recorded)
            return NULL;
        if (minor && recorded != minor)
            return REFUSED(error,
                           "the traces are of Python 3.%d and 3.%d; name a base, such as py3.%d",
                           minor, recorded, minor);
        minor = recorded;
    }
    return minor ? g_strdup_printf("py3.%d", minor)
                 : g_strdup(study->programs->len ? "" : DEFAULT_BASE);
}

static bool expand_variants(Study *study, GError **error)
{
    g_autoptr(Specs) implied = specs_new();
    if (!study->variant_specs->len) {
        g_autofree char *base = default_base(study, error);
        if (!base)
            return false;
        specs_add(implied, spec_parse(base, NULL));
    }
    g_autoptr(Specs) specs =
        swept(implied->len ? implied : study->variant_specs, study->sweeps, false, error);
    for (guint i = 0; specs && i < specs->len; i++)
        if (!variants_add(study->variants, variant_new(specs->at[i], error)))
            return false;
    return specs;
}

bool study_expand(Study *study, GError **error)
{
    g_ptr_array_set_size(&study->variants->array, 0);
    g_ptr_array_set_size(&study->workloads->array, 0);
    if (!expand_workloads(study, error) || !expand_variants(study, error))
        return false;
    FOR_EACH (sweep, study->sweeps) {
        bool taken = key_named(sweep->key);
        FOR_EACH (workload, study->workloads)
            taken |= workload->spec && spec_get(workload->spec, sweep->key);
        if (!taken)
            return BAD_INPUT(error,
                             "none of the workloads takes the swept key '%s', nor does a "
                             "variant; `churnbench list` shows the keys",
                             sweep->key);
    }
    return true;
}
