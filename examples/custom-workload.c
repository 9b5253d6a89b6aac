/* A workload of your own: a queue of `len` pairs. An op is one pair's way through it.
 *
 *     churnbench run py3.11 tuned --workload ./custom-workload.c,len=100
 *
 * workloads/workload.h is the contract. */
#include "workloads/workload.h"

PARAMETERS("len=64 threads=1");

static PER_THREAD int64_t len;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    return (WorkloadShape){.cycle_ops = len, .held = 1};
}

static void enqueue(void)
{
    Object *pair = filled_tuple(2, 0);
    must(list_append(held[0], pair));
    object_release(pair);
}

static void populate(void)
{
    held[0] = made(list_new(0));
    for (int64_t i = 0; i < len; i++)
        enqueue();
}

static void advance(int64_t ops)
{
    for (; ops > 0; ops--) {
        object_release(made(list_pop(held[0], 0)));
        enqueue();
    }
}

const Workload custom_workload = {set_up, populate, advance};
