/* Threads work in pairs. One makes tuples and lists by turns, each with `len` fresh integers, and
 * passes them on in batches; the other drops them. A thread with no partner does both. An op is one
 * container's life, so each of a pair does its half of two for every op that it is given. */
#include "workloads/workload.h"

#include <stdatomic.h>

enum { BATCHES = 4, FIRST_VALUE = 1000 }; /* CPython shares small integers */

/* The ring is the maker's `held`. The counts go up a batch at a time, each on a line of its own. */
typedef struct {
    _Alignas(128) _Atomic int64_t made;
    _Alignas(128) _Atomic int64_t dropped;
    _Alignas(128) Object **ring;
} Belt;

static Belt belts[CORE_MOST_THREADS / 2];

static PER_THREAD Belt *belt;
static PER_THREAD int64_t len;
static PER_THREAD int64_t batch;
static PER_THREAD int64_t made_so_far;
static PER_THREAD int64_t dropped_so_far;
static PER_THREAD bool makes;
static PER_THREAD bool drops;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    batch = parameter("batch");
    belt = &belts[thread_number() / 2];
    makes = thread_number() % 2 == 0;
    drops = !makes || thread_number() + 1 == parameter("threads");
    made_so_far = dropped_so_far = 0;
    int64_t ring_size = BATCHES * batch;
    return (WorkloadShape){.cycle_ops = (SCRIPT_STEPS / 2 / ring_size + 1) * ring_size,
                           .held = makes ? ring_size : 0};
}

static inline Object *new_container(int64_t number)
{
    bool is_list = number % 2;
    Object *container = made(is_list ? list_new(0) : tuple_new(len));
    for (int64_t i = 0; i < len; i++) {
        Object *integer = made(int_new(FIRST_VALUE + i));
        if (is_list)
            must(list_append(container, integer));
        else
            tuple_set(container, i, integer);
        object_release(integer);
    }
    return container;
}

/* These two stop at the end of a batch, and return how many they did. */

static int64_t make(int64_t most)
{
    int64_t count = smaller(most, batch - made_so_far % batch);
    while (made_so_far % batch == 0 && made_so_far - belt->dropped >= BATCHES * batch)
        thread_wait();
    Object **places = held + made_so_far % (BATCHES * batch);
    for (int64_t i = 0; i < count; i++)
        places[i] = new_container(made_so_far + i);
    if ((made_so_far += count) % batch == 0)
        atomic_store_explicit(&belt->made, made_so_far, memory_order_release);
    return count;
}

static int64_t drop(int64_t most)
{
    int64_t count = smaller(most, batch - dropped_so_far % batch);
    while (dropped_so_far % batch == 0 && belt->made == dropped_so_far)
        thread_wait();
    Object **places = belt->ring + dropped_so_far % (BATCHES * batch);
    for (int64_t i = 0; i < count; i++) {
        object_release(places[i]);
        places[i] = NULL;
    }
    if ((dropped_so_far += count) % batch == 0)
        atomic_store_explicit(&belt->dropped, dropped_so_far, memory_order_release);
    return count;
}

/* The ring starts half full, so neither waits for an op that the other has not been given. */
static void populate(void)
{
    if (!makes)
        return;
    belt->ring = held;
    belt->dropped = 0;
    for (int i = 0; i < BATCHES / 2; i++)
        make(batch);
}

static void advance(int64_t ops)
{
    for (int64_t left = makes && drops ? ops : 2 * ops; left > 0;) {
        int64_t count = makes ? make(left) : drop(left);
        if (makes && drops)
            drop(count);
        left -= count;
    }
}

const Workload handoff = {set_up, populate, advance};
