/* The list's layout, private to the model.
 *
 * Invariants: 0 <= size <= allocated, and with no buffer both are 0. A buffer may have 0
 * slots, which is not the same as having none. During a sort, allocated is -1. */
#ifndef LIST_H
#define LIST_H

#include "object.h"

typedef struct {
    Object head;
    Object **items;
    ptrdiff_t allocated;
} List;

static inline List *as_list(const Object *list)
{
    return (List *)list;
}

#endif
