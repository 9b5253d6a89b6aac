/* `live` pairs of lists. An op replaces the oldest pair, then appends to a list inside a
 * random other one and pops its first item: a tuple is fixed, but what it holds is not. */
#include "workloads/workload.h"

enum { LEFT_ITEMS = 2, RIGHT_ITEMS = 4 };

static PER_THREAD uint32_t *script; /* a pair's place times 2, plus which of its lists */
static PER_THREAD int64_t steps;
static PER_THREAD int64_t live;
static PER_THREAD int64_t position;
static PER_THREAD int64_t oldest;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    steps = (SCRIPT_STEPS / 2 / live + 1) * live;
    position = oldest = 0;
    script = scratch(steps, sizeof *script);
    for (int64_t i = 0; i < steps; i++)
        script[i] = draw(2 * live);
    return (WorkloadShape){.cycle_ops = steps, .held = live};
}

static inline void put_list(Object *pair, int64_t side, int64_t len, int64_t first_item)
{
    Object *list = appended_list(len, first_item);
    tuple_set(pair, side, list);
    object_release(list);
}

static inline Object *new_pair(int64_t first_item)
{
    Object *pair = made(tuple_new(2));
    put_list(pair, 0, LEFT_ITEMS, first_item);
    put_list(pair, 1, RIGHT_ITEMS, first_item + LEFT_ITEMS);
    return pair;
}

static void populate(void)
{
    for (int64_t i = 0; i < live; i++)
        held[i] = new_pair(i);
}

static void advance(int64_t ops)
{
    for (; ops > 0; ops--) {
        object_release(held[oldest]);
        held[oldest] = new_pair(position);
        Object *list = made(tuple_get(held[script[position] / 2], script[position] % 2));
        must(list_append(list, item(position)));
        object_release(made(list_pop(list, 0)));
        position = next_in_ring(position, steps);
        oldest = next_in_ring(oldest, live);
    }
}

const Workload nested = {set_up, populate, advance};
