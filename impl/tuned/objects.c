/* References, items and tuples. */
#include "tuned/objects.h"

#include <string.h>

static Object *empty_tuple;

CoreStatus core_start(void)
{
    if (!heap_start())
        return CORE_NO_MEMORY;
    Object *statics = object_at(tuned_heap.base, 0);
    statics[0].header = UINT64_MAX; /* the empty slot */
    statics[1].header = TAG_TUPLE;
    empty_tuple = &statics[1];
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

/* Releases one slot. An object that dies goes on the chain `dead`, which is returned; working
 * through that chain takes the place of recursion. */
static inline Ref drop(const char *base, Ref ref, Ref dead)
{
    Object *item = object_at(base, ref);
    if (__builtin_expect(!__builtin_sub_overflow(item->header, ONE_REFERENCE, &item->header), 1))
        return dead;
    item->header = (uint8_t)item->header | (uint64_t)dead << REFERENCE_SHIFT;
    return ref;
}

static inline Ref drop_all(const Ref *slots, size_t count, Ref dead)
{
    const char *base = tuned_heap.base;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        dead = drop(base, slots[i], dead);
    return dead;
}

/* Most tuples have one or two items, and take no branch on which. */
static inline Ref drop_short_tuple(const Object *tuple, uint64_t header, Ref dead)
{
    const char *base = tuned_heap.base;
    const Ref *slots = ((const Tuple *)tuple)->slots;
    dead = drop(base, slots[1], drop(base, slots[0], dead));
    for (size_t i = 2; i < short_tuple_size(header); i++)
        dead = drop(base, slots[i], dead);
    return dead;
}

OUT_OF_LINE static void destroy_chain(Ref dead)
{
    while (dead) {
        Object *object = object_at(tuned_heap.base, dead);
        uint64_t header = object->header;
        dead = (Ref)(header >> REFERENCE_SHIFT);
        if (tag_of(object) == TAG_LIST) {
            List *list = (List *)object;
            dead = drop_all(list->items, list->size, dead);
            if (list_buffer(list) != list->inline_items)
                heap_free(list_buffer(list));
        } else if (tag_of(object) == TAG_TUPLE) {
            dead = drop_short_tuple(object, header, dead);
        } else if (tag_of(object) == TAG_LONG_TUPLE) {
            dead = drop_all(((Tuple *)object)->slots, *long_tuple_size(object), dead);
        }
        heap_free(object);
    }
}

OUT_OF_LINE static void free_then_destroy(Object *object, Ref dead)
{
    heap_free(object);
    destroy_chain(dead);
}

/* Every call here is a tail call, so the function needs no stack frame. */
void object_release(Object *object)
{
    uint64_t header = object->header;
    if (header >= ONE_REFERENCE) {
        object->header = header - ONE_REFERENCE;
    } else if ((header & TAG_MASK) == TAG_TUPLE) {
        Ref dead = drop_short_tuple(object, header, 0);
        if (UNLIKELY(dead))
            free_then_destroy(object, dead);
        else
            heap_free(object);
    } else {
        destroy_chain(ref_of(object));
    }
}

void release_slots(const Ref *slots, size_t count)
{
    Ref dead = drop_all(slots, count, 0);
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
    return tag_of(left) == TAG_INT ? int_value(left) == int_value(right) : strcmp(string_text(left), string_text(right)) == 0;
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
    Object *tuple = heap_allocate(OBJECTS, sizeof(Tuple) + slot_bytes + (is_short ? 0 : sizeof(uint64_t)));
    if (!tuple)
        return failure(CORE_NO_MEMORY);
    tuple->header = is_short ? TAG_TUPLE | (uint64_t)size << SIZE_SHIFT : TAG_LONG_TUPLE;
    memset(tuple + 1, 0, slot_bytes);
    if (!is_short)
        *long_tuple_size(tuple) = (uint64_t)size;
    return success(tuple);
}

/* Up to six slots are three words, cleared by three stores that may overlap. */
Result tuple_new(ptrdiff_t size)
{
    size_t words = ((size_t)size + 1) / 2;
    Object *tuple = (size_t)size - 1 < 6 ? heap_take(OBJECTS, 1 + words) : NULL;
    if (UNLIKELY(!tuple))
        return tuple_new_slowly(size);
    tuple->header = TAG_TUPLE | (uint64_t)size << SIZE_SHIFT;
    tuple[1].header = tuple[(words + 1) / 2].header = tuple[words].header = 0;
    return success(tuple);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return (ptrdiff_t)(UNLIKELY(tag_of(tuple) == TAG_LONG_TUPLE) ? *long_tuple_size(tuple) : short_tuple_size(tuple->header));
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple_size(tuple)) ? slot_item(((const Tuple *)tuple)->slots[index]) : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    ((Tuple *)tuple)->slots[index] = share(item);
}
