/* Results in the forms that people and programs read. Returned text is the caller's. */
#pragma once

#include "analysis/rows.h"
#include "common/command.h"

char *report_csv(const Results *results);
char *report_markdown(const Results *results);
/* To stdout: each study's table, and then all the answers. A survey's tables must be asked for. */
void report_print(const Results *results, bool all_tables);
/* One study's answer, with what must be read beside it. */
void report_print_answer(StudyView study);

/* Writes what derives from results.json: summary.csv, the charts and report.html. */
bool report_publish(const Results *results, const char *folder, bool with_png, GError **error);

/* A trace's profile, in a few lines that end with its free_list_lines. */
Words *profile_lines(const json_t *profile);
/* A table, aligned with spaces, of what the free list of each tuple length did. */
Words *free_list_lines(const json_t *profile);
