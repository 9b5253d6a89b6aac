#include "cli/cli.h"

#include "report/report.h"
#include "store/folder.h"
#include "store/json.h"
#include "store/merge.h"

#include <sys/stat.h>

static bool same_file(const char *path, const char *other)
{
    struct stat one;
    struct stat two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

/* One run is redrawn where it is, and its results.json is left alone. */
static char *destination(const Results *results, char **folders, const char *out, GError **error)
{
    if (!folders[1] && g_file_test(folders[0], G_FILE_TEST_IS_DIR) &&
        (!out || same_file(out, folders[0])))
        return g_strdup(folders[0]);
    g_autofree char *folder = folder_create(out, error);
    return folder && store_write(results, folder, "results.json", error) ? g_steal_pointer(&folder)
                                                                         : NULL;
}

static bool report(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) folders = NULL;
    g_autofree char *out = NULL;
    gboolean png = FALSE;
    gboolean markdown = FALSE;
    const GOptionEntry entries[] = {
        TEXT_OPTION("out", &out, "DIR",
                    "Where to write (one run's own folder, or a new one under results/)"),
        FLAG_OPTION("png", &png, "Also draw each chart as PNG"),
        FLAG_OPTION("markdown", &markdown, "Print the tables as Markdown, and nothing else"),
        {0}};
    g_autoptr(Results) results = results_new();
    if (!parse_options(command, words, entries, 1, G_MAXUINT, &folders, error))
        return false;
    for (guint i = 0; i < g_strv_length(folders); i++)
        if (!folder_load(results, folders[i], error))
            return false;
    results_merge(results);

    g_autofree char *folder = NULL;
    if ((!markdown || out || png) && (!(folder = destination(results, folders, out, error)) ||
                                      !report_publish(results, folder, png, error)))
        return false;
    g_autofree char *tables = markdown ? report_markdown(results) : NULL;
    if (tables)
        fputs(tables, stdout);
    else
        report_print(results);
    if (!markdown)
        printf("Results are in %s: open report.html.\n", folder);
    return true;
}

const Command report_command = {"report", "DIR...",
                                "Redraw one run, or merge several, without measuring.",
                                "  churnbench report results/reference --png\n"
                                "  churnbench report results/reference --markdown > comment.md\n"
                                "  churnbench report shards/* --out merged\n",
                                report};
