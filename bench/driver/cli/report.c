#include "cli/cli.h"

#include "analysis/gate.h"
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

static bool goes_by(const Row *row, const char *label)
{
    return g_str_equal(row->label, label) || g_str_equal(row->variant, label);
}

static bool check_label(const Results *results, const char *label, GError **error)
{
    g_autoptr(Words) labels = words_new();
    FOR_EACH (comparison, results->comparisons) {
        FOR_EACH (row, comparison->rows) {
            if (goes_by(row, label))
                return true;
            if (!words_contain(labels, row->label))
                WORDS_ADD(labels, row->label);
        }
    }
    g_autofree char *known = g_strjoinv("; ", words_vector(labels));
    return BAD_INPUT(error, "no variant is labelled '%s'; choose from %s", label, known);
}

/* All the rows of a comparison are paired, so any can come first. The gate was about the run's own
 * baseline, so it is concluded beforehand. */
static void change_baseline(Results *results, const char *label)
{
    bool passes = true;
    g_autofree char *gate = gate_conclusion(results, &passes);
    if (gate)
        words_add_printf(results->gaps, "%s That is against the run's own baseline.", gate);
    json_object_del(json_array_get(results->runs, 0), "gate");
    FOR_EACH (comparison, results->comparisons) {
        GPtrArray *rows = &comparison->rows->array;
        guint index = 0;
        while (index < rows->len && !goes_by(row_at(comparison, index), label))
            index++;
        if (index < rows->len)
            g_ptr_array_insert(rows, 0, g_ptr_array_steal_index(rows, index));
    }
}

static bool report(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) folders = NULL;
    g_autofree char *out = NULL;
    g_autofree char *baseline = NULL;
    gboolean tables = FALSE;
    gboolean png = FALSE;
    gboolean markdown = FALSE;
    const GOptionEntry entries[] = {
        TEXT_OPTION("out", &out, "DIR",
                    "Where to write (one run's own folder, or a new one under results/)"),
        TEXT_OPTION("baseline", &baseline, "LABEL",
                    "Compare with this variant, in each study that has it"),
        TABLES_OPTION(&tables),
        FLAG_OPTION("png", &png, "Also draw each chart as PNG"),
        FLAG_OPTION("markdown", &markdown,
                    "Print the answers and tables as Markdown, and nothing else"),
        {0}};
    g_autoptr(Results) results = results_new();
    if (!parse_options(command, words, entries, 1, G_MAXUINT, &folders, error))
        return false;
    for (guint i = 0; i < g_strv_length(folders); i++)
        if (!folder_load(results, folders[i], error))
            return false;
    results_merge(results);

    g_autofree char *folder = NULL;
    if ((baseline && !check_label(results, baseline, error)) ||
        ((!markdown || out || png) && !(folder = destination(results, folders, out, error))))
        return false;
    if (baseline)
        change_baseline(results, baseline);
    if (folder && !report_publish(results, folder, png, error))
        return false;
    g_autofree char *page = markdown ? report_markdown(results) : NULL;
    if (page)
        fputs(page, stdout);
    else
        report_print(results, tables);
    if (!markdown)
        printf("Results are in %s: open report.html.\n", folder);
    return true;
}

const Command report_command = {
    "report", "DIR...", "Redraw one run, or merge several, without measuring.",
    "  churnbench report results/reference --png\n"
    "  churnbench report results/reference --markdown > comment.md\n"
    "  churnbench report results/reference --baseline tuned --out against-tuned\n"
    "  churnbench report shards/* --out merged\n",
    report};
