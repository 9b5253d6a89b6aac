#include "report/report.h"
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
            g_string_append(page, column_holds_words(column) ? "|---" : "|--:");
        g_string_append(page, row == 0 ? "|\n" : "");
    }
}

char *report_markdown(const Results *results)
{
    GString *page = g_string_new(NULL);
    g_autoptr(GArray) studies = results_studies(results);
    for (guint i = 0; i < studies->len; i++) {
        StudyView study = g_array_index(studies, StudyView, i);
        g_string_append(page, i ? "\n### " : "### ");
        append_escaped(page, study.comparisons[0]->title);
        g_string_append(page, "\n\n");
        g_autoptr(Table) table = table_new(study, false);
        append_table(page, table);
        g_autoptr(Words) answers = study_answers(study);
        for (guint line = 0; line < answers->len; line++) {
            g_string_append(page, line ? "- " : "\n- ");
            append_escaped(page, answers->pdata[line]);
            g_string_append_c(page, '\n');
        }
    }
    return g_string_free(page, FALSE);
}
