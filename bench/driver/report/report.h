/* Results in the forms that people and programs read. Returned text is the caller's. */
#ifndef REPORT_H
#define REPORT_H

#include "analysis/results.h"
#include "common/command.h"

char *report_csv(const Results *results);
char *report_markdown(const Results *results);
/* To stdout: each study's table and answers. */
void report_print(const Results *results);

typedef struct {
    const Comparison *subject; /* for a study's own chart, its first comparison */
    bool is_detail;            /* about one workload and not the whole study */
    char *title;
    char *name; /* of its files, less their endings */
    char *script;
    char *data;
    char *svg;
    GError *error;
} Chart;

/* Draws into `folder`/charts, and returns an array of Chart. */
GPtrArray *report_charts(const Results *results, const char *folder, bool with_png, GError **error);
char *report_html(const Results *results, GPtrArray *charts, GError **error);

/* A trace's profile, in a few lines. */
Words *profile_lines(const json_t *profile);

/* What a study found, in plain sentences. */
Words *study_answers(StudyView study);
/* Which rows were too noisy to call, and what --time would settle them. NULL if none. */
char *noise_advice(const Results *results);

#endif
