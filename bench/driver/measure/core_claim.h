/* The processor cores that timing happens on. The driver moves there too, and its workers
 * inherit that, so a turn passes from one to the next without waking another core. As the driver
 * runs between any two turns, isolating its branch predictor keeps one side from training the
 * other's, which was worth a tenth to whichever started second. */
#pragma once

#include "core.h"

#include <glib.h>
#include <sched.h>

typedef struct {
    int core; /* the first */
    int count;
    int tokens[CORE_MOST_THREADS];
    cpu_set_t allowed;
    GPtrArray *wakers; /* of GThread */
} CoreClaim;

/* Takes a core for each thread, or all that are allowed, once no other churnbench holds them. */
CoreClaim core_claim(int threads);
void core_release(CoreClaim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoreClaim, core_release)

/* Of those that this process may use. Hardware threads that share one count once. */
int physical_core_count(void);

/* Stays on the present core without claiming it, for work that is not timed. */
void stay_on_this_core(void);
