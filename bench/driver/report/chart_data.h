/* What each kind of chart plots. A template in scripts/charts/ says how.
 *
 * Users' text reaches gnuplot only as tab-separated data or within single quotes, where it
 * runs nothing, and with look-alikes for the few characters that it would still act on. */
#pragma once

#include "analysis/rows.h"

typedef struct {
    const char *template;
    char *title;
    GString *settings; /* gnuplot assignments that the template reads */
    GString *data;
} Sketch;

/* The chart that answers a study's question. A sketch with no data is not drawn. */
Sketch sketch_study(StudyView study);
/* Time against spare slots, if its variants differ in how they set capacities. */
Sketch sketch_spare(StudyView study);

/* The charts about one of its workloads; the table ends with a NULL name. */
typedef struct {
    const char *name;
    Sketch (*sketch)(StudyView study, guint index);
    const char *memory; /* a survey draws it only where variants differ most in this; may be NULL */
} DetailChart;
extern const DetailChart detail_charts[];

void sketch_clear(Sketch *sketch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sketch, sketch_clear)

/* For the sketching functions. */
Sketch sketch_new(const char *template, const char *title, const char *subtitle);
void sketch_set_number(Sketch *sketch, const char *name, double value);
void sketch_set_text(Sketch *sketch, const char *name, const char *text);
/* `number` tells apart long labels that would be cut to the same text. The result is the caller's.
 */
char *chart_label(const char *text, guint number);
