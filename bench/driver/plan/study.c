#include "plan/study.h"

#include "common/files.h"
#include "common/text.h"

enum { LARGEST_STUDY_BYTES = 1 << 20 };

static GPtrArray *phrases_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)phrase_free);
}

Study *study_new(const char *name)
{
    Study study = {.name = g_strdup(name),
                   .variant_phrases = phrases_new(),
                   .workload_phrases = phrases_new(),
                   .sweeps = phrases_new(),
                   .variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free),
                   .tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_free)};
    return g_memdup2(&study, sizeof study);
}

void study_free(Study *study)
{
    g_free(study->name);
    g_free(study->title);
    g_free(study->chart);
    g_ptr_array_unref(study->variant_phrases);
    g_ptr_array_unref(study->workload_phrases);
    g_ptr_array_unref(study->sweeps);
    g_ptr_array_unref(study->variants);
    g_ptr_array_unref(study->tasks);
    g_free(study);
}

static bool set_once(char **field, const char *key, const char *value, GError **error)
{
    if (*field)
        return BAD_INPUT(error, "%s is given twice", key);
    *field = g_strdup(value);
    return text_check_printable(value, error);
}

static bool add_sweep(Study *study, const char *text, const char *folder, GError **error)
{
    g_autoptr(Phrase) sweep = phrase_parse_sweep(text, folder, error);
    for (guint i = 0; sweep && i < study->sweeps->len; i++)
        if (g_str_equal(((Phrase *)study->sweeps->pdata[i])->head, sweep->head))
            return BAD_INPUT(error, "%s is swept twice", sweep->head);
    if (!sweep)
        return false;
    g_ptr_array_add(study->sweeps, g_steal_pointer(&sweep));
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
    if (!g_str_equal(key, "variant") && !g_str_equal(key, "workload"))
        return BAD_INPUT(
            error, "unknown key '%s'; a study takes title, chart, variant, sweep and workload",
            key);
    Phrase *phrase = phrase_parse(value, folder, error);
    if (phrase)
        g_ptr_array_add(
            g_str_equal(key, "variant") ? study->variant_phrases : study->workload_phrases, phrase);
    return phrase;
}

bool study_add_all(Study *study, const char *key, char **values, GError **error)
{
    for (; values && *values; values++)
        if (!study_add(study, key, *values, NULL, error))
            return false;
    return true;
}

/* Replaces `phrases` with each of them under each of the sweep's values. */
static bool multiply(GPtrArray **phrases, const Phrase *sweep, bool of_workloads, GError **error)
{
    guint limit = of_workloads ? MOST_WORKLOADS : MOST_VARIANTS;
    g_autoptr(GPtrArray) plain = g_steal_pointer(phrases);
    *phrases = phrases_new();
    bool used = false;
    for (guint i = 0; i < plain->len && (*phrases)->len <= limit; i++) {
        const Phrase *phrase = plain->pdata[i];
        bool takes = !of_workloads || workload_takes(phrase->head, sweep->head);
        used |= takes;
        for (guint value = 0; value < (takes ? sweep->settings->len : 1); value++) {
            Phrase *copy = phrase_copy(phrase);
            if (takes)
                phrase_set(copy, sweep->head, phrase_setting(sweep, value)->value);
            g_ptr_array_add(*phrases, copy);
        }
    }
    return used || BAD_INPUT(error, "none of the workloads takes the swept key '%s'", sweep->head);
}

static GPtrArray *swept(const Study *study, bool of_workloads, GError **error)
{
    GPtrArray *written = of_workloads ? study->workload_phrases : study->variant_phrases;
    g_autoptr(GPtrArray) phrases = phrases_new();
    for (guint i = 0; i < written->len; i++)
        g_ptr_array_add(phrases, phrase_copy(written->pdata[i]));
    if (!written->len && !of_workloads)
        g_ptr_array_add(phrases, phrase_parse(DEFAULT_BASE, NULL, NULL));
    for (const WorkloadKind *kind = workload_kinds; !written->len && of_workloads && kind->name;
         kind++)
        if (!kind->defaults.trace)
            g_ptr_array_add(phrases, phrase_parse(kind->name, NULL, NULL));

    for (guint i = 0; i < study->sweeps->len; i++) {
        const Phrase *sweep = study->sweeps->pdata[i];
        if (is_workload_key(sweep->head) == of_workloads &&
            !multiply(&phrases, sweep, of_workloads, error))
            return NULL;
    }
    guint limit = of_workloads ? MOST_WORKLOADS : MOST_VARIANTS;
    bool fits =
        phrases->len <= limit ||
        BAD_INPUT(error, "over the limit of %u %s in one study; split it or sweep fewer values",
                  limit, of_workloads ? "workloads" : "variants");
    return fits ? g_steal_pointer(&phrases) : NULL;
}

static gboolean same_task(const void *left, const void *right)
{
    return g_str_equal(((const Task *)left)->text, ((const Task *)right)->text);
}

bool study_expand(Study *study, GError **error)
{
    g_ptr_array_set_size(study->variants, 0);
    g_ptr_array_set_size(study->tasks, 0);
    g_autoptr(GPtrArray) variants = swept(study, false, error);
    g_autoptr(GPtrArray) workloads = variants ? swept(study, true, error) : NULL;
    for (guint i = 0; workloads && i < variants->len; i++) {
        Variant *variant = variant_new(variants->pdata[i], error);
        if (!variant)
            return false;
        g_ptr_array_add(study->variants, variant);
    }
    for (guint i = 0; workloads && i < workloads->len; i++) {
        g_autoptr(Task) task = task_new(workloads->pdata[i], error);
        if (!task)
            return false;
        if (g_ptr_array_find_with_equal_func(study->tasks, task, same_task, NULL))
            return BAD_INPUT(error, "workload '%s' is named twice", task->text);
        g_ptr_array_add(study->tasks, g_steal_pointer(&task));
    }
    return workloads;
}

/* A comment fills its line, or follows a space and has one after its mark: `name=run #2` is a
 * label. */
static bool read_line(Study *study, char *line, const char *folder, GError **error)
{
    line = text_clean_line(g_strdelimit(line, "\t", ' '));
    if (!*line || *line == '#' || *line == ';')
        return true;
    char *comment = strstr(line, " # ");
    if (comment)
        *comment = '\0';
    if (!text_check_printable(line, error))
        return false;
    g_auto(GStrv) halves = g_strsplit(line, "=", 2);
    if (!halves[1])
        return BAD_INPUT(error, "expected KEY = VALUE, not '%s'", line);
    g_autofree char *key = g_ascii_strdown(g_strstrip(halves[0]), -1);
    return study_add(study, key, g_strstrip(halves[1]), folder, error);
}

static Study *read_lines(const char *path, char **lines, guint count, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_filename_display_basename(path);
    if (strrchr(name, '.') > name)
        *strrchr(name, '.') = '\0';
    g_autoptr(Study) study = study_new(name);
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = g_strdup(lines[i]);
        if (!read_line(study, line, folder, error))
            return NULL;
    }
    return study_expand(study, error) ? g_steal_pointer(&study) : NULL;
}

/* Some mistakes show only when lines are combined, as with a sweep that a base does not take.
 * The line to blame is the one with which the file starts to give the error. */
static guint line_to_blame(const char *path, char **lines, const GError *problem)
{
    guint innocent = 0;
    guint guilty = g_strv_length(lines);
    while (guilty - innocent > 1) {
        guint middle = (innocent + guilty) / 2;
        g_autoptr(GError) error = NULL;
        g_autoptr(Study) start = read_lines(path, lines, middle, &error);
        *(!start && g_str_equal(error->message, problem->message) ? &guilty : &innocent) = middle;
    }
    return guilty;
}

Study *study_read(const char *path, GError **error)
{
    g_autofree char *text = files_read(path, LARGEST_STUDY_BYTES, error);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text, G_REGEX_RAW, 0);
    GError *problem = NULL;
    g_autoptr(Study) study = read_lines(path, lines, g_strv_length(lines), &problem);
    if (!study)
        g_propagate_prefixed_error(error, problem, "%s:%u: ", path,
                                   line_to_blame(path, lines, problem));
    else if (study->variant_phrases->len + study->sweeps->len > 0 ||
             BAD_INPUT(error, "%s:1: names no variant and no sweep", path))
        return g_steal_pointer(&study);
    return NULL;
}
