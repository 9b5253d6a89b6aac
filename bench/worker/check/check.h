/* The conformance suite. It runs inside a worker, and stops at the first thing that is wrong. */
#ifndef CHECK_H
#define CHECK_H

#include "core.h"

/* Names the operation about to be tried, for the message should it fail, crash or hang. */
__attribute__((format(printf, 1, 2))) void check_step(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void check_fail(const char *format, ...);

void expect_status(CoreStatus actual, CoreStatus expected);
void expect_number(const char *what, int64_t actual, int64_t expected);

/* The first `steps` of a seeded series of random operations, each compared with a model made
 * of plain arrays. Releases everything afterwards, and leaves the last step's name in place. */
void run_episode(uint64_t seed, int steps, bool fail_allocations);

/* What random operations on a few short containers cannot reach. */
void check_small_cases(void);
void check_large_cases(void);

/* The heap as the core uses it: the linker routes its allocation calls through heap_watch.c. */
int64_t heap_live_blocks(void);
/* Makes the `nth` allocation from now fail, counting from 1. */
void heap_fail_allocation(int nth);
/* Cancels that, and returns whether it had happened. */
bool heap_allocation_failed(void);

#endif
