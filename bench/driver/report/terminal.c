#include "common/text.h"
#include "report/report.h"
#include "report/table.h"

#include <stdio.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

static const char *styled(const char *escape)
{
    const char *no_color = g_getenv("NO_COLOR");
    bool wanted = isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
                  g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return wanted ? escape : "";
}

/* Blue and yellow, which red-green colour blindness leaves apart. */
static const char *verdict_style(const char *verdict)
{
    static const char *const styles[] = {[VERDICT_FASTER] = "\033[1;34m",
                                         [VERDICT_SLOWER] = "\033[1;33m",
                                         [VERDICT_FAILED] = "\033[1;7m"};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++)
        if (styles[i] && g_str_equal(verdict, verdict_names[i]))
            return styled(styles[i]);
    return "";
}

static void print_table(const Table *table)
{
    g_autofree int *widths = g_new0(int, table->columns);
    for (guint row = 0; row < table->rows; row++)
        for (guint column = 0; column < table->columns; column++)
            widths[column] = MAX(widths[column], text_width(table_cell(table, row, column)->text));

    for (guint row = 0; row < table->rows; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint column = 0; column < table->columns; column++) {
            const char *text = table_cell(table, row, column)->text;
            const char *style = column == COLUMN_VERDICT ? verdict_style(text) : "";
            int padding = widths[column] - text_width(text);
            int before = column_holds_words(column) ? 0 : padding;
            g_string_append_printf(line, "%*s%s%s%s%*s  ", before, "", style, text,
                                   *style ? PLAIN : "", padding - before, "");
        }
        puts(g_strchomp(line->str));
    }
}

void report_print(const Results *results)
{
    FOR_EACH_STUDY (study, results) {
        printf("%s%s%s\n\n", styled(BOLD), study.comparisons[0]->title, styled(PLAIN));
        g_autoptr(Table) table = table_new(study, false);
        print_table(table);
        g_autoptr(Words) answers = study_answers(study);
        for (guint line = 0; line < answers->len; line++)
            printf("%s%s\n", line ? "" : "\n", word_at(answers, line));
        putchar('\n');
    }
    g_autoptr(Words) remarks = results_remarks(results);
    for (guint i = 0; i < remarks->len; i++)
        printf("%s\n\n", word_at(remarks, i));
}
