/* An entrant: a variant with its executables built, checked and ready to be measured. */
#ifndef ENTRANT_H
#define ENTRANT_H

#include "build/recipe.h"
#include "measure/process.h"

typedef struct {
    const Variant *variant;
    const char *workload_source; /* a user's workload linked into it, or NULL */
    Recipe *recipe;
    char *first_layout; /* for the passes that are not timed */
    char *inspector;
    Words *layouts;  /* its own, shared with no other in its line-up */
    char *allocator; /* as proven by the worker */
    char *failure;
} Entrant;

Entrant *entrant_new(const Variant *variant, const char *workload_source);
void entrant_free(Entrant *entrant);

/* A line-up is an array of a comparison's entrants, the baseline first. This is an array of those.
 */
GPtrArray *lineups_new(void);

/* How many layouts a measuring time calls for: an even number, as rounds come in pairs. */
int layouts_for(double seconds);

/* Builds and quickly checks every entrant of these line-ups, in parallel, and deals each
 * `layouts` layouts. One that fails gets its reason, and compiler errors go to stderr. */
void lineups_prepare(GPtrArray *lineups, int layouts, Limits limits, bool show_progress);

/* Runs the conformance suite in `inspector`. `library` is "" under a sanitizer. */
Process *run_check(const Variant *variant, const char *inspector, const char *library, bool full,
                   Limits limits);

#endif
