/* A stack that swings between `len` and a third of that: past the point where CPython shrinks
 * a list, though not past a quarter. An op is one push or pop. */
#include "workloads/workload.h"

static PER_THREAD int64_t bottom;
static PER_THREAD int64_t swing;
static PER_THREAD int64_t position; /* pushing below `swing`, popping from there */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    bottom = settings->len / 3;
    swing = settings->len - bottom;
    position = 0;
    return (WorkloadShape){.cycle_ops = 2 * swing, .held = 1};
}

static void populate(void)
{
    held[0] = appended_list(bottom, 0);
}

static void pop_items(Object *list, int64_t size, int64_t count)
{
#pragma GCC unroll 2
    for (int64_t last = size - 1; last >= size - count; last--)
        object_release(made(list_pop(list, last)));
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        bool pushing = position < swing;
        int64_t count = smaller(ops, (pushing ? swing : 2 * swing) - position);
        if (pushing)
            append_items(held[0], count, position);
        else
            pop_items(held[0], bottom + 2 * swing - position, count);
        ops -= count;
        position = position + count == 2 * swing ? 0 : position + count;
    }
}

const Workload list_stack = {set_up, populate, advance};
