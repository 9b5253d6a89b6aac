#include "report/charts.h"

#include "common/files.h"
#include "common/parallel.h"
#include "report/chart_data.h"
#include "report/differences.h"
#include "report/shape.h"

#include <math.h>

enum { LONGEST_SLUG = 40 };

typedef struct {
    const char *folder;
    bool with_png;
} Drawing;

void chart_free(Chart *chart)
{
    g_free(chart->title);
    g_free(chart->folder);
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

static bool add_chart(Charts *charts, const Sketch *sketch, Chart chart, GError **error)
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
    chart.folder = g_strdup(chart.folder);
    chart.script =
        g_strdup_printf("name = '%s'\n%s\n%s\n%s", name, sketch->settings->str, style, template);
    chart.data = g_strdup(sketch->data->str);
    chart.name = g_steal_pointer(&name);
    charts_add(charts, BOXED(chart));
    return true;
}

/* The workload on which variants differ most in a memory metric; or the count, if on none. */
static guint most_telling(StudyView study, const char *metric)
{
    guint found = study.count;
    double most = 0;
    for (guint i = 0; i < study.count; i++) {
        const Rows *rows = study.comparisons[i]->rows;
        FOR_EACH (row, rows) {
            double bytes = is_a_choice(row) ? fabs(memory_excess(row, rows->at[0], metric)) : 0;
            found = bytes > most ? i : found;
            most = fmax(most, bytes);
        }
    }
    return found;
}

static bool add_study_charts(Charts *charts, StudyView study, guint number, bool in_survey,
                             GError **error)
{
    const Comparison *first = study.comparisons[0];
    g_autofree char *study_slug = slug(first->study + strspn(first->study, G_CSET_DIGITS "-"));
    g_autofree char *stem = g_strdup_printf("%u-%s", number, study_slug);
    g_auto(Sketch) overview = sketch_study(study);
    g_auto(Sketch) spare = sketch_spare(study);
    bool added =
        add_chart(charts, &overview, (Chart){first, .name = g_strdup(stem)}, error) &&
        add_chart(charts, &spare, (Chart){first, .name = g_strconcat(stem, ".spare", NULL)}, error);
    for (guint i = 0; i < study.count; i++) {
        g_autofree char *workload_slug = slug(study.comparisons[i]->workload);
        for (const DetailChart *detail = detail_charts; added && detail->name; detail++) {
            if (in_survey && detail->memory && i != most_telling(study, detail->memory))
                continue;
            g_auto(Sketch) sketch = detail->sketch(study, i);
            Chart chart = {
                study.comparisons[i], true, .folder = in_survey ? stem : NULL,
                .name = g_strdup_printf("%s.%u-%s.%s", stem, i + 1, workload_slug, detail->name)};
            added = add_chart(charts, &sketch, chart, error);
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
    g_autofree char *folder = g_build_filename(drawing->folder, "charts", chart->folder, NULL);
    if (files_make_folder(folder, error) &&
        write_beside(chart, folder, ".tsv", chart->data, error) &&
        write_beside(chart, folder, ".gp", chart->script, error) &&
        (chart->svg = run_gnuplot(chart, folder, "to_stdout = 1", error)) &&
        write_beside(chart, folder, ".svg", chart->svg, error) && drawing->with_png)
        g_free(run_gnuplot(chart, folder, "png = 1", error));
}

Charts *draw_charts(const Results *results, const char *folder, bool with_png, GError **error)
{
    g_autoptr(Charts) charts = charts_new();
    guint number = 0;
    FOR_EACH_STUDY (study, results)
        if (!add_study_charts(charts, study, ++number, is_survey(results), error))
            return NULL;
    run_in_parallel(&charts->array, draw, &(Drawing){folder, with_png});
    FOR_EACH (chart, charts) {
        if (chart->error) {
            g_propagate_prefixed_error(
                error, g_steal_pointer(&chart->error),
                "cannot draw %s (`churnbench report` tries again): ", chart->name);
            return NULL;
        }
    }
    return g_steal_pointer(&charts);
}
