/* report.html. The markup is in scripts/report.html, as named fragments with {{slots}}. */
#include "common/files.h"
#include "report/charts.h"
#include "report/report.h"
#include "report/sentences.h"
#include "report/shape.h"
#include "report/table.h"

#include <math.h>

typedef struct {
    GHashTable *fragments;
    const Results *results;
    const Charts *charts;
    guint next_chart; /* they come in the order of the page */
} Page;

static GHashTable *split_fragments(const char *template)
{
    GHashTable *fragments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) parts =
        g_regex_split_simple("^<!-- (\\w+) -->\n", template, G_REGEX_MULTILINE, 0);
    for (char **part = parts + 1; part[0] && part[1]; part += 2)
        g_hash_table_insert(fragments, g_strdup(part[0]), g_strdup(part[1]));
    return fragments;
}

/* Appends a fragment with its slots filled from name and value pairs. Values are escaped,
 * but for slots whose names end in _html. */
static void fill(const Page *page, GString *out, const char *fragment, const char *const *pairs)
{
    const char *rest = g_hash_table_lookup(page->fragments, fragment);
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        g_string_append_len(out, rest, slot - rest);
        g_autofree char *name = g_strndup(slot + 2, strcspn(slot + 2, "}"));
        for (const char *const *pair = pairs; *pair; pair += 2) {
            if (g_str_equal(pair[0], name)) {
                g_autofree char *escaped =
                    g_str_has_suffix(name, "_html") ? NULL : g_markup_escape_text(pair[1], -1);
                g_string_append(out, escaped ? escaped : pair[1]);
            }
        }
    }
    g_string_append(out, rest);
}

#define FILL(page, out, fragment, ...)                                                             \
    fill(page, out, fragment, (const char *const[]){__VA_ARGS__, NULL})

/* Takes `lines` over. */
static GString *list_items(const Page *page, Words *lines)
{
    GString *items = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        FILL(page, items, "item", "text", word_at(lines, i));
    g_ptr_array_unref(lines);
    return items;
}

static void add_table(const Page *page, GString *out, StudyView study)
{
    g_autoptr(Table) table = table_new(study, true);
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    for (guint row = 0; row < table->rows; row++) {
        g_autoptr(GString) cells = g_string_new(NULL);
        for (guint column = 0; column < table->columns; column++) {
            const Cell *cell = table_cell(table, row, column);
            g_autofree char *value =
                isnan(cell->value) ? g_strdup("") : g_strdup_printf("%g", cell->value);
            const char *kind = column_holds_words(table, column) ? "words" : "number";
            FILL(page, cells, row ? kind : "heading", "text", cell->text, "value", value, "kind",
                 kind, "verdict", column == COLUMN_VERDICT ? cell->text : "");
        }
        FILL(page, row ? body : head, "row", "cells_html", cells->str);
    }
    FILL(page, out, "table", "head_html", head->str, "body_html", body->str);
}

/* Over half of what gnuplot writes draws nothing: empty groups, indentation, and attributes at
 * their defaults. */
static char *svg_as_address(const char *svg)
{
    g_autoptr(GRegex) idle = g_regex_new(
        "<g [^<>]*>\\s*</g>|(?<=>)\\s*[\n\t]\\s*| (color=\"black|stroke-width=\"1.00|"
        "stroke-linecap=\"butt|stroke-linejoin=\"miter|text-anchor=\"start|class=\"gridline)\"",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *lean = g_regex_replace_literal(idle, svg, -1, 0, "", 0, NULL);
    return g_base64_encode((const guchar *)lean, strlen(lean));
}

static void add_charts(Page *page, GString *out, const Comparison *comparison, bool details)
{
    for (; page->next_chart < page->charts->len; page->next_chart++) {
        const Chart *chart = page->charts->at[page->next_chart];
        if (chart->comparison != comparison || chart->is_detail != details)
            return;
        g_autofree char *encoded = svg_as_address(chart->svg);
        FILL(page, out, "chart", "title", chart->title, "svg_html", encoded);
    }
}

static void add_details(Page *page, GString *out, StudyView study, guint index)
{
    const Comparison *comparison = study.comparisons[index];
    g_autoptr(GString) contents = g_string_new(NULL);
    if (comparison->profile) {
        g_autoptr(Words) lines = profile_lines(comparison->profile);
        g_autofree char *text = g_strjoinv("\n", words_vector(lines));
        FILL(page, contents, "profile", "text", text);
    }
    add_charts(page, contents, comparison, true);
    g_autofree char *workload = workload_label(study, index);
    const json_t *machine =
        json_object_get(results_find_run(page->results, comparison->run), "machine");
    if (contents->len)
        FILL(page, out, "details", "workload", workload, "host", run_text(machine, "host_name"),
             "contents_html", contents->str, "open", study.count == 1 ? "open" : "");
}

static void add_run(const Page *page, GString *out, const json_t *run)
{
    g_autoptr(GString) facts = g_string_new(NULL);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(run, "machine"), name, value) {
        g_autofree char *spaced = g_strdelimit(g_strdup(name), "_", ' ');
        if (json_is_string(value))
            FILL(page, facts, "fact", "name", spaced, "value", json_string_value(value));
    }
    FILL(page, out, "run", "date", run_text(run, "date"), "version", run_text(run, "version"),
         "command", run_text(run, "command"), "facts_html", facts->str);
}

static void add_study(Page *page, GString *answers, GString *sections, StudyView study,
                      const char *number)
{
    g_auto(Answer) answer = study_answer(study);
    g_autoptr(GString) cautions = list_items(page, study_cautions(study));
    g_autoptr(GString) said = g_string_new(NULL);
    FILL(page, said, "answer", "finding", answer.finding->str, "grounds", answer.grounds->str,
         "cautions_html", cautions->str);
    bool is_alone = study.count == page->results->comparisons->len;
    const char *title = study.comparisons[0]->title;
    if (!is_alone)
        FILL(page, answers, "question", "number", number, "title", title, "answer_html", said->str);

    g_autoptr(GString) charts = g_string_new(NULL);
    add_charts(page, charts, study.comparisons[0], false);
    g_autoptr(GString) details = list_items(page, study_details(study));
    g_autoptr(GString) figures = g_string_new(NULL);
    add_table(page, figures, study);
    for (guint workload = 0; workload < study.count; workload++)
        add_details(page, figures, study, workload);
    FILL(page, sections, "study", "number", number, "title", title, "answer_html", said->str,
         "charts_html", charts->str, "details_html", details->str, "figures_html", figures->str,
         "open", is_alone ? "open" : "");
}

static char *report_html(const Results *results, const Charts *charts, GError **error)
{
    g_autofree char *template = files_read_source("scripts/report.html", error);
    if (!template)
        return NULL;
    g_autoptr(GHashTable) fragments = split_fragments(template);
    Page page = {fragments, results, charts, 0};
    g_autoptr(GString) answers = g_string_new(NULL);
    g_autoptr(GString) sections = g_string_new(NULL);
    guint studies = 0;
    FOR_EACH_STUDY (study, results) {
        g_autofree char *number = g_strdup_printf("%u", ++studies);
        add_study(&page, answers, sections, study, number);
    }

    g_autoptr(GString) remarks = list_items(&page, results_remarks(results));
    bool has_synthetic = false;
    FOR_EACH (comparison, results->comparisons)
        has_synthetic |= !comparison->profile && !comparison->is_program;
    g_autoptr(GString) synthetic = g_string_new(NULL);
    if (has_synthetic)
        fill(&page, synthetic, "synthetic", (const char *[]){NULL});
    g_autoptr(GString) runs = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(results->runs); i++)
        add_run(&page, runs, json_array_get(results->runs, i));
    GString *html = g_string_new(NULL);
    FILL(&page, html, "page", "answers_html", answers->str, "remarks_html", remarks->str,
         "synthetic_html", synthetic->str, "studies_html", sections->str, "runs_html", runs->str);
    return g_string_free(html, FALSE);
}

bool report_publish(const Results *results, const char *folder, bool with_png, GError **error)
{
    g_autofree char *csv = report_csv(results);
    if (!files_write(folder, "summary.csv", csv, error))
        return false;
    g_autoptr(Charts) charts = draw_charts(results, folder, with_png, error);
    g_autofree char *html = charts ? report_html(results, charts, error) : NULL;
    return html && files_write(folder, "report.html", html, error);
}
