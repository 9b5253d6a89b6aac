#include "report/report.h"
#include "report/sentences.h"
#include "report/table.h"

static void append_escaped(GString *page, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&$~#@", *text))
            g_string_append_c(page, '\\');
        g_string_append_c(page, *text);
    }
}

static void append_table(GString *page, const Table *table)
{
    for (guint row = 0; row < table->rows; row++) {
        for (guint column = 0; column < table->columns; column++) {
            g_string_append(page, column ? " | " : "| ");
            append_escaped(page, table_cell(table, row, column)->text);
        }
        g_string_append(page, " |\n");
        for (guint column = 0; row == 0 && column < table->columns; column++)
            g_string_append(page, column_holds_words(table, column) ? "|---" : "|--:");
        g_string_append(page, row == 0 ? "|\n" : "");
    }
}

/* Takes `lines` over. */
static void append_list(GString *page, Words *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        g_string_append(page, i ? "- " : "\n- ");
        append_escaped(page, word_at(lines, i));
        g_string_append_c(page, '\n');
    }
    g_ptr_array_unref(lines);
}

char *report_markdown(const Results *results)
{
    GString *page = g_string_new(NULL);
    FOR_EACH_STUDY (study, results) {
        g_string_append(page, page->len ? "\n### " : "### ");
        append_escaped(page, study.comparisons[0]->title);
        g_auto(Answer) answer = study_answer(study);
        append_escaped(g_string_append(page, "\n\n**"), answer.finding->str);
        append_escaped(g_string_append(page, "** "), answer.grounds->str);
        append_list(g_string_append_c(page, '\n'), study_cautions(study));
        g_string_append_c(page, '\n');
        g_autoptr(Table) table = table_new(study, false);
        append_table(page, table);
        append_list(page, study_details(study));
    }
    Words *remarks = results_remarks(results);
    append_list(g_string_append(page, remarks->len ? "\n---\n" : ""), remarks);
    return g_string_free(page, FALSE);
}
