/* Event counts, after CPython's COUNT_ALLOCS. In the timed build COUNT compiles to nothing. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "core.h"

#ifndef COUNTING_BUILD
#define COUNTING_BUILD 0
#endif

/* A core that shares counted code, such as alloc/memory.h, need not define core_counters. */
static inline bool is_counting(void)
{
    return COUNTING_BUILD && &core_counters;
}

static inline void add_to_counter(int64_t *counter, int64_t amount)
{
    if (CORE_THREADS)
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
    else
        *counter += amount;
}

#define COUNT(counter, amount)                                                                     \
    (is_counting() ? add_to_counter(&core_counters.counter, (int64_t)(amount)) : (void)0)

static inline ptrdiff_t length_bin(ptrdiff_t length)
{
    return length < COUNTED_LENGTHS ? length : COUNTED_LENGTHS - 1;
}

#endif
