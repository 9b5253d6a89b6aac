#include "store/folder.h"

#include "common/files.h"
#include "common/text.h"
#include "report/report.h"
#include "store/store.h"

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
    g_autoptr(GPtrArray) contents = files_in(folder, "");
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    if (contents->len) {
        (void)BAD_INPUT(error, "'%s' is not empty, and a run is never overwritten; %s", folder,
                        g_file_test(unfinished, G_FILE_TEST_EXISTS)
                            ? "add --resume to finish the one in it"
                            : "name a new folder");
        return NULL;
    }
    /* access() says yes to root even under /proc, so only writing shows that it works. */
    if (!files_make_folder(unfinished, error))
        return NULL;
    g_rmdir(unfinished);
    return g_steal_pointer(&folder);
}

bool runs_do_the_same(const json_t *run, const json_t *other)
{
    return g_str_equal(run_text(run, "plan"), run_text(other, "plan")) &&
           run_number(run, "shard") == run_number(other, "shard") &&
           run_number(run, "shards") == run_number(other, "shards");
}

bool folder_holds_run(const char *folder)
{
    g_autofree char *header = g_build_filename(folder, UNFINISHED, "run.json", NULL);
    g_autofree char *finished = g_build_filename(folder, "results.json", NULL);
    return g_file_test(header, G_FILE_TEST_EXISTS) || g_file_test(finished, G_FILE_TEST_EXISTS);
}

char *folder_find_unfinished(const json_t *run)
{
    g_autoptr(GPtrArray) folders = files_in(RESULTS_FOLDER, "");
    for (guint i = folders->len; i-- > 0;) {
        g_autofree char *header = g_build_filename(folders->pdata[i], UNFINISHED, "run.json", NULL);
        g_autoptr(Results) results = results_new();
        if (store_read(results, header, NULL) &&
            runs_do_the_same(run, json_array_get(results->runs, 0)))
            return g_strdup(folders->pdata[i]);
    }
    return NULL;
}

bool folder_save(const char *folder, json_t *run, Comparison *comparison, GError **error)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    g_autofree char *name =
        comparison ? g_strdup_printf("%06d.json", comparison->index) : g_strdup("run.json");
    g_autoptr(json_t) runs = json_pack("[O]", run);
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new();
    if (comparison)
        g_ptr_array_add(comparisons, comparison);
    g_mkdir(unfinished, 0777);
    return store_write(&(Results){runs, comparisons}, unfinished, name, error);
}

void folder_mark_finished(const char *folder)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    g_autoptr(GPtrArray) parts = files_in(unfinished, "");
    for (guint i = 0; i < parts->len; i++)
        g_unlink(parts->pdata[i]);
    g_rmdir(unfinished);
}

/* Shards of one plan form one family. A run that repeats a share already there, perhaps from
 * another machine, starts another, and its studies are kept apart. */
static size_t family_of(const Results *results, const char *id)
{
    const json_t *run = results_find_run(results, id);
    size_t first = SIZE_MAX;
    size_t repeats = 0;
    size_t count = json_array_size(results->runs);
    for (size_t i = 0; json_array_get(results->runs, i) != run; i++)
        repeats += runs_do_the_same(run, json_array_get(results->runs, i));
    for (size_t i = count; i-- > 0;) {
        const json_t *other = json_array_get(results->runs, i);
        if (g_str_equal(run_text(run, "plan"), run_text(other, "plan")) &&
            run_number(run, "shards") == run_number(other, "shards"))
            first = i;
    }
    return repeats * count + first;
}

static int in_plan_order(const void *left, const void *right, void *families)
{
    const Comparison *one = *(const Comparison *const *)left;
    const Comparison *other = *(const Comparison *const *)right;
    int difference = GPOINTER_TO_INT(g_hash_table_lookup(families, one->run)) -
                     GPOINTER_TO_INT(g_hash_table_lookup(families, other->run));
    return difference ? difference : (one->index > other->index) - (one->index < other->index);
}

static void put_in_order(Results *results)
{
    g_autoptr(GHashTable) families = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(results->runs); i++) {
        const char *id = run_text(json_array_get(results->runs, i), "id");
        g_hash_table_insert(families, (char *)id, GSIZE_TO_POINTER(family_of(results, id) + 1));
    }
    g_ptr_array_sort_with_data(results->comparisons, in_plan_order, families);

    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->comparisons->len; i++) {
        Comparison *comparison = results->comparisons->pdata[i];
        void *family = g_hash_table_lookup(families, comparison->run);
        g_autofree char *plain = g_strdup(comparison->study);
        for (int copy = 2; g_hash_table_contains(owners, comparison->study) &&
                           g_hash_table_lookup(owners, comparison->study) != family;
             copy++) {
            g_free(comparison->study);
            comparison->study = g_strdup_printf("%s #%d", plain, copy);
        }
        g_hash_table_insert(owners, comparison->study, family);
    }
}

bool folder_load(Results *results, const char *folder, GError **error)
{
    g_autofree char *unfinished = g_build_filename(folder, UNFINISHED, NULL);
    g_autofree char *finished = g_build_filename(folder, "results.json", NULL);
    g_autoptr(GPtrArray) files = files_in(unfinished, ".json");
    if (!files->len || g_file_test(finished, G_FILE_TEST_EXISTS))
        g_ptr_array_add(files,
                        g_strdup(g_file_test(folder, G_FILE_TEST_IS_REGULAR) ? folder : finished));
    for (guint i = 0; i < files->len; i++)
        if (!store_read(results, files->pdata[i], error))
            return false;
    put_in_order(results);
    return true;
}

static void note_missing_shards(Words *gaps, const Results *results, const json_t *run)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    g_autoptr(json_t) wanted = json_copy((json_t *)run);
    int shards = (int)MIN(run_number(run, "shards"), MOST_SHARDS);
    for (int shard = 1; shard <= shards; shard++) {
        json_object_set_new(wanted, "shard", json_integer(shard));
        bool found = false;
        for (size_t i = 0; i < json_array_size(results->runs); i++)
            found |= runs_do_the_same(wanted, json_array_get(results->runs, i));
        g_autofree char *name = g_strdup_printf("%d/%d", shard, shards);
        if (!found)
            text_append_listed(missing, name);
    }
    if (missing->len)
        words_add_printf(gaps, "Missing shards: %s.", missing->str);
}

Words *results_gaps(const Results *results)
{
    Words *gaps = words_new();
    for (size_t i = 0; i < json_array_size(results->runs); i++) {
        const json_t *run = json_array_get(results->runs, i);
        int done = 0;
        for (guint j = 0; j < results->comparisons->len; j++)
            done += g_str_equal(((const Comparison *)results->comparisons->pdata[j])->run,
                                run_text(run, "id"));
        if (done < run_number(run, "planned"))
            words_add_printf(
                gaps, "Only %d of %g comparisons are finished; add --resume to `%s` for the rest.",
                done, run_number(run, "planned"), run_text(run, "command"));
        if (family_of(results, run_text(run, "id")) == i)
            note_missing_shards(gaps, results, run);
    }
    return gaps;
}

bool folder_publish(const Results *results, const char *folder, bool with_png, GError **error)
{
    g_autofree char *csv = report_csv(results);
    if (!files_write(folder, "summary.csv", csv, error))
        return false;
    g_autoptr(GPtrArray) charts = report_charts(results, folder, with_png, error);
    g_autofree char *html = charts ? report_html(results, charts, error) : NULL;
    return html && files_write(folder, "report.html", html, error);
}
