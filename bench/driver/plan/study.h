/* A study: variants to compare on some workloads. It is written down, in a file or on the
 * command line, and then expanded by its sweeps. */
#pragma once

#include "plan/variant.h"
#include "plan/workload.h"

enum { MOST_VARIANTS = 256, MOST_WORKLOADS = 1000 };

typedef struct {
    char *name;
    char *title;
    char *chart; /* NULL to let its shape decide */
    Specs *variant_specs, *workload_specs;
    Words *programs; /* commands, as a shell would take them */
    Sweeps *sweeps;
    /* Filled by study_expand. */
    Variants *variants;
    Workloads *workloads;
} Study;

Study *study_new(const char *name);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)
DEFINE_LIST(Studies, studies, Study, study_free)

/* Takes one `key = value` line's worth: variant, workload, program, sweep, title or chart. Paths in
 * it are relative to `folder`, or to the working directory if that is NULL. */
bool study_add(Study *study, const char *key, const char *value, const char *folder,
               GError **error);
/* Adds each of `values`, which may be NULL. */
bool study_add_all(Study *study, const char *key, char **values, GError **error);

/* With no variant written it takes the default, or the version that its traces were recorded on;
 * and with no workload, every synthetic one. */
bool study_expand(Study *study, GError **error);

/* A study file, expanded. An error names the line. */
Study *study_read(const char *path, GError **error);
