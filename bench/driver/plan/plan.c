#include "plan/plan.h"

#include "common/files.h"

enum { MOST_ROWS = 20000 };

void plan_request_clear(PlanRequest *request)
{
    g_strfreev(request->variants);
    g_strfreev(request->studies);
    g_strfreev(request->sweeps);
    g_strfreev(request->workloads);
    g_strfreev(request->programs);
}

Words *shipped_study_paths(void)
{
    g_autofree char *folder = files_source("bench/studies");
    return files_in(folder, ".study");
}

bool plan_is_default(const PlanRequest *request)
{
    return !request->variants && !request->studies && !request->sweeps && !request->workloads &&
           !request->programs;
}

/* A file, or else a shipped study by its name, with or without its number. */
static char *locate_study(const char *name)
{
    g_autoptr(Words) shipped = shipped_study_paths();
    g_autofree char *file = g_strconcat(name, ".study", NULL);
    for (guint i = 0; i < shipped->len && !g_file_test(name, G_FILE_TEST_IS_REGULAR); i++) {
        const char *numbered = basename(word_at(shipped, i));
        if (g_str_equal(numbered, file) ||
            g_str_equal(numbered + strspn(numbered, G_CSET_DIGITS "-"), file))
            return g_strdup(word_at(shipped, i));
    }
    return g_strdup(name);
}

/* A grid may hold a setting that is idle in some of its variants, but not in all. */
static bool check_variant(const Study *study, const Variant *variant, GError **error)
{
    if (variant_has(variant, IS_PROGRAM) != (study->programs->len > 0))
        return BAD_INPUT(error,
                         "%s: a workload's variant starts with a base, such as py3.11, and "
                         "a whole program's is keys alone",
                         variant->text);
    FOR_EACH_TEXT (key, value, variant->spec->settings) {
        const char *reason = variant_why_idle(variant, key);
        FOR_EACH (other, study->variants)
            if (reason && g_strcmp0(variant_setting(other, key), value) == 0)
                reason = variant_why_idle(other, key);
        if (reason)
            return BAD_INPUT(error, "%s: %s has no effect, as %s", variant->text, key, reason);
    }
    return true;
}

static bool complete(Study *study, const PlanRequest *request, GError **error)
{
    if (request->workloads || request->programs) {
        g_ptr_array_set_size(&study->workload_specs->array, 0);
        g_ptr_array_set_size(study->programs, 0);
    }
    if (!study->title)
        study->title = g_strdup(request->studies    ? study->name
                                : request->programs ? "The whole program"
                                                    : "Comparison");
    if (!study_add_all(study, "variant", request->variants, error) ||
        !study_add_all(study, "sweep", request->sweeps, error) ||
        !study_add_all(study, "workload", request->workloads, error) ||
        !study_add_all(study, "program", request->programs, error) || !study_expand(study, error))
        return false;
    FOR_EACH (variant, study->variants)
        if (!check_variant(study, variant, error))
            return false;
    return true;
}

Studies *plan_studies(const PlanRequest *request, GError **error)
{
    g_autoptr(Studies) studies = studies_new();
    g_autoptr(Words) names = words_new();
    g_autoptr(Words) paths = plan_is_default(request) ? shipped_study_paths() : words_new();
    for (char **name = request->studies; name && *name; name++)
        words_take(paths, locate_study(*name));
    for (guint i = 0, rows = 0; i < MAX(1, paths->len); i++) {
        Study *study =
            studies_add(studies, paths->len ? study_read(word_at(paths, i), error)
                                            : study_new(request->programs ? "verify" : "run"));
        if (!study || !complete(study, request, error))
            return NULL;
        g_autofree char *name = study->name;
        study->name = g_strdup(words_add_unique(names, name));
        if ((rows += study->variants->len * study->workloads->len) > MOST_ROWS)
            return REFUSED(error, "over the limit of %d rows in one run", MOST_ROWS);
    }
    return g_steal_pointer(&studies);
}
