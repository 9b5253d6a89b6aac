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

#define COUNT(counter, amount)                                                                     \
    (is_counting() ? (void)(core_counters.counter += (int64_t)(amount)) : (void)0)

static inline ptrdiff_t length_bin(ptrdiff_t length)
{
    return length < COUNTED_LENGTHS ? length : COUNTED_LENGTHS - 1;
}

#endif
