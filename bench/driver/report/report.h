/* Results in the forms that people and programs read. Returned text is the caller's. */
#pragma once

#include "analysis/rows.h"
#include "common/command.h"

char *report_csv(const Results *results);
char *report_markdown(const Results *results);
/* To stdout: each study's table and answers. */
void report_print(const Results *results);

/* Writes what derives from results.json: summary.csv, the charts and report.html. */
bool report_publish(const Results *results, const char *folder, bool with_png, GError **error);

/* A trace's profile, in a few lines. */
Words *profile_lines(const json_t *profile);

/* What a study found, in plain sentences. */
Words *study_answers(StudyView study);
/* What holds for the whole run: what is missing, what was too noisy to call, and the gate. */
Words *results_remarks(const Results *results);
