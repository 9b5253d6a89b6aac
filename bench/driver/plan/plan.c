#include "plan/plan.h"

#include "common/files.h"

#include <inttypes.h>

GPtrArray *shipped_study_paths(void)
{
    g_autofree char *folder = files_source("bench/studies");
    return files_in(folder, ".study");
}

bool plan_is_default(const PlanRequest *request)
{
    return !request->variants && !request->studies && !request->sweeps && !request->workloads;
}

/* A file, or else a shipped study by its name, with or without its number. */
static char *locate_study(const char *name)
{
    g_autoptr(GPtrArray) shipped = shipped_study_paths();
    g_autofree char *file = g_strconcat(name, ".study", NULL);
    for (guint i = 0; i < shipped->len && !g_file_test(name, G_FILE_TEST_IS_REGULAR); i++) {
        const char *numbered = basename(shipped->pdata[i]);
        if (g_str_equal(numbered, file) ||
            g_str_equal(numbered + strspn(numbered, G_CSET_DIGITS "-"), file))
            return g_strdup(shipped->pdata[i]);
    }
    return g_strdup(name);
}

static gboolean has_name(const void *study, const void *name)
{
    return g_str_equal(((const Study *)study)->name, name);
}

/* Takes `written` over. */
static bool add_study(GPtrArray *studies, Study *written, const PlanRequest *request,
                      GError **error)
{
    g_autoptr(Study) study = written;
    if (!study)
        return false;
    g_autofree char *plain = g_strdup(study->name);
    for (int copy = 2; g_ptr_array_find_with_equal_func(studies, study->name, has_name, NULL);
         copy++) {
        g_free(study->name);
        study->name = g_strdup_printf("%s #%d", plain, copy);
    }
    if (request->workloads)
        g_ptr_array_set_size(study->workload_phrases, 0);
    if (!study_add_all(study, "variant", request->variants, error) ||
        !study_add_all(study, "sweep", request->sweeps, error) ||
        !study_add_all(study, "workload", request->workloads, error) || !study_expand(study, error))
        return false;
    if (!study->title)
        study->title = g_strdup(request->studies ? study->name : "Comparison");
    g_ptr_array_add(studies, g_steal_pointer(&study));

    guint rows = 0;
    for (guint i = 0; i < studies->len; i++)
        rows +=
            ((Study *)studies->pdata[i])->variants->len * ((Study *)studies->pdata[i])->tasks->len;
    return rows <= MOST_ROWS || BAD_INPUT(error, "over the limit of %d rows in one run", MOST_ROWS);
}

GPtrArray *plan_studies(const PlanRequest *request, GError **error)
{
    g_autoptr(GPtrArray) studies = g_ptr_array_new_with_free_func((GDestroyNotify)study_free);
    g_autoptr(Words) paths = plan_is_default(request) ? shipped_study_paths() : words_new();
    for (char **name = request->studies; name && *name; name++)
        g_ptr_array_add(paths, locate_study(*name));
    for (guint i = 0; i < paths->len; i++)
        if (!add_study(studies, study_read(paths->pdata[i], error), request, error))
            return NULL;
    if (!paths->len && !add_study(studies, study_new("run"), request, error))
        return NULL;
    return g_steal_pointer(&studies);
}

static void add_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* So that a run is not resumed with a file that has been edited since. */
static void add_file(GChecksum *checksum, const char *path)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (file && g_mapped_file_get_length(file))
        g_checksum_update(checksum, (const guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
}

char *plan_identity(GPtrArray *studies, double seconds, uint64_t seed)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree char *settings = g_strdup_printf("%g %" PRIu64, seconds, seed);
    add_text(checksum, settings);
    for (guint i = 0; i < studies->len; i++) {
        const Study *study = studies->pdata[i];
        add_text(checksum, study->name);
        for (guint j = 0; j < study->variants->len; j++) {
            const Variant *variant = study->variants->pdata[j];
            add_text(checksum, variant->text);
            add_file(checksum, variant->source);
        }
        for (guint j = 0; j < study->tasks->len; j++) {
            const Task *task = study->tasks->pdata[j];
            add_text(checksum, task->text);
            add_file(checksum, task->source ? task->source : task->settings.trace);
        }
    }
    return g_strdup(g_checksum_get_string(checksum));
}
