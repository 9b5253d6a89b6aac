/* What `tune` ends by saying. */
#pragma once

#include "analysis/rows.h"
#include "plan/variant.h"

/* The rows of the final. The start runs twice, to stand second if nothing proves better. */
enum { START, CHALLENGER, START_AGAIN };

void advise_keeping(const Variant *start);

/* The challenger as a variant to paste, with its gain and cost, and how to put it to use. A patch
 * for CPython is also written to `folder`. */
bool advise_change(StudyView final, const Variant *start, const Variant *best, const char *folder,
                   GError **error);
