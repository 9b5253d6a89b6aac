/* What a study is about, read from its rows' settings. Returned text is the caller's. */
#pragma once

#include "analysis/rows.h"

/* Whether there are several studies, with more rows than anyone reads through. */
bool is_survey(const Results *results);

/* A workload's text without the folders of its paths, unless another in the study needs them. */
char *workload_label(StudyView study, guint index);

/* The value that a row's variant has for a key, given or not; or NULL. */
const char *setting_of(const Row *row, const char *key);
/* Those in which two rows' variants differ, with "base" for their bases. */
Words *keys_that_differ(const Row *row, const Row *other);
/* Whether one of those is a key that sets a list's capacity. */
bool differ_in_capacity(const Row *row, const Row *other);
/* False for a control, and for a core that stores nothing. */
bool is_a_choice(const Row *row);

/* If the variants differ in one key alone, whose values lie on a line: that key, with the variants'
 * indices along the line in `order`. Numbers rise, and revisions stay as given. Otherwise NULL, and
 * `order` is the order given. */
char *swept_key(StudyView study, size_t *order);

/* The mean over the workloads that have lists; NAN if none has. */
double study_spare_share(StudyView study, guint variant);
