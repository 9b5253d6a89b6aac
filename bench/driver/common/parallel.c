#include "common/parallel.h"

#include <sched.h>
#include <unistd.h>

void run_on_threads(int most, GPtrArray *items, GFunc job, void *context)
{
    if (most < 2 || gettid() != getpid()) {
        g_ptr_array_foreach(items, job, context);
        return;
    }
    /* Threads inherit their processors, and the caller may have moved to just one since. */
    static cpu_set_t all;
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    CPU_OR(&all, &all, &own);
    sched_setaffinity(0, sizeof all, &all);
    GThreadPool *pool = g_thread_pool_new(job, context, MIN(most, CPU_COUNT(&all)), TRUE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    sched_setaffinity(0, sizeof own, &own);
}
