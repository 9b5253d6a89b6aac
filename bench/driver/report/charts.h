/* Each chart is three files: NAME.tsv, NAME.gp, and the NAME.svg that `gnuplot NAME.gp` draws. */
#pragma once

#include "store/results.h"

typedef struct {
    const Comparison *comparison; /* for a study's own chart, its first */
    bool is_detail;               /* about one workload and not the whole study */
    char *title;
    char *folder; /* within charts/: a survey keeps each study's details apart */
    char *name;   /* of its files, less their endings */
    char *script;
    char *data;
    char *svg;
    GError *error;
} Chart;

void chart_free(Chart *chart);
DEFINE_LIST(Charts, charts, Chart, chart_free)

/* Draws into `folder`/charts. */
Charts *draw_charts(const Results *results, const char *folder, bool with_png, GError **error);
