/* Releasing. Dropping a slot takes one from its item's count without looking first; the last
 * reference borrows, and leaves the header negative. Only then are the dead gathered, onto a
 * chain that takes the place of recursion. */
#include "tuned/objects.h"

enum { FEW = 4, MOST_AT_ONCE = 6 };

static inline uint64_t drop(const char *base, size_t ref)
{
    return object_at(base, (Ref)ref)->header -= ONE_REFERENCE;
}

static inline bool any_died(uint64_t headers)
{
    return (int64_t)headers < 0;
}

/* A branch on a list's size is often mispredicted. So four slots are always dropped, with an
 * empty one for each that is not there. */
static inline uint64_t drop_few(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    const Ref refs[FEW] = {slots[0], slots[1], slots[2], slots[3]};
    uint64_t headers = 0;
#pragma GCC unroll 4
    for (Ref i = 0; i < FEW; i++) {
        Ref present = -(Ref)(i < count);
        headers |= drop(base, (refs[i] & present) | (i & ~present));
    }
    return headers;
}

static inline uint64_t drop_many(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    uint64_t headers = 0;
    size_t i = 0;
    for (; i + FEW < count; i += FEW) {
        const Ref refs[FEW] = {slots[i], slots[i + 1], slots[i + 2], slots[i + 3]};
        headers |=
            drop(base, refs[0]) | drop(base, refs[1]) | drop(base, refs[2]) | drop(base, refs[3]);
    }
    return headers | drop_few(slots + i, count - i);
}

/* Puts the items that died on the chain `dead`, and returns it. */
static inline Ref gather_dead(const Ref *slots, size_t count, Ref dead)
{
    for (size_t i = 0; i < count; i++) {
        Object *item = object_at(tuned_heap.base, slots[i]);
        if (any_died(item->header)) {
            item->header = tag_of(item) | (uint64_t)dead << REFERENCE_SHIFT;
            dead = slots[i];
        }
    }
    return dead;
}

static ALWAYS_INLINE Ref drop_slots(const Ref *slots, size_t count, Ref dead)
{
    return UNLIKELY(any_died(drop_many(slots, count))) ? gather_dead(slots, count, dead) : dead;
}

/* A tuple's, or a list's inline ones. */
static inline const Ref *own_slots(const Object *container)
{
    return ((const Tuple *)container)->slots;
}

OUT_OF_LINE static void destroy_chain(Ref dead)
{
    while (dead) {
        Object *object = object_at(tuned_heap.base, dead);
        dead = (Ref)(object->header >> REFERENCE_SHIFT);
        if (is_list(object)) {
            List *list = (List *)object;
            dead = drop_slots(list->items, list->size, dead);
            if (list_buffer(list) != list->inline_items)
                heap_free(list_buffer(list));
        } else if (is_container(object)) {
            dead = drop_slots(own_slots(object), (size_t)tuple_size(object), dead);
        }
        heap_free(object);
    }
}

void release_slots(const Ref *slots, size_t count)
{
    Ref dead = drop_slots(slots, count, 0);
    if (dead)
        destroy_chain(dead);
}

/* The rest is a quicker way for short tuples and plain lists, until one of their items dies.
 * Then this takes over, from the slot after that item's. */
OUT_OF_LINE static void finish_destroying(Object *container, size_t next_slot)
{
    const Ref *slots = own_slots(container);
    size_t size = is_list(container) ? ((List *)container)->size : short_tuple_size(container);
    for (size_t i = next_slot; i < size; i++)
        drop(tuned_heap.base, slots[i]);
    Ref dead = gather_dead(slots, size, 0);
    heap_free(container);
    destroy_chain(dead);
}

/* False if finish_destroying took over. The slots are read first, or the processor would make
 * each wait for the count written before it. */
static ALWAYS_INLINE bool drop_own(Object *container, size_t first, size_t count)
{
    const char *base = tuned_heap.base;
    size_t refs[MOST_AT_ONCE];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        refs[i] = own_slots(container)[first + i];
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(any_died(drop(base, refs[i])))) {
            finish_destroying(container, first + i + 1);
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE void destroy_in_one_go(Object *tuple, size_t slots)
{
    if (drop_own(tuple, 0, slots))
        heap_free(tuple);
}

static ALWAYS_INLINE void destroy_plain_list(Object *list)
{
    if (drop_own(list, 0, FEW) &&
        (LIKELY(((List *)list)->size <= FEW) || drop_own(list, FEW, INLINE_ITEMS - FEW)))
        heap_free(list);
}

OUT_OF_LINE static void destroy_short_tuple(Object *tuple)
{
    for (size_t i = 0, size = short_tuple_size(tuple); i < size; i += 2)
        if (!drop_own(tuple, i, 2))
            return;
    heap_free(tuple);
}

/* Branches are what costs here, so sizes go two to a case, and the commonest come first.
 * Every call is a tail call, so the function needs no stack frame. */
void object_release(Object *object)
{
    uint64_t header = object->header;
    if (LIKELY(header <= short_tuple_tag(2)))
        destroy_in_one_go(object, 2);
    else if (LIKELY(header >= ONE_REFERENCE))
        object->header = header - ONE_REFERENCE;
    else if (LIKELY(header == TAG_PLAIN_LIST))
        destroy_plain_list(object);
    else if (LIKELY(header <= short_tuple_tag(4)))
        destroy_in_one_go(object, 4);
    else if (LIKELY(header <= short_tuple_tag(6)))
        destroy_in_one_go(object, 6);
    else if (header < TAG_LONG_TUPLE)
        destroy_short_tuple(object);
    else
        destroy_chain(ref_of(object));
}
