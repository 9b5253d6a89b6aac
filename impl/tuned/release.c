/* Releasing. Dropping a slot takes one from its item's count without looking first; the last
 * reference borrows, and leaves the header negative. The item then joins a chain of the dead,
 * and working through that chain takes the place of recursion. */
#include "tuned/objects.h"

enum { FEW = 4, MOST_AT_ONCE = 6 };

/* Returns whether the item died. */
static inline bool drop(const char *base, size_t ref)
{
    return (int64_t)(object_at(base, (Ref)ref)->header -= ONE_REFERENCE) < 0;
}

/* Drops a constant `count` of slots, but stops after a death: returns how many it dropped then,
 * and otherwise 0. They are read first, or the processor would make each wait for the count
 * written before it. */
static ALWAYS_INLINE size_t drop_until_death(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    size_t refs[MOST_AT_ONCE];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        refs[i] = slots[i];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(drop(base, refs[i])))
            return i + 1;
    return 0;
}

/* Goes on from there. Like those that follow, it takes the chain so far and returns it. */
static inline Ref drop_after_death(const Ref *slots, size_t dropped, size_t count, Ref dead)
{
    const char *base = tuned_heap.base;
    for (size_t i = dropped - 1; i < count; i++) {
        if (i < dropped || drop(base, slots[i])) {
            Object *item = object_at(base, slots[i]);
            item->header = tag_of(item) | (uint64_t)dead << REFERENCE_SHIFT;
            dead = slots[i];
        }
    }
    return dead;
}

/* A branch on how many are left over would often be mispredicted. So the last group is always
 * whole, with an empty slot for each that is not there. */
static ALWAYS_INLINE Ref drop_slots(const Ref *slots, size_t count, Ref dead)
{
    size_t dropped = 0;
    for (; count > FEW; count -= FEW, slots += FEW)
        if ((dropped = drop_until_death(slots, FEW)))
            return drop_after_death(slots, dropped, count, dead);
    Ref last[FEW];
#pragma GCC unroll 4
    for (Ref i = 0; i < FEW; i++) {
        Ref present = -(Ref)(i < count);
        last[i] = (slots[i] & present) | (i & ~present);
    }
    dropped = drop_until_death(last, FEW);
    return dropped ? drop_after_death(slots, dropped, count, dead) : dead;
}

static ALWAYS_INLINE Ref empty_list(const List *list, Ref dead)
{
    dead = drop_slots(list->items, list->size, dead);
    if (list_buffer(list) != list->inline_items)
        heap_free(list_buffer(list));
    return dead;
}

OUT_OF_LINE static void destroy_chain(Ref dead)
{
    while (dead) {
        Object *object = object_at(tuned_heap.base, dead);
        dead = (Ref)(object->header >> REFERENCE_SHIFT);
        if (is_list(object))
            dead = empty_list((List *)object, dead);
        else if (is_container(object))
            dead = drop_slots(slots_of(object), (size_t)tuple_size(object), dead);
        heap_free(object);
    }
}

void release_slots(const Ref *slots, size_t count)
{
    Ref dead = drop_slots(slots, count, 0);
    if (dead)
        destroy_chain(dead);
}

OUT_OF_LINE static void destroy_list(List *list)
{
    Ref dead = empty_list(list, 0);
    heap_free(list);
    if (dead)
        destroy_chain(dead);
}

/* The rest are quicker ways for short tuples and plain lists. They end in tail calls, so that none
 * needs a stack frame, and are out of line, or the compiler would give them one shared ending. */

OUT_OF_LINE static void destroy_after_death(Object *container, size_t dropped)
{
    size_t size = is_list(container) ? ((List *)container)->size : short_tuple_size(container);
    Ref dead = drop_after_death(slots_of(container), dropped, size, 0);
    heap_free(container);
    destroy_chain(dead);
}

/* False if an item died, and then the container has been dealt with. */
static ALWAYS_INLINE bool drop_own(Object *container, size_t first, size_t count)
{
    size_t dropped = drop_until_death(slots_of(container) + first, count);
    if (dropped)
        destroy_after_death(container, first + dropped);
    return !dropped;
}

static ALWAYS_INLINE void destroy_in_one_go(Object *tuple, size_t slots)
{
    if (drop_own(tuple, 0, slots))
        heap_free(tuple);
}

OUT_OF_LINE static void destroy_up_to_four(Object *tuple)
{
    destroy_in_one_go(tuple, 4);
}

OUT_OF_LINE static void destroy_up_to_six(Object *tuple)
{
    destroy_in_one_go(tuple, 6);
}

OUT_OF_LINE static void destroy_short_tuple(Object *tuple)
{
    for (size_t i = 0, size = short_tuple_size(tuple); i < size; i += 2)
        if (!drop_own(tuple, i, 2))
            return;
    heap_free(tuple);
}

OUT_OF_LINE static void destroy_plain_list(List *list)
{
    if (drop_own(&list->head, 0, FEW) &&
        (LIKELY(list->size <= FEW) || drop_own(&list->head, FEW, INLINE_ITEMS - FEW)))
        heap_free(list);
}

/* Branches are what costs here, so sizes go two to a case, and the commonest come first. */
void object_release(Object *object)
{
    uint64_t header = object->header;
    if (UNLIKELY(header >= ONE_REFERENCE))
        object->header = header - ONE_REFERENCE;
    else if (LIKELY(header <= short_tuple_tag(2)))
        destroy_in_one_go(object, 2);
    else if (LIKELY(header == TAG_PLAIN_LIST))
        destroy_plain_list((List *)object);
    else if (LIKELY(header <= short_tuple_tag(4)))
        destroy_up_to_four(object);
    else if (header == TAG_LIST)
        destroy_list((List *)object);
    else if (header <= short_tuple_tag(6))
        destroy_up_to_six(object);
    else if (header < TAG_LONG_TUPLE)
        destroy_short_tuple(object);
    else
        destroy_chain(ref_of(object));
}
