/* The search behind `tune`: one key at a time, each value raced against the best so far. */
#ifndef SEARCH_H
#define SEARCH_H

#include "measure/session.h"

typedef struct {
    const Session *session;
    const Variant *start;
    GPtrArray *tasks;
    GPtrArray *space;  /* of Phrase: a key and the values to try, as from phrase_parse_sweep */
    double max_memory; /* a ratio to the start's peak, on every workload */
    double deadline;   /* by seconds_now */
} SearchRequest;

/* The keys and values that are tried unless the user names others. */
GPtrArray *search_default_space(void);

/* An array of Phrase: the best that was found, which may be the start, and then up to `others`
 * different ones that no other beat on both time and memory. */
GPtrArray *search_settings(const SearchRequest *request, guint others, GError **error);

/* Builds `variants` and measures them on every task. An array of Comparison. */
GPtrArray *measure_variants(const Session *session, GPtrArray *variants, GPtrArray *tasks,
                            double seconds, Passes passes);

#endif
