/* One tuple at a time: the best case for a free list. An op is one tuple's life. */
#include "workloads/workload.h"

static PER_THREAD int64_t len;
static PER_THREAD int64_t done;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    done = 0;
    return (WorkloadShape){.cycle_ops = ITEM_COUNT, .held = 1};
}

static void populate(void)
{
    held[0] = filled_tuple(len, 0);
}

static void advance(int64_t ops)
{
    Object *tuple = held[0];
    for (int64_t op = done, end = done + ops, size = len; op < end; op++) {
        object_release(tuple);
        tuple = filled_tuple(size, op);
    }
    held[0] = tuple;
    done += ops;
}

const Workload tuple_churn = {set_up, populate, advance};
