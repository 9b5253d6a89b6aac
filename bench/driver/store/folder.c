#include "store/folder.h"

#include "common/files.h"
#include "common/progress.h"
#include "store/json.h"
#include "store/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define RESULTS_FOLDER "results"
#define UNFINISHED "unfinished"

bool folder_lock(const char *folder, GError **error)
{
    /* The descriptor stays open, and the lock held, until the process ends. */
    int descriptor = g_open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           BAD_INPUT(error, "another run is writing to '%s'", folder);
}

static char *create_dated(GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, RESULTS_FOLDER "/%Y-%m-%d_%H%M%S");
    if (!files_make_folder(RESULTS_FOLDER, error))
        return NULL;
    char *folder = g_strdup(stem);
    for (int copy = 2; g_mkdir(folder, 0777) != 0 && errno == EEXIST; copy++) {
        g_free(folder);
        folder = g_strdup_printf("%s_%d", stem, copy);
    }
    return folder;
}

char *folder_create(const char *wanted, GError **error)
{
    g_autofree char *folder = wanted ? g_strdup(wanted) : create_dated(error);
    if (!folder || !files_make_folder(folder, error) || !folder_lock(folder, error))
        return NULL;
    g_autoptr(Words) contents = files_in(folder, "");
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    if (contents->len)
        return REFUSED(error, "'%s' is not empty, and a run is never overwritten; %s", folder,
                       g_file_test(unfinished, G_FILE_TEST_EXISTS)
                           ? "add --resume to finish the one in it"
                           : "name a new folder");
    /* access() says yes to root even under /proc, so only writing shows that it works. */
    if (!files_make_folder(unfinished, error))
        return NULL;
    g_rmdir(unfinished);
    return g_steal_pointer(&folder);
}

char *folder_to_resume(const char *wanted, const json_t *run)
{
    if (wanted) {
        g_autofree char *unfinished = g_build_filename(wanted, UNFINISHED, NULL);
        g_autofree char *finished = g_build_filename(wanted, "results.json", NULL);
        return g_access(unfinished, F_OK) == 0 || g_access(finished, F_OK) == 0 ? g_strdup(wanted)
                                                                                : NULL;
    }
    g_autoptr(Words) folders = files_in(RESULTS_FOLDER, "");
    for (guint i = folders->len; i-- > 0;) {
        g_autofree char *header =
            g_build_filename(word_at(folders, i), UNFINISHED, "run.json", NULL);
        g_autoptr(Results) results = results_new();
        if (store_read(results, header, NULL) &&
            runs_do_the_same(run, json_array_get(results->runs, 0)))
            return g_strdup(word_at(folders, i));
    }
    return NULL;
}

bool folder_save(const char *folder, json_t *run, Comparison *comparison, GError **error)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    g_autofree char *name =
        comparison ? g_strdup_printf("%06d.json", comparison->index) : g_strdup("run.json");
    g_autoptr(json_t) runs = json_pack("[O]", run);
    Comparisons one = {.at = &comparison, .len = comparison != NULL};
    g_mkdir(unfinished, 0777);
    return store_write(&(Results){runs, &one}, unfinished, name, error);
}

bool folder_load(Results *results, const char *folder, GError **error)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    g_autofree char *finished = g_build_filename(folder, "results.json", NULL);
    g_autoptr(Words) parts = files_in(unfinished, ".json");
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GError) damage = NULL;
        if (!store_read(results, word_at(parts, i), &damage))
            note("Leaving out %s", damage->message);
    }
    return (parts->len && !g_file_test(finished, G_FILE_TEST_EXISTS)) ||
           store_read(results, g_file_test(folder, G_FILE_TEST_IS_REGULAR) ? folder : finished,
                      error);
}

bool folder_finish(const Results *results, const char *folder, GError **error)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    bool written = store_write(results, folder, "results.json", error);
    if (written)
        files_remove(unfinished);
    return written;
}
