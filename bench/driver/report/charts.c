/* Runs gnuplot. Each chart is three files: NAME.tsv, NAME.gp, and the NAME.svg that
 * `gnuplot NAME.gp` draws from them. */
#include "common/files.h"
#include "report/chart_data.h"
#include "report/report.h"

#include <glib/gstdio.h>

enum { LONGEST_SLUG = 40 };

typedef struct {
    const char *folder;
    bool with_png;
} Drawing;

static void chart_free(void *data)
{
    Chart *chart = data;
    g_free(chart->title);
    g_free(chart->name);
    g_free(chart->script);
    g_free(chart->data);
    g_free(chart->svg);
    g_clear_error(&chart->error);
    g_free(chart);
}

/* File names hold only letters, digits and hyphens, whatever users called things. */
static char *slug(const char *text)
{
    g_autofree char *cut =
        g_ascii_strdown(basename(text), (gssize)MIN(strlen(basename(text)), LONGEST_SLUG));
    return g_strdup(g_strcanon(cut, G_CSET_a_2_z G_CSET_DIGITS, '-'));
}

static bool add_chart(GPtrArray *charts, const Sketch *sketch, Chart chart, GError **error)
{
    g_autofree char *name = chart.name;
    if (!sketch->data->len)
        return true;
    g_autofree char *relative = g_strdup_printf("scripts/charts/%s.gp", sketch->template);
    g_autofree char *style = files_read_source("scripts/charts/style.gp", error);
    g_autofree char *template = style ? files_read_source(relative, error) : NULL;
    if (!template)
        return false;
    chart.title = g_strdup(sketch->title);
    chart.script =
        g_strdup_printf("name = '%s'\n%s\n%s\n%s", name, sketch->settings->str, style, template);
    chart.data = g_strdup(sketch->data->str);
    chart.name = g_steal_pointer(&name);
    g_ptr_array_add(charts, g_memdup2(&chart, sizeof chart));
    return true;
}

static bool add_study_charts(GPtrArray *charts, StudyView study, guint number, GError **error)
{
    const char *name = study.comparisons[0]->study;
    g_autofree char *study_slug = slug(name + strspn(name, G_CSET_DIGITS "-"));
    g_auto(Sketch) overview = sketch_study(study);
    bool added = add_chart(
        charts, &overview,
        (Chart){study.comparisons[0], .name = g_strdup_printf("%u-%s", number, study_slug)}, error);
    for (guint i = 0; i < study.count; i++) {
        g_autofree char *workload_slug = slug(study.comparisons[i]->workload);
        for (const DetailChart *detail = detail_charts; added && detail->name; detail++) {
            g_auto(Sketch) sketch = detail->sketch(study, i);
            char *stem = g_strdup_printf("%u-%s.%u-%s.%s", number, study_slug, i + 1, workload_slug,
                                         detail->name);
            added = add_chart(charts, &sketch, (Chart){study.comparisons[i], true, .name = stem},
                              error);
        }
    }
    return added;
}

static bool write_beside(const Chart *chart, const char *folder, const char *ending,
                         const char *text, GError **error)
{
    g_autofree char *name = g_strconcat(chart->name, ending, NULL);
    return files_write(folder, name, text, error);
}

/* gnuplot does not notice a full disk, so it draws to a pipe and we write the file. */
static char *run_gnuplot(const Chart *chart, const char *folder, const char *options,
                         GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "env", "LC_ALL=C.UTF-8", "gnuplot", "--default-settings", "-e", options);
    words_add_printf(command, "%s.gp", chart->name);
    return command_output(command, folder, error);
}

static void draw(void *item, void *context)
{
    Chart *chart = item;
    const Drawing *drawing = context;
    GError **error = &chart->error;
    if (write_beside(chart, drawing->folder, ".tsv", chart->data, error) &&
        write_beside(chart, drawing->folder, ".gp", chart->script, error) &&
        (chart->svg = run_gnuplot(chart, drawing->folder, "to_stdout = 1", error)) &&
        write_beside(chart, drawing->folder, ".svg", chart->svg, error) && drawing->with_png)
        g_free(run_gnuplot(chart, drawing->folder, "png = 1", error));
}

GPtrArray *report_charts(const Results *results, const char *folder, bool with_png, GError **error)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new_with_free_func(chart_free);
    g_autoptr(GArray) studies = results_studies(results);
    for (guint i = 0; i < studies->len; i++)
        if (!add_study_charts(charts, g_array_index(studies, StudyView, i), i + 1, error))
            return NULL;
    g_autofree char *charts_folder = g_build_filename(folder, "charts", NULL);
    g_mkdir(charts_folder, 0777);
    run_in_parallel(charts, draw, &(Drawing){charts_folder, with_png});
    for (guint i = 0; i < charts->len; i++) {
        Chart *chart = charts->pdata[i];
        if (chart->error) {
            g_propagate_prefixed_error(
                error, g_steal_pointer(&chart->error),
                "cannot draw %s (`churnbench report` tries again): ", chart->name);
            return NULL;
        }
    }
    return g_steal_pointer(&charts);
}
