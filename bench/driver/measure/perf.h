/* Where workers spend their time, as Linux's `perf` sees it. */
#pragma once

#include "measure/worker_subject.h"

/* False, with what to do about it, if perf is missing or may not watch our processes. */
bool perf_check(GError **error);

/* These run the workload for about `seconds`, warm, and over several layouts. `ns_per_op` sets the
 * pace. */

/* "function\tlibrary" -> its share of the processor time. */
json_t *perf_sample(const WorkerSubject *worker, uint64_t seed, double ns_per_op, double seconds,
                    GError **error);
/* Event -> its count for one op. Those that the machine cannot count are left out. */
json_t *perf_count(const WorkerSubject *worker, uint64_t seed, double ns_per_op, double seconds,
                   GError **error);
