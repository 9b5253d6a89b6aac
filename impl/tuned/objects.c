/* Starting up, items and tuples. */
#include "objects.h"

#include <assert.h>

/* Threads cannot share a count, so with them each empty tuple is a new one. */
static Object *shared_empty_tuple(void)
{
    return object_at(tuned_heap.home, EMPTY_REFS);
}

CoreStatus core_enter_thread(void)
{
    if (!threads_enter())
        return CORE_NO_MEMORY;
    for (size_t ref = 0; ref < EMPTY_REFS; ref++)
        object_at(tuned_heap.home, ref)->header = INT64_MAX; /* good for 2^55 releases each */
    shared_empty_tuple()->header = short_tuple_tag(0);
    return CORE_OK;
}

void core_leave_thread(void)
{
    threads_leave();
}

CoreStatus core_start(void)
{
    return core_enter_thread();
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

#if !CORE_THREADS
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
    blocks_walk(visit_container, &(Visit){visit, context});
}
#endif

static inline Result item_in(Object *block, unsigned tag, const void *value, size_t bytes)
{
    block->header = tag;
    memcpy(block + 1, value, bytes);
    return success(block);
}

OUT_OF_LINE static Result item_new(unsigned tag, const void *value, size_t bytes)
{
    Object *block = block_allocate(OBJECTS, sizeof(Object) + bytes);
    return block ? item_in(block, tag, value, bytes) : failure(CORE_NO_MEMORY);
}

OUT_OF_LINE static Result int_new_slowly(int64_t value)
{
    return item_new(TAG_INT, &value, sizeof value);
}

Result int_new(int64_t value)
{
    Object *block = block_take(OBJECTS, INT_CLASS);
    if (UNLIKELY(!block))
        return int_new_slowly(value);
    return item_in(block, TAG_INT, &value, sizeof value);
}

int64_t int_value(const Object *integer)
{
    return (int64_t)integer[1].header;
}

/* memcpy branches on the length, and is often wrong. Moves that overlap, and that slide together
 * as the text gets shorter, need no branch. */
Result string_new(const char *text)
{
    enum { MOVE = 4, MOVES = 4 };
    size_t bytes = strlen(text) + 1;
    bool is_short = bytes >= MOVE && bytes <= MOVE * MOVES;
    Object *string = LIKELY(is_short) ? block_take(OBJECTS, 2 + (bytes > GRAIN_BYTES)) : NULL;
    if (UNLIKELY(!string))
        return item_new(TAG_STRING, text, bytes);
    string->header = TAG_STRING;
#pragma GCC unroll 4
    for (size_t i = 0; i < MOVES; i++) {
        size_t at = i * MOVE < bytes - MOVE ? i * MOVE : bytes - MOVE;
        memcpy((char *)(string + 1) + at, text + at, MOVE);
    }
    return success(string);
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
    if (size == 0 && !CORE_THREADS) {
        object_retain(shared_empty_tuple());
        return success(shared_empty_tuple());
    }
    bool is_short = size <= SHORT_TUPLE_ITEMS;
    size_t slot_bytes = (size_t)(size ? size + size % 2 : 2) * sizeof(Ref);
    Object *tuple =
        block_allocate(OBJECTS, sizeof(Tuple) + slot_bytes + (is_short ? 0 : sizeof(uint64_t)));
    if (!tuple)
        return failure(CORE_NO_MEMORY);
    tuple->header = is_short ? short_tuple_tag(size) : TAG_LONG_TUPLE;
    memset(tuple + 1, 0, slot_bytes);
    if (!is_short)
        *long_tuple_size(tuple) = (uint64_t)size;
    return success(tuple);
}

/* Two stores of two words clear the slots of any of these sizes, with no branch on which. They
 * may overlap each other and the header, so that is written last. */
Result tuple_new(ptrdiff_t size)
{
    enum { MOST_ITEMS = 8 };
    size_t last_word = ((size_t)size + 1) / 2;
    Object *tuple =
        LIKELY((size_t)size - 1 < MOST_ITEMS) ? block_take(OBJECTS, 1 + last_word) : NULL;
    if (UNLIKELY(!tuple))
        return tuple_new_slowly(size);
    memset(&tuple[last_word - 1], 0, 2 * sizeof *tuple);
    memset(&tuple[(last_word - 1) / 2], 0, 2 * sizeof *tuple);
    tuple->header = short_tuple_tag(size);
    return success(tuple);
}

Result tuple_resize(Object *tuple, ptrdiff_t size)
{
    size_t kept = size_of_tuple(tuple);
    if ((size_t)size < kept) {
        release_slots(slots_of(tuple) + size, kept - (size_t)size);
        memset(slots_of(tuple) + size, 0, (kept - (size_t)size) * sizeof(Ref));
        kept = (size_t)size;
    }
    Result resized = tuple_new(size);
    if (resized.object) {
        memcpy(slots_of(resized.object), slots_of(tuple), kept * sizeof(Ref));
        block_free(tuple);
    }
    return resized;
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return (ptrdiff_t)size_of_tuple(tuple);
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    if (UNLIKELY((size_t)index >= size_of_tuple(tuple)))
        return failure(CORE_BAD_INDEX);
    return slot_item(slots_of(tuple)[index]);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    /* A checker would miss the slot that pads an odd size. */
    if (TUNED_WATCH)
        assert((size_t)index < size_of_tuple(tuple));
    slots_of(tuple)[index] = share(item);
}
