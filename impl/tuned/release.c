/* Releasing. Dropping a slot takes one from its item's count without looking first; the last
 * reference borrows, and leaves the header negative.
 *
 * The items of a container die while it is still in the cache, depth first. Past a certain depth
 * they join a chain instead, which the outermost call works through, so the stack stays small. */
#include "objects.h"

enum { FEW = 4, MOST_AT_ONCE = 6, DEEPEST = 16 };

static Ref postponed;

/* Returns whether the item died. */
static inline bool drop(const char *base, size_t ref)
{
    return (int64_t)(object_at(base, ref)->header -= ONE_REFERENCE) < 0;
}

static void destroy_container(Object *container, unsigned depth);

static ALWAYS_INLINE void destroy_item(Object *item, unsigned depth)
{
    if (is_container(item))
        destroy_container(item, depth + 1);
    else
        block_free(item);
}

static ALWAYS_INLINE void drop_each(const Ref *slot, const Ref *end, unsigned depth)
{
    const char *base = tuned_heap.base;
    for (; slot < end; slot++) {
        size_t ref = *slot;
        if (drop(base, ref))
            destroy_item(object_at(base, ref), depth);
    }
}

OUT_OF_LINE static void destroy_container(Object *container, unsigned depth)
{
    if (UNLIKELY(depth > DEEPEST)) {
        container->header = tag_of(container) | (uint64_t)postponed << REFERENCE_SHIFT;
        postponed = ref_of(container);
        return;
    }
    const List *list = as_list(container);
    const Ref *slots = is_list(container) ? list->items : slots_of(container);
    drop_each(slots, slots + (is_list(container) ? list->size : size_of_tuple(container)), depth);
    if (has_buffer(list))
        block_free(list_buffer(list));
    block_free(container);
}

/* Goes on from a slot whose item has just died. */
static ALWAYS_INLINE void drop_from_death(const Ref *slot, const Ref *end)
{
    destroy_item(object_at(tuned_heap.base, *slot), 0);
    drop_each(slot + 1, end, 0);
    while (UNLIKELY(postponed)) {
        Object *container = object_at(tuned_heap.base, postponed);
        postponed = (Ref)(container->header >> REFERENCE_SHIFT);
        destroy_container(container, 0);
    }
}

/* Drops a constant `count` of slots, but stops at a death, and returns that slot. They are read
 * first, or the processor would make each wait for the count written before it. */
static ALWAYS_INLINE const Ref *drop_until_death(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    size_t refs[MOST_AT_ONCE];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        refs[i] = slots[i];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(drop(base, refs[i])))
            return slots + i;
    return NULL;
}

OUT_OF_LINE static void drop_rest(const Ref *died, const Ref *end)
{
    drop_from_death(died, end);
}

/* A branch on how many are left over would often be mispredicted. So the last group is always
 * whole, with an empty slot for each that is not there. */
static ALWAYS_INLINE void drop_slots(const Ref *slots, size_t count)
{
    if (UNLIKELY(count == 0))
        return;
    for (; count > FEW; count -= FEW, slots += FEW) {
        const Ref *died = drop_until_death(slots, FEW);
        if (died) {
            drop_rest(died, slots + count);
            return;
        }
    }
    Ref last[FEW];
#pragma GCC unroll 4
    for (Ref i = 0; i < FEW; i++) {
        Ref present = -(Ref)(i < count);
        last[i] = (slots[i & present] & present) | (empty_slots[i] & ~present);
    }
    const Ref *died = drop_until_death(last, FEW);
    if (died)
        drop_rest(slots + (died - last), slots + count);
}

void release_slots(const Ref *slots, size_t count)
{
    drop_slots(slots, count);
}

OUT_OF_LINE static void destroy_buffered_list(List *list)
{
    drop_slots(list->items, list->size);
    block_free(list_buffer(list));
    block_free(list);
}

OUT_OF_LINE static void destroy_tuple(Object *tuple)
{
    drop_slots(slots_of(tuple), size_of_tuple(tuple));
    block_free(tuple);
}

/* The rest are quicker ways for short tuples and inline lists. They end in tail calls, so that none
 * needs a stack frame, and are out of line, or the compiler would give them one shared ending. */

OUT_OF_LINE static void destroy_after_death(Object *container, const Ref *died)
{
    size_t size = is_list(container) ? as_list(container)->size : short_tuple_size(container);
    drop_from_death(died, slots_of(container) + size);
    block_free(container);
}

/* False if an item died, and then the container has been dealt with. */
static ALWAYS_INLINE bool drop_own(Object *container, size_t first, size_t count)
{
    const Ref *died = drop_until_death(slots_of(container) + first, count);
    if (died)
        destroy_after_death(container, died);
    return !died;
}

static ALWAYS_INLINE void destroy_in_one_go(Object *tuple, size_t slots)
{
    if (drop_own(tuple, 0, slots))
        block_free(tuple);
}

OUT_OF_LINE static void destroy_up_to_four(Object *tuple)
{
    destroy_in_one_go(tuple, 4);
}

OUT_OF_LINE static void destroy_up_to_six(Object *tuple)
{
    destroy_in_one_go(tuple, 6);
}

OUT_OF_LINE static void destroy_inline_list(List *list)
{
    if (drop_own(&list->head, 0, FEW) &&
        (LIKELY(list->size <= FEW) || drop_own(&list->head, FEW, INLINE_ITEMS - FEW)))
        block_free(list);
}

/* Branches are what costs here, so sizes go two to a case, and the commonest come first. */
void object_release(Object *object)
{
    uint64_t header = object->header;
    if (UNLIKELY(header >= ONE_REFERENCE))
        object->header = header - ONE_REFERENCE;
    else if (LIKELY(header <= short_tuple_tag(2)))
        destroy_in_one_go(object, 2);
    else if (LIKELY(header == TAG_INLINE_LIST))
        destroy_inline_list(as_list(object));
    else if (LIKELY(header <= short_tuple_tag(4)))
        destroy_up_to_four(object);
    else if (header == TAG_BUFFERED_LIST)
        destroy_buffered_list(as_list(object));
    else if (header <= short_tuple_tag(6))
        destroy_up_to_six(object);
    else if (header <= TAG_LONG_TUPLE)
        destroy_tuple(object);
    else
        block_free(object);
}
