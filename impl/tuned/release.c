/* Releasing. Dropping a slot takes one from its item's count without looking first; the last
 * reference borrows, and leaves the header negative.
 *
 * Most containers die alone, and their paths are straight lines that end in tail calls. One whose
 * item dies too hands over to drop_from_death, the only place that recurses. */
#include "segments.h"

enum { FEW = 4, MOST_AT_ONCE = 6, DEEPEST = 16 };

static PER_THREAD unsigned depth;
static PER_THREAD Ref postponed; /* a chain of the containers that died too deep down */

static void destroy_item(Object *container);

/* Where a slot's item is counted: each thread counts empty slots down in its own home. It is read
 * once for many slots, since any count that is written might have changed it. */
typedef struct {
    const char *base, *home;
} Counts;

static inline Counts own_counts(void)
{
    return (Counts){tuned_heap.base, tuned_heap.home};
}

/* Returns whether the item died. */
static inline bool drop(Counts counts, size_t ref)
{
    const char *base = CORE_THREADS && ref < EMPTY_REFS ? counts.home : counts.base;
    return (int64_t)(object_at(base, ref)->header -= ONE_REFERENCE) < 0;
}

OUT_OF_LINE static void destroy_postponed(void)
{
    while (postponed) {
        Object *container = object_at(tuned_heap.base, postponed);
        postponed = (Ref)(container->header >> REFERENCE_SHIFT);
        destroy_item(container);
    }
}

/* Goes on from a slot whose item has just died. Items are destroyed while they are still in the
 * cache, but past a certain depth they wait for the outermost call, so the stack stays small. */
static ALWAYS_INLINE void drop_from_death(const Ref *slot, const Ref *end)
{
    Counts counts = own_counts();
    depth++;
    do {
        Object *item = object_at(counts.base, *slot);
        if (!is_container(item)) {
            block_free(item);
        } else if (LIKELY(depth < DEEPEST)) {
            destroy_item(item);
        } else {
            item->header = tag_of(item) | (uint64_t)postponed << REFERENCE_SHIFT;
            postponed = *slot;
        }
        while (++slot < end && UNLIKELY(!drop(counts, *slot)))
            continue;
    } while (slot < end);
    if (UNLIKELY(postponed) && depth == 1)
        destroy_postponed();
    depth--;
}

/* Drops a constant `count` of slots, but stops at a death: returns how many came before that one,
 * or `count`. They are read first, or the processor would make each wait for the count written
 * before it. */
static ALWAYS_INLINE size_t drop_until_death(const Ref *slots, size_t count)
{
    Counts counts = own_counts();
    size_t refs[MOST_AT_ONCE];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        refs[i] = slots[i];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(drop(counts, refs[i])))
            return i;
    return count;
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
    size_t survivors = FEW;
    for (; count > FEW; count -= FEW, slots += FEW)
        if (UNLIKELY((survivors = drop_until_death(slots, FEW)) < FEW))
            break;
    if (LIKELY(survivors == FEW)) {
        Ref last[FEW];
#pragma GCC unroll 4
        for (Ref i = 0; i < FEW; i++) {
            Ref present = -(Ref)(i < count);
            last[i] = (slots[i & present] & present) | (empty_slots[i] & ~present);
        }
        survivors = drop_until_death(last, FEW);
    }
    if (UNLIKELY(survivors < FEW))
        drop_rest(slots + survivors, slots + count);
}

void release_slots(const Ref *slots, size_t count)
{
    drop_slots(slots, count);
}

OUT_OF_LINE static void destroy_buffered_list(List *list)
{
    drop_slots(list->items, list->size);
    block_free(list_buffer(list));
    block_put(LIST_CLASS, list);
}

OUT_OF_LINE static void destroy_spread_list(List *list)
{
    segments_gather(list);
    destroy_buffered_list(list);
}

OUT_OF_LINE static void destroy_tuple(Object *tuple)
{
    drop_slots(slots_of(tuple), size_of_tuple(tuple));
    block_free(tuple);
}

/* The rest are quicker ways for short tuples and inline lists. */

OUT_OF_LINE static void destroy_after_death(Object *container, size_t died)
{
    size_t size = is_list(container) ? as_list(container)->size : short_tuple_size(container);
    drop_from_death(slots_of(container) + died, slots_of(container) + size);
    block_free(container);
}

/* False if an item died, and then the container has been dealt with. */
static ALWAYS_INLINE bool drop_own(Object *container, size_t first, size_t count)
{
    size_t survivors = drop_until_death(slots_of(container) + first, count);
    if (survivors < count)
        destroy_after_death(container, first + survivors);
    return survivors == count;
}

static ALWAYS_INLINE void destroy_in_one_go(Object *tuple, size_t slots)
{
    if (drop_own(tuple, 0, slots))
        block_put(1 + slots / 2, tuple);
}

static ALWAYS_INLINE void destroy_inline_list(List *list)
{
    if (drop_own(&list->head, 0, FEW) &&
        (LIKELY(list->size <= FEW) || drop_own(&list->head, FEW, INLINE_ITEMS - FEW)))
        block_put(LIST_CLASS, list);
}

/* Given a whole header, these tests also find that the reference is the last. Taken branches are
 * what costs here, so sizes go two to a case, and each case is one jump away. */
static ALWAYS_INLINE bool destroy_if_common(Object *object, uint64_t tag)
{
    if (UNLIKELY(tag <= short_tuple_tag(2)))
        destroy_in_one_go(object, 2);
    else if (UNLIKELY(tag == TAG_INLINE_LIST))
        destroy_inline_list(as_list(object));
    else if (UNLIKELY(tag <= short_tuple_tag(4)))
        destroy_in_one_go(object, 4);
    else
        return false;
    return true;
}

static ALWAYS_INLINE void destroy_uncommon(Object *object, uint64_t tag)
{
    if (tag <= short_tuple_tag(6))
        destroy_in_one_go(object, 6);
    else if (tag == TAG_BUFFERED_LIST)
        destroy_buffered_list(as_list(object));
    else if (tag <= TAG_LONG_TUPLE)
        destroy_tuple(object);
    else if (tag == TAG_SPREAD_LIST)
        destroy_spread_list(as_list(object));
    else
        block_free(object);
}

OUT_OF_LINE static void destroy_item(Object *container)
{
    if (!destroy_if_common(container, tag_of(container)))
        destroy_uncommon(container, tag_of(container));
}

void object_release(Object *object)
{
    uint64_t header = object->header;
    if (destroy_if_common(object, header))
        return;
    if (LIKELY(header >= ONE_REFERENCE))
        object->header = header - ONE_REFERENCE;
    else
        destroy_uncommon(object, header);
}
