/* Another growth rule for CPython's lists. Objects/listobject.c defines the POLICY_ macros and
 * includes this; the rules themselves are in growth.h. */
#ifndef LIST_POLICY_H
#define LIST_POLICY_H

#include "growth.h"

#include <stdint.h>

/* A length hint can be any number. No allocation this large succeeds, and a rule would overflow. */
#define POLICY_LONGEST_LIST (PTRDIFF_MAX / 64)

/* Whether a list whose capacity comes out the same still goes to the allocator. */
#define POLICY_ASKS_AGAIN growth_asks_again(POLICY_GROWTH, POLICY_FIRST)

/* The capacity for `needed` items. CPython also asks when it adds to a list that is under half
 * full, as a list with a large first buffer is; that list keeps what it has. */
static inline ptrdiff_t policy_capacity(ptrdiff_t size, ptrdiff_t capacity, ptrdiff_t needed)
{
    GrowthRequest list = {.size = size,
                          .capacity = at_least(0, capacity),
                          .needed = needed,
                          .factor = POLICY_GROWTH_FACTOR,
                          .constant = POLICY_GROWTH_CONSTANT,
                          .first = POLICY_FIRST};
    if (needed > POLICY_LONGEST_LIST)
        return needed;
    if (needed > capacity)
        return growth_next_capacity(POLICY_GROWTH, list);
    return needed > size ? capacity : growth_shrunk_capacity(POLICY_GROWTH, list);
}

/* The capacity of a list that has no buffer and is extended by `added` items. */
static inline ptrdiff_t policy_extended_capacity(ptrdiff_t added)
{
    return POLICY_EXTEND_PRESIZES && added > POLICY_FIRST && added <= POLICY_LONGEST_LIST
               ? round_up(added, 2)
               : policy_capacity(0, 0, added);
}

#endif
