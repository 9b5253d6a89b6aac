/* Starting up, items and tuples. */
#include "tuned/objects.h"

#include <string.h>

static Object *empty_tuple;

CoreStatus core_start(void)
{
    if (!heap_start())
        return CORE_NO_MEMORY;
    Object *statics = object_at(tuned_heap.base, 0);
    for (int i = 0; i < EMPTY_REFS; i++)
        statics[i].header = INT64_MAX; /* good for 2^55 releases each */
    empty_tuple = &statics[EMPTY_REFS];
    empty_tuple->header = short_tuple_tag(0);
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
    if (is_container(object))
        return is_list(object) ? KIND_LIST : KIND_TUPLE;
    return tag_of(object) == TAG_INT ? KIND_INT : KIND_STRING;
}

typedef struct {
    ObjectVisitor visit;
    void *context;
} Visit;

static void visit_container(Object *object, void *context)
{
    const Visit *visit = context;
    if (is_container(object))
        visit->visit(object, visit->context);
}

void core_visit(ObjectVisitor visit, void *context)
{
    heap_walk(visit_container, &(Visit){visit, context});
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
    tuple->header = is_short ? short_tuple_tag(size) : TAG_LONG_TUPLE;
    memset(tuple + 1, 0, slot_bytes);
    if (!is_short)
        *long_tuple_size(tuple) = (uint64_t)size;
    return success(tuple);
}

/* Clears the first `sure_words` words of slots, and the last, which may be one of them. That
 * serves up to four sizes without a branch. NULL just means that the heap has work to do. */
static ALWAYS_INLINE Object *take_tuple(ptrdiff_t size, size_t sure_words)
{
    size_t words = ((size_t)size + 1) / 2;
    Object *tuple = heap_take(OBJECTS, 1 + words);
    if (LIKELY(tuple)) {
        tuple->header = short_tuple_tag(size);
        memset(tuple + 1, 0, sure_words * sizeof *tuple);
        tuple[words].header = 0;
    }
    return tuple;
}

OUT_OF_LINE static Result tuple_new_longer(ptrdiff_t size)
{
    Object *tuple = LIKELY((size_t)size - 5 < 4) ? take_tuple(size, 3)
                    : (size_t)size - 9 < 4       ? take_tuple(size, 5)
                                                 : NULL;
    if (UNLIKELY(!tuple))
        return tuple_new_slowly(size);
    return success(tuple);
}

Result tuple_new(ptrdiff_t size)
{
    Object *tuple = NULL;
    if (LIKELY((size_t)size - 1 < 2))
        tuple = take_tuple(size, 1);
    else if (LIKELY((size_t)size - 3 < 2))
        tuple = take_tuple(size, 2);
    if (UNLIKELY(!tuple))
        return tuple_new_longer(size);
    return success(tuple);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return (ptrdiff_t)(UNLIKELY(tag_of(tuple) == TAG_LONG_TUPLE) ? *long_tuple_size(tuple)
                                                                 : short_tuple_size(tuple));
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple_size(tuple)) ? slot_item(slots_of(tuple)[index])
                                              : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    slots_of(tuple)[index] = share(item);
}
