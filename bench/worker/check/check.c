/* The conformance suite, which runs inside a worker. */
#include "check/cases.h"
#include "check/episode.h"
#include "check/expect.h"
#include "check/heap_watch.h"
#include "check/threads.h"
#include "worker/worker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EPISODE_STEPS = 120, QUICK_EPISODES = 5, FULL_EPISODES = 80, FULL_WAVES = 8 };

/* A core may keep blocks for later, but a leak takes more every time. */
static bool episode_leaks(uint64_t seed, int steps, bool fail_allocations)
{
    int64_t blocks = INT64_MIN;
    for (int run = 0; run < 4; run++) {
        run_episode(seed, steps, fail_allocations);
        core_clear_free_lists();
        if (heap_traffic().live_blocks <= blocks)
            return false;
        blocks = heap_traffic().live_blocks;
    }
    return true;
}

static void check_episode(uint64_t seed, bool fail_allocations)
{
    if (!episode_leaks(seed, EPISODE_STEPS, fail_allocations))
        return;
    for (int steps = 1; steps <= EPISODE_STEPS; steps++)
        if (episode_leaks(seed, steps, fail_allocations))
            check_fail("leaks: with this step, a block outlives the release of every object");
}

void check_core(char **arguments)
{
    Reply reply = worker_start(arguments[0]);
    bool full = strcmp(arguments[1], "full") == 0;
    bool may_fail_allocations = !(&core_aborts_without_memory && core_aborts_without_memory);
    expect_no_sudden_end();
    worker_send(&reply, sizeof reply);
    worker_receive();

    if (CORE_THREADS && !core_enter_thread)
        check_fail("it serves one thread, as it does not define core_enter_thread: see core.h");
    if (CORE_THREADS)
        check_threads(full ? FULL_WAVES : 1);
    full &= !CORE_THREADS; /* the build for one thread has had the rest in full */
    for (uint64_t seed = 1; seed <= (full ? FULL_EPISODES : QUICK_EPISODES); seed++)
        check_episode(seed, may_fail_allocations && seed % 2 == 0);
    check_small_cases();
    if (full)
        check_large_cases();
    reply_add(&reply, "failed_allocations=%" PRId64, heap_traffic().refusals);
    reply_add(&reply, "serves_threads=%d", core_enter_thread != NULL);
    worker_send(&reply, sizeof reply);
    _exit(EXIT_SUCCESS);
}
