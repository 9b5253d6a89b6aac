/* Work spread over the processors. */
#pragma once

#include <glib.h>

/* Calls `job` on each item in order, on up to `most` threads and no more than there are processors,
 * and waits. Within such a job the other processors are taken, so it uses only its own. */
void run_on_threads(int most, GPtrArray *items, GFunc job, void *context);

static inline void run_in_parallel(GPtrArray *items, GFunc job, void *context)
{
    run_on_threads(G_MAXINT, items, job, context);
}
