/* The processor core that timing happens on. The driver moves there too, and its workers
 * inherit that, so a turn passes from one to the next without waking another core. As the driver
 * runs between any two turns, isolating its branch predictor keeps one side from training the
 * other's, which was worth a tenth to whichever started second. */
#pragma once

#include <glib.h>
#include <sched.h>

typedef struct {
    int core;
    int token;
    cpu_set_t allowed;
} CoreClaim;

/* Takes an allowed core that no other churnbench holds. If there is none, says so and waits. */
CoreClaim core_claim(void);
void core_release(CoreClaim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoreClaim, core_release)

/* Stays on the present core without claiming it, for work that is not timed. */
void stay_on_this_core(void);
