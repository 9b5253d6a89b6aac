/* References, items and tuples. */
#include "tuned/objects.h"

#include <string.h>

enum { FEW = 4 };

static Object *empty_tuple;

CoreStatus core_start(void)
{
    if (!heap_start())
        return CORE_NO_MEMORY;
    Object *statics = object_at(tuned_heap.base, 0);
    for (int i = 0; i < FEW; i++)
        statics[i].header = INT64_MAX; /* the empty slot and the stand-ins: 2^55 releases each */
    empty_tuple = &statics[FEW];
    empty_tuple->header = TAG_TUPLE;
    return CORE_OK;
}

void core_clear_free_lists(void) {}

void object_retain(Object *object)
{
    object->header += ONE_REFERENCE;
}

ptrdiff_t object_references(const Object *object)
{
    return (ptrdiff_t)(object->header >> REFERENCE_SHIFT) + 1;
}

ObjectKind object_kind(const Object *object)
{
    return tag_of(object) == TAG_LONG_TUPLE ? KIND_TUPLE : (ObjectKind)(tag_of(object) - TAG_INT);
}

typedef struct {
    ObjectVisitor visit;
    void *context;
} Visit;

static void visit_container(Object *object, void *context)
{
    const Visit *visit = context;
    if (tag_of(object) >= TAG_TUPLE)
        visit->visit(object, visit->context);
}

void core_visit(ObjectVisitor visit, void *context)
{
    heap_walk(visit_container, &(Visit){visit, context});
}

/* Releasing is done in two steps. The first takes one from every count without looking, and
 * only gathers the sign bits, which are set by the borrow when a last reference goes. */
static inline uint64_t drop(const char *base, Ref ref)
{
    return object_at(base, ref)->header -= ONE_REFERENCE;
}

static inline bool any_died(uint64_t headers)
{
    return (int64_t)headers < 0;
}

/* Most lists are short, and a branch on their size is often mispredicted. So four slots are
 * always dropped, with a stand-in of its own for each that is not there. */
static inline uint64_t drop_few(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    uint64_t headers = 0;
#pragma GCC unroll 4
    for (Ref i = 0; i < FEW; i++) {
        Ref present = -(Ref)(i < count);
        headers |= drop(base, (slots[i] & present) | (i & ~present));
    }
    return headers;
}

static inline uint64_t drop_many(const Ref *slots, size_t count)
{
    const char *base = tuned_heap.base;
    uint64_t headers = 0;
    size_t i = 0;
    for (; i + FEW < count; i += FEW)
        headers |= drop(base, slots[i]) | drop(base, slots[i + 1]) | drop(base, slots[i + 2]) |
                   drop(base, slots[i + 3]);
    return headers | drop_few(slots + i, count - i);
}

/* The second step puts those that died on the chain `dead`, and returns it. Working through
 * that chain takes the place of recursion. */
static inline Ref gather_dead(const Ref *slots, size_t count, Ref dead)
{
    for (size_t i = 0; i < count; i++) {
        Object *item = object_at(tuned_heap.base, slots[i]);
        if (any_died(item->header)) {
            item->header = (uint8_t)item->header | (uint64_t)dead << REFERENCE_SHIFT;
            dead = slots[i];
        }
    }
    return dead;
}

static inline Ref drop_slots(const Ref *slots, size_t count, Ref dead)
{
    return UNLIKELY(any_died(drop_many(slots, count))) ? gather_dead(slots, count, dead) : dead;
}

OUT_OF_LINE static void destroy_chain(Ref dead)
{
    while (dead) {
        Object *object = object_at(tuned_heap.base, dead);
        dead = (Ref)(object->header >> REFERENCE_SHIFT);
        if (tag_of(object) == TAG_LIST) {
            List *list = (List *)object;
            dead = drop_slots(list->items, list->size, dead);
            if (list_buffer(list) != list->inline_items)
                heap_free(list_buffer(list));
        } else if (tag_of(object) >= TAG_TUPLE) {
            dead = drop_slots(((Tuple *)object)->slots, (size_t)tuple_size(object), dead);
        }
        heap_free(object);
    }
}

OUT_OF_LINE static void finish_destroying(Object *container, const Ref *slots, size_t count)
{
    Ref dead = gather_dead(slots, count, 0);
    heap_free(container);
    destroy_chain(dead);
}

/* One or two items, as most tuples have, take no branch on which. */
static inline void destroy_short_tuple(Object *tuple, size_t size)
{
    const char *base = tuned_heap.base;
    const Ref *slots = ((Tuple *)tuple)->slots;
    uint64_t headers = drop(base, slots[0]) | drop(base, slots[1]);
    for (size_t i = 2; i < size; i += 2)
        headers |= drop(base, slots[i]) | drop(base, slots[i + 1]);
    if (UNLIKELY(any_died(headers)))
        finish_destroying(tuple, slots, size);
    else
        heap_free(tuple);
}

OUT_OF_LINE static void destroy_list(List *list)
{
    if (UNLIKELY(list->size > FEW || list_buffer(list) != list->inline_items))
        destroy_chain(ref_of(&list->head));
    else if (UNLIKELY(any_died(drop_few(list->items, list->size))))
        finish_destroying(&list->head, list->items, list->size);
    else
        heap_free(list);
}

/* Every call here is a tail call, so the function needs no stack frame. */
void object_release(Object *object)
{
    uint64_t header = object->header;
    if (header >= ONE_REFERENCE)
        object->header = header - ONE_REFERENCE;
    else if ((header & TAG_MASK) == TAG_TUPLE)
        destroy_short_tuple(object, short_tuple_size(header));
    else if (header == TAG_LIST)
        destroy_list((List *)object);
    else
        destroy_chain(ref_of(object));
}

void release_slots(const Ref *slots, size_t count)
{
    Ref dead = drop_slots(slots, count, 0);
    if (dead)
        destroy_chain(dead);
}

static Result item_new(unsigned tag, const void *value, size_t bytes)
{
    Object *item = heap_allocate(OBJECTS, sizeof(Object) + bytes);
    if (item) {
        item->header = tag;
        memcpy(item + 1, value, bytes);
    }
    return allocated(item);
}

Result int_new(int64_t value)
{
    return item_new(TAG_INT, &value, sizeof value);
}

int64_t int_value(const Object *integer)
{
    return (int64_t)integer[1].header;
}

Result string_new(const char *text)
{
    return item_new(TAG_STRING, text, strlen(text) + 1);
}

const char *string_text(const Object *string)
{
    return (const char *)(string + 1);
}

bool items_equal(const Object *left, const Object *right)
{
    if (tag_of(left) != tag_of(right))
        return false;
    return tag_of(left) == TAG_INT ? int_value(left) == int_value(right)
                                   : strcmp(string_text(left), string_text(right)) == 0;
}

OUT_OF_LINE static Result tuple_new_slowly(ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    if (size == 0) {
        object_retain(empty_tuple);
        return success(empty_tuple);
    }
    bool is_short = size <= SHORT_TUPLE_ITEMS;
    size_t slot_bytes = (size_t)(size + size % 2) * sizeof(Ref);
    Object *tuple =
        heap_allocate(OBJECTS, sizeof(Tuple) + slot_bytes + (is_short ? 0 : sizeof(uint64_t)));
    if (!tuple)
        return failure(CORE_NO_MEMORY);
    tuple->header = is_short ? TAG_TUPLE | (uint64_t)size << SIZE_SHIFT : TAG_LONG_TUPLE;
    memset(tuple + 1, 0, slot_bytes);
    if (!is_short)
        *long_tuple_size(tuple) = (uint64_t)size;
    return success(tuple);
}

static inline size_t slot_words(ptrdiff_t size)
{
    return ((size_t)size + 1) / 2;
}

/* For so few words a loop costs less than a call to memset, which `volatile` keeps it from
 * becoming. */
OUT_OF_LINE static Result tuple_new_short(ptrdiff_t size)
{
    Object *tuple =
        (size_t)size - 1 < SHORT_TUPLE_ITEMS ? heap_take(OBJECTS, 1 + slot_words(size)) : NULL;
    if (UNLIKELY(!tuple))
        return tuple_new_slowly(size);
    tuple->header = TAG_TUPLE | (uint64_t)size << SIZE_SHIFT;
    for (size_t word = 1; word <= slot_words(size); word++)
        *(volatile uint64_t *)&tuple[word].header = 0;
    return success(tuple);
}

/* Up to four slots are cleared by two stores, which may be to the same word. */
Result tuple_new(ptrdiff_t size)
{
    Object *tuple = (size_t)size - 1 < FEW ? heap_take(OBJECTS, 1 + slot_words(size)) : NULL;
    if (UNLIKELY(!tuple))
        return tuple_new_short(size);
    tuple->header = TAG_TUPLE | (uint64_t)size << SIZE_SHIFT;
    tuple[1].header = tuple[slot_words(size)].header = 0;
    return success(tuple);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return (ptrdiff_t)(UNLIKELY(tag_of(tuple) == TAG_LONG_TUPLE) ? *long_tuple_size(tuple)
                                                                 : short_tuple_size(tuple->header));
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple_size(tuple)) ? slot_item(((const Tuple *)tuple)->slots[index])
                                              : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    ((Tuple *)tuple)->slots[index] = share(item);
}
