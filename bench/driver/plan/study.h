/* A study: variants to compare on some workloads. It is written down, in a file or on the
 * command line, and then expanded by its sweeps. */
#ifndef STUDY_H
#define STUDY_H

#include "plan/task.h"
#include "plan/variant.h"

enum { MOST_VARIANTS = 256, MOST_WORKLOADS = 1000 };

typedef struct {
    char *name;
    char *title;
    char *chart; /* NULL to let its shape decide */
    GPtrArray *variant_phrases;
    GPtrArray *workload_phrases;
    GPtrArray *sweeps;
    /* Filled by study_expand. */
    GPtrArray *variants;
    GPtrArray *tasks;
} Study;

Study *study_new(const char *name);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/* Takes one `key = value` line's worth: variant, workload, sweep, title or chart. Paths in
 * it are relative to `folder`, or to the working directory if that is NULL. */
bool study_add(Study *study, const char *key, const char *value, const char *folder,
               GError **error);
/* Adds each of `values`, which may be NULL. */
bool study_add_all(Study *study, const char *key, char **values, GError **error);

Study *study_read(const char *path, GError **error);

/* With no variant written it takes the default, and with no workload every synthetic one. */
bool study_expand(Study *study, GError **error);

/* A short, unique label for each of `phrases`, which are variants. */
Words *labels_for(GPtrArray *phrases);

#endif
