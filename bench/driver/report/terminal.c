#include "common/text.h"
#include "report/report.h"
#include "report/sentences.h"
#include "report/shape.h"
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
            int before = column_holds_words(table, column) ? 0 : padding;
            g_string_append_printf(line, "%*s%s%s%s%*s  ", before, "", style, text,
                                   *style ? PLAIN : "", padding - before, "");
        }
        puts(g_strchomp(line->str));
    }
}

/* Takes `lines` over. They make a paragraph, if there are any. */
static void print_lines(Words *lines)
{
    for (guint i = 0; i < lines->len; i++)
        printf("%s\n%s", word_at(lines, i), i + 1 < lines->len ? "" : "\n");
    g_ptr_array_unref(lines);
}

static void print_title(StudyView study)
{
    printf("%s%s%s\n", styled(BOLD), study.comparisons[0]->title, styled(PLAIN));
}

static void print_figures(StudyView study)
{
    print_title(study);
    putchar('\n');
    g_autoptr(Table) table = table_new(study, false);
    print_table(table);
    putchar('\n');
    for (guint i = 0; i < study.count; i++) {
        Words *lines = free_list_lines(study.comparisons[i]->profile);
        g_autofree char *workload = workload_label(study, i);
        if (lines->len)
            printf("%s\n", workload);
        print_lines(lines);
    }
    print_lines(study_details(study));
}

void report_print_answer(StudyView study)
{
    g_auto(Answer) answer = study_answer(study);
    Words *lines = study_cautions(study);
    g_ptr_array_insert(lines, 0,
                       g_strchomp(g_strjoin(" ", answer.finding->str, answer.grounds->str, NULL)));
    print_lines(lines);
}

void report_print(const Results *results, bool all_tables)
{
    bool with_tables = all_tables || !is_survey(results);
    FOR_EACH_STUDY (study, results)
        if (with_tables)
            print_figures(study);
    FOR_EACH_STUDY (study, results) {
        if (study.count < results->comparisons->len)
            print_title(study);
        report_print_answer(study);
    }
    Words *remarks = results_remarks(results);
    if (!with_tables)
        WORDS_ADD(remarks, "--tables prints every row, as does `churnbench report DIR --tables`.");
    print_lines(remarks);
}
