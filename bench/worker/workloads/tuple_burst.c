/* `live` tuples are made, then all dropped: the case that decides the cap. An op is one
 * tuple's life, so it counts as two steps of either half. */
#include "workloads/workload.h"

static PER_THREAD int64_t len;
static PER_THREAD int64_t live;
static PER_THREAD int64_t position; /* making below `live`, dropping from there */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    live = settings->live;
    position = 0;
    return (WorkloadShape){.cycle_ops = live, .held = live};
}

static void make(Object **tuples, int64_t from, int64_t to, int64_t size)
{
    for (int64_t i = from; i < to; i++)
        tuples[i] = filled_tuple(size, i);
}

static void drop(Object **tuples, int64_t from, int64_t to)
{
    for (int64_t i = from; i < to; i++) {
        object_release(tuples[i]);
        tuples[i] = NULL;
    }
}

static void advance(int64_t ops)
{
    for (int64_t steps = 2 * ops; steps > 0;) {
        bool making = position < live;
        int64_t from = making ? position : position - live;
        int64_t count = smaller(steps, live - from);
        if (making)
            make(held, from, from + count, len);
        else
            drop(held, from, from + count);
        steps -= count;
        position = position + count == 2 * live ? 0 : position + count;
    }
}

const Workload tuple_burst = {set_up, NULL, advance};
