/* `list-append`: one list grows from empty to `len` and is dropped. An op is one append. */
#include "workloads/workload.h"

static PER_THREAD int64_t len;
static PER_THREAD int64_t size;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    size = 0;
    return (WorkloadShape){.cycle_ops = len, .held = 1};
}

static void populate(void)
{
    held[0] = made(list_new(0));
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        if (size == len) {
            object_release(held[0]);
            populate();
            size = 0;
        }
        int64_t count = smaller(ops, len - size);
        append_items(held[0], count, size);
        size += count;
        ops -= count;
    }
}

const Workload list_growth = {set_up, populate, advance};
