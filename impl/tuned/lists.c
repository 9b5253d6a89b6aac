/* Lists. The first nine items live in the list itself; after that, in a buffer that grows in
 * place when it can. An edit moves whichever side of it is shorter. */
#include "tuned/objects.h"

#include <string.h>

enum { LIST_CLASS = sizeof(List) / GRAIN_BYTES, FIRST_BUFFER_SLOTS = 32, LARGE_SLOTS = 1 << 13 };
enum { FIRST_BUFFER_CLASS = FIRST_BUFFER_SLOTS * sizeof(Ref) / GRAIN_BYTES };

/* With room to spare for a buffer's rounding up. */
static const size_t MOST_ITEMS = UINT32_MAX - PAGE_BYTES;

static const Ref empty_slots[EMPTY_REFS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static List *as_list(const Object *list)
{
    return (List *)list;
}

static inline void move_slots(Ref *to, const Ref *from, size_t count)
{
    if (count)
        memmove(to, from, count * sizeof(Ref));
}

/* Moves the list's start by `by` slots without moving any item. */
static inline void shift_start(List *list, ptrdiff_t by)
{
    list->items += by;
    list->front += (uint32_t)by;
    list->room -= (uint32_t)by;
}

static inline void use_inline_items(List *list)
{
    list->items = list->inline_items;
    list->room = INLINE_ITEMS;
    list->front = 0;
}

_Static_assert((TAG_PLAIN_LIST | TAG_LIST) == TAG_LIST, "one OR changes the tag");

/* For a list that outgrows its inline slots, or leaves one of them stale. */
static inline void end_plainness(List *list)
{
    list->head.header |= TAG_LIST;
}

static bool set_capacity(List *list, size_t slots)
{
    Ref *old = list_buffer(list);
    bool had_buffer = old != list->inline_items;
    if (had_buffer && slots >= LARGE_SLOTS && list->front + list->size < slots &&
        heap_resize_in_place(old, slots * sizeof(Ref))) {
        list->room = (uint32_t)(heap_block_bytes(old) / sizeof(Ref)) - list->front;
        return true;
    }
    Ref *buffer = heap_allocate(BUFFERS, slots * sizeof(Ref));
    if (!buffer)
        return false;
    move_slots(buffer, list->items, list->size);
    if (had_buffer)
        heap_free(old);
    list->items = buffer;
    list->room = (uint32_t)(heap_block_bytes(buffer) / sizeof(Ref));
    list->front = 0;
    return true;
}

/* Slots freed at the front are used first, if there are enough to pay for the move. */
OUT_OF_LINE static bool grow(List *list, size_t needed)
{
    if (needed > MOST_ITEMS)
        return false;
    end_plainness(list);
    if (needed + list->size / 8 <= (size_t)list->front + list->room) {
        move_slots(list_buffer(list), list->items, list->size);
        shift_start(list, -(ptrdiff_t)list->front);
        return true;
    }
    size_t slots = (size_t)list->size + list->size / 2 + 1;
    if (slots < needed)
        slots = needed;
    slots += list->front;
    if (slots < FIRST_BUFFER_SLOTS)
        slots = FIRST_BUFFER_SLOTS;
    return set_capacity(list, slots < MOST_ITEMS ? slots : MOST_ITEMS);
}

/* The commonest growth, out of the list itself, needs no arithmetic and no call. */
static inline bool leave_inline_items(List *list)
{
    Ref *buffer = list->items == list->inline_items ? heap_take(BUFFERS, FIRST_BUFFER_CLASS) : NULL;
    if (buffer) {
        end_plainness(list);
        list->items = memcpy(buffer, list->inline_items, sizeof list->inline_items);
        list->room = FIRST_BUFFER_SLOTS;
    }
    return buffer;
}

static inline bool make_room(List *list, size_t added)
{
    return list->size + added <= list->room || grow(list, list->size + added);
}

static inline bool is_sparse(const List *list)
{
    return ((size_t)list->size + FIRST_BUFFER_SLOTS) * 8 < list->room;
}

/* Passes `result` through, so that the caller ends in a tail call. Failing to shrink is harmless.
 */
OUT_OF_LINE static Result shrink(List *list, Result result)
{
    set_capacity(list, 2 * (size_t)list->size + FIRST_BUFFER_SLOTS);
    return result;
}

static inline Result plain_list(List *list, ptrdiff_t size)
{
    list->head.header = TAG_PLAIN_LIST;
    memcpy(list->inline_items, empty_slots, sizeof list->inline_items);
    list->size = (uint32_t)size;
    use_inline_items(list);
    return success(&list->head);
}

OUT_OF_LINE static Result list_new_slowly(ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    List *list = heap_allocate(OBJECTS, sizeof(List));
    if (!list)
        return failure(CORE_NO_MEMORY);
    if (size <= INLINE_ITEMS)
        return plain_list(list, size);
    plain_list(list, 0);
    bool has_room =
        (size <= FIRST_BUFFER_SLOTS && leave_inline_items(list)) || grow(list, (size_t)size);
    if (!has_room) {
        heap_free(list);
        return failure(CORE_NO_MEMORY);
    }
    list->size = (uint32_t)size;
    memset(list->items, 0, (size_t)size * sizeof(Ref));
    return success(&list->head);
}

Result list_new(ptrdiff_t size)
{
    List *list = LIKELY((size_t)size <= INLINE_ITEMS) ? heap_take(OBJECTS, LIST_CLASS) : NULL;
    return LIKELY(list) ? plain_list(list, size) : list_new_slowly(size);
}

ptrdiff_t list_size(const Object *list)
{
    return as_list(list)->size;
}

ptrdiff_t list_capacity(const Object *list)
{
    return (ptrdiff_t)as_list(list)->front + as_list(list)->room;
}

Result list_get(const Object *list, ptrdiff_t index)
{
    return in_range(index, list_size(list)) ? slot_item(as_list(list)->items[index])
                                            : failure(CORE_BAD_INDEX);
}

CoreStatus list_set(Object *list, ptrdiff_t index, Object *item)
{
    if (UNLIKELY(!in_range(index, list_size(list))))
        return CORE_BAD_INDEX;
    Ref old = as_list(list)->items[index];
    as_list(list)->items[index] = share(item);
    if (UNLIKELY(old >= EMPTY_REFS))
        object_release(object_at(tuned_heap.base, old));
    return CORE_OK;
}

OUT_OF_LINE static CoreStatus grow_and_append(Object *object, Object *item)
{
    List *list = as_list(object);
    return leave_inline_items(list) || grow(list, (size_t)list->size + 1)
               ? list_append(object, item)
               : CORE_NO_MEMORY;
}

CoreStatus list_append(Object *object, Object *item)
{
    List *list = as_list(object);
    uint32_t size = list->size;
    if (UNLIKELY(size == list->room))
        return grow_and_append(object, item);
    Ref *items = list->items;
    list->size = size + 1;
    items[size] = share(item);
    return CORE_OK;
}

CoreStatus list_insert(Object *object, ptrdiff_t index, Object *item)
{
    List *list = as_list(object);
    size_t at = (size_t)insertion_point(index, list->size);
    if (list->front && at < list->size / 2) {
        shift_start(list, -1);
        move_slots(list->items, list->items + 1, at);
    } else if (make_room(list, 1)) {
        move_slots(list->items + at + 1, list->items + at, list->size - at);
    } else {
        return CORE_NO_MEMORY;
    }
    list->size++;
    list->items[at] = share(item);
    return CORE_OK;
}

static inline Result shrunk_if_sparse(List *list, Result result)
{
    return UNLIKELY(is_sparse(list)) ? shrink(list, result) : result;
}

OUT_OF_LINE static Result close_gap(List *list, size_t low, size_t count, Result result)
{
    size_t after = list->size - low - count;
    if (low < after) {
        move_slots(list->items + count, list->items, low);
        shift_start(list, (ptrdiff_t)count);
    } else {
        move_slots(list->items + low, list->items + low + count, after);
    }
    list->size -= (uint32_t)count;
    return shrunk_if_sparse(list, result);
}

Result list_pop(Object *object, ptrdiff_t index)
{
    List *list = as_list(object);
    if (UNLIKELY(!in_range(index, list->size)))
        return failure(CORE_BAD_INDEX);
    end_plainness(list);
    Result item = success(object_at(tuned_heap.base, list->items[index]));
    if (UNLIKELY(index + 1 != list->size)) {
        if (index)
            return close_gap(list, (size_t)index, 1, item);
        shift_start(list, 1);
    }
    list->size--;
    return shrunk_if_sparse(list, item);
}

CoreStatus list_extend(Object *object, Object *other)
{
    List *list = as_list(object);
    size_t added = as_list(other)->size;
    if (!make_room(list, added))
        return CORE_NO_MEMORY;
    const Ref *source = as_list(other)->items;
    Ref *target = list->items + list->size;
    const char *base = tuned_heap.base;
    for (size_t i = 0; i < added; i++)
        object_at(base, target[i] = source[i])->header += ONE_REFERENCE;
    list->size += (uint32_t)added;
    return CORE_OK;
}

CoreStatus list_delete_slice(Object *object, ptrdiff_t low, ptrdiff_t high)
{
    List *list = as_list(object);
    low = clamp(low, 0, list->size);
    size_t count = (size_t)(clamp(high, low, list->size) - low);
    if (count == 0)
        return CORE_OK;
    release_slots(list->items + low, count);
    end_plainness(list);
    return close_gap(list, (size_t)low, count, success(object)).status;
}

CoreStatus list_remove(Object *list, Object *item)
{
    for (ptrdiff_t i = 0; i < list_size(list); i++)
        if (items_equal(list_get(list, i).object, item))
            return list_delete_slice(list, i, i + 1);
    return CORE_NOT_FOUND;
}

void list_clear(Object *object)
{
    List *list = as_list(object);
    end_plainness(list);
    release_slots(list->items, list->size);
    if (list_buffer(list) != list->inline_items)
        heap_free(list_buffer(list));
    list->size = 0;
    use_inline_items(list);
}
