/* Exact counts, from the counting build. Each becomes a column of that name in the results. */
#include "check/heap_watch.h"
#include "worker/worker.h"
#include "workloads/stage.h"

static int64_t sum_of(const int64_t *by_length)
{
    int64_t sum = 0;
    for (int length = 0; length < COUNTED_LENGTHS; length++)
        sum += by_length[length];
    return sum;
}

/* What the core has counted, with the heap's own traffic unless the core knows better. */
static CoreCounters read_counters(void)
{
    CoreCounters counters = &core_counters ? core_counters : (CoreCounters){0};
    if (!(counters.kinds & CORE_COUNTS_OWN_ALLOCATOR)) {
        counters.allocator_calls = heap_traffic().calls;
        counters.allocated_bytes = heap_traffic().allocated_bytes;
    }
    return counters;
}

static void add_counters(Reply *reply, const CoreCounters *start, int64_t ops)
{
    CoreCounters end = read_counters();
#define SINCE(counter) (end.counter - start->counter)
    reply_add_metric(reply, "allocator_calls_per_op", SINCE(allocator_calls), ops);
    reply_add_metric(reply, "allocated_bytes_per_op", SINCE(allocated_bytes), ops);
    if (end.kinds & CORE_COUNTS_BUFFERS) {
        reply_add_metric(reply, "buffer_resizes_per_op", SINCE(buffer_resizes), ops);
        reply_add_metric(reply, "bytes_moved_per_op", SINCE(bytes_moved), ops);
    }
    if (end.kinds & CORE_COUNTS_FREE_LISTS) {
        int64_t hits = sum_of(end.tuple_hits) - sum_of(start->tuple_hits);
        int64_t misses = sum_of(end.tuple_misses) - sum_of(start->tuple_misses);
        reply_add_metric(reply, "tuple_hit_rate", hits, hits + misses);
        reply_add_metric(reply, "list_hit_rate", SINCE(list_hits),
                         SINCE(list_hits) + SINCE(list_misses));
    }
}

void count_cycle(Reply *reply, int64_t cycle_ops)
{
    stage_advance(cycle_ops);
    CoreCounters start = read_counters();
    /* A census walks all that is held, so a large workload gets fewer. */
    int censuses = stage_scratch_bytes() > 1 << 16 ? 8 : 64;
    int64_t used_slots = 0;
    int64_t allocated_slots = 0;
    for (int step = 0; step < censuses; step++) {
        stage_advance(cycle_ops * (step + 1) / censuses - cycle_ops * step / censuses);
        Census census = stage_census(false);
        used_slots += census.used_slots;
        allocated_slots += census.allocated_slots;
    }
    reply_add_metric(reply, "spare_slot_share", allocated_slots - used_slots, allocated_slots);
    add_counters(reply, &start, cycle_ops);
}
