/* Which runs belong together. */
#pragma once

#include "store/results.h"

enum { MOST_SHARDS = 1000 };

/* Whether two runs were asked for the same share of the same plan. */
bool runs_do_the_same(const json_t *run, const json_t *other);
/* A variant or workload that both have, but with other fingerprints; or NULL. */
const char *runs_differ_in(const json_t *run, const json_t *other);

/* Puts the comparisons in order and fills in the gaps. Shards of one plan share their studies. A
 * run that repeats a share, or that measured other code, has its own: "caps #2". */
void results_merge(Results *results);
