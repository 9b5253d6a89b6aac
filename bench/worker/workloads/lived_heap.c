#include "workloads/lived_heap.h"

#include "workloads/workload.h"

#include <stdlib.h>

enum {
    KIB = 1024,
    OUTGROWN_TABLE_BYTES = 384 * KIB,
    HOLES = 5,
    LONGEST_RESIDENT = 64,
    BURST_TUPLES = 1400,
    BURST_LENGTH = 52, /* long, so that few calls cover much ground, but still a small object */
    TUPLES_PER_SURVIVOR = 200,
};

/* Volatile, since nothing reads a block that is kept, and a compiler could leave it out. */
static PER_THREAD void *volatile newest_block;

static void *allocate(size_t bytes)
{
    newest_block = malloc(bytes);
    if (!newest_block)
        workload_fail(CORE_NO_MEMORY);
    return newest_block;
}

/* A dictionary has outgrown its table, or a file has been read. From the largest block freed,
 * glibc learns how much free memory is worth keeping. */
static void outgrow_a_table(void)
{
    free(allocate(OUTGROWN_TABLE_BYTES));
}

/* Every size of small object is in use, so that a lone block does not open and close a pool. */
static void settle_residents(void)
{
    for (ptrdiff_t length = 1; length <= LONGEST_RESIDENT; length++) {
        made(tuple_new(length));
        made(list_new(length));
    }
}

/* Many objects have come and gone, and the few that survive keep their arenas mapped. */
static void outlive_a_burst(void)
{
    Object *burst[BURST_TUPLES];
    for (int i = 0; i < BURST_TUPLES; i++)
        burst[i] = made(tuple_new(BURST_LENGTH));
    for (int i = 0; i < BURST_TUPLES; i++)
        if ((i + 1) % TUPLES_PER_SURVIVOR)
            object_release(burst[i]);
}

void heap_live_in(void)
{
    outgrow_a_table();

    /* Buffers that are freed beneath a block that stays leave holes. */
    static const size_t hole_kib[HOLES] = {96, 64, 24, 12, 4};
    void *buffers[HOLES];
    for (int i = 0; i < HOLES; i++) {
        buffers[i] = allocate(hole_kib[i] * KIB);
        allocate((size_t)2 * KIB);
    }
    settle_residents();
    outlive_a_burst();
    for (int i = 0; i < HOLES; i++)
        free(buffers[i]);
    core_clear_free_lists();
}
