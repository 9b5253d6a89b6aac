/* The threads that each run a copy of the workload. The first is the process's own, and gives the
 * orders. Without CORE_THREADS it is the only one, and an order is a plain call. */
#ifndef CREW_H
#define CREW_H

#include "core.h"

#include <time.h>

/* Deals them out over the cores that the process may use. Returns NULL, or why it cannot. */
const char *crew_start(int size);
int crew_size(void);
/* Whether there are more threads than cores. */
bool crew_is_crowded(void);

/* Runs `job` on all at once, and returns when all have finished. The others then spin, so that
 * they begin the next order together, until `crew_rest` lets them sleep. */
void crew_run(void (*job)(void *context), void *context);
void crew_rest(void);

/* This thread's part of `ops`. All must ask of the same ops: then their totals stay within one. */
int64_t crew_share(int64_t ops);

/* The clock of one thread's processor time. */
clockid_t crew_clock(int thread);

/* These two are for workloads as well. */

/* From 0. */
int thread_number(void);
/* The body of a loop that waits for another thread. */
void thread_wait(void);

#endif
