/* Lists. The first nine items live in the list itself; after that, in a buffer that grows in
 * place when it can. An edit in a buffer moves whichever side of it is shorter, or, if the
 * list is spread, part of a segment. */
#include "segments.h"

enum { FIRST_BUFFER_SLOTS = 32, SMALL_SLOTS = 256, LARGE_SLOTS = 8192 };
enum { FIRST_BUFFER_CLASS = FIRST_BUFFER_SLOTS * sizeof(Ref) / GRAIN_BYTES };

/* With room to spare for a buffer's rounding up. */
static const size_t LONGEST_LIST = UINT32_MAX - PAGE_BYTES;

static inline void move_slots(Ref *to, const Ref *from, size_t count)
{
    if (count)
        memmove(to, from, count * sizeof(Ref));
}

static inline size_t front_of(const List *list)
{
    return has_buffer(list) ? list->front : 0;
}

/* Moves the list's start in its buffer by `by` slots, without moving any item. */
static inline void shift_start(List *list, ptrdiff_t by)
{
    list->items += by;
    list->front += (uint32_t)by;
    list->room -= (uint32_t)by;
}

static inline void use_buffer(List *list, Ref *buffer, size_t slots, size_t front)
{
    set_tag(&list->head, TAG_BUFFERED_LIST);
    list->items = buffer + front;
    list->front = (uint32_t)front;
    list->credit = 0;
    list->room = (uint32_t)(slots - front);
    list->shrink_below =
        (uint32_t)(slots / 8 > FIRST_BUFFER_SLOTS ? slots / 8 - FIRST_BUFFER_SLOTS : 0);
}

static bool set_capacity(List *list, size_t slots)
{
    bool had_buffer = has_buffer(list);
    Ref *old = list->items - front_of(list);
    if (had_buffer && slots >= LARGE_SLOTS && list->front + list->size < slots &&
        block_resize_in_place(old, slots * sizeof(Ref))) {
        use_buffer(list, old, block_bytes(old) / sizeof(Ref), list->front);
        return true;
    }
    Ref *buffer = block_allocate(BUFFERS, slots * sizeof(Ref));
    if (!buffer)
        return false;
    move_slots(buffer, list->items, list->size);
    if (had_buffer)
        block_free(old);
    use_buffer(list, buffer, block_bytes(buffer) / sizeof(Ref), 0);
    return true;
}

/* A small buffer wastes little and must be copied; a large one can often grow in place. */
static size_t next_capacity(size_t size)
{
    if (size < SMALL_SLOTS)
        return 3 * size;
    return size < LARGE_SLOTS ? 2 * size : size + size / 2;
}

/* Slots freed at the front are used first, if there are enough to pay for the move. */
OUT_OF_LINE static bool grow(List *list, size_t needed)
{
    if (needed > LONGEST_LIST)
        return false;
    size_t front = front_of(list);
    if (needed + list->size / 8 <= front + list->room) {
        move_slots(list_buffer(list), list->items, list->size);
        shift_start(list, -(ptrdiff_t)front);
        return true;
    }
    size_t slots = next_capacity(list->size);
    if (slots < needed)
        slots = needed;
    slots += front;
    if (slots < FIRST_BUFFER_SLOTS)
        slots = FIRST_BUFFER_SLOTS;
    return set_capacity(list, slots < LONGEST_LIST ? slots : LONGEST_LIST);
}

/* The commonest growth, out of the list itself, needs no arithmetic and no call. */
static inline bool leave_inline_items(List *list)
{
    Ref *buffer = has_buffer(list) ? NULL : block_take(BUFFERS, FIRST_BUFFER_CLASS);
    if (buffer) {
        memcpy(buffer, list->inline_items, sizeof list->inline_items);
        use_buffer(list, buffer, FIRST_BUFFER_SLOTS, 0);
    }
    return buffer;
}

static inline bool make_room(List *list, size_t added)
{
    size_t needed = list->size + added;
    return LIKELY(needed <= list->room) ||
           (needed <= FIRST_BUFFER_SLOTS && leave_inline_items(list)) || grow(list, needed);
}

static inline Result list_in(List *block, size_t size)
{
    block->head.header = TAG_INLINE_LIST;
    start_inline(block, size);
    return success(&block->head);
}

OUT_OF_LINE static Result list_new_slowly(ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    List *list = block_allocate(OBJECTS, sizeof(List));
    if (!list)
        return failure(CORE_NO_MEMORY);
    list_in(list, 0);
    if (!make_room(list, (size_t)size)) {
        block_free(list);
        return failure(CORE_NO_MEMORY);
    }
    list->size = (uint32_t)size;
    memset(list->items, 0, (size_t)size * sizeof(Ref));
    return success(&list->head);
}

Result list_new(ptrdiff_t size)
{
    List *list = LIKELY((size_t)size <= INLINE_ITEMS) ? block_take(OBJECTS, LIST_CLASS) : NULL;
    if (UNLIKELY(!list))
        return list_new_slowly(size);
    return list_in(list, (size_t)size);
}

Result list_new_afresh(ptrdiff_t size) __attribute__((alias("list_new")));

static inline size_t size_of_list(const List *list)
{
    return UNLIKELY(is_spread(list)) ? list->spread.size : list->size;
}

ptrdiff_t list_size(const Object *list)
{
    return (ptrdiff_t)size_of_list(as_list(list));
}

/* Only a list that is being sorted has no slots. */
ptrdiff_t list_capacity(const Object *object)
{
    const List *list = as_list(object);
    size_t slots = is_spread(list) ? list->spread.capacity : front_of(list) + list->room;
    return slots ? (ptrdiff_t)slots : -1;
}

/* For an index that a fast path has turned away. NULL if it is out of range. */
static Ref *spread_slot(List *list, ptrdiff_t index)
{
    return (size_t)index < size_of_list(list) ? segments_find(list, (size_t)index) : NULL;
}

OUT_OF_LINE static Result get_slowly(List *list, ptrdiff_t index)
{
    const Ref *slot = spread_slot(list, index);
    return slot ? slot_item(*slot) : failure(CORE_BAD_INDEX);
}

Result list_get(const Object *object, ptrdiff_t index)
{
    List *list = as_list(object);
    if (UNLIKELY(!in_range(index, list->size)))
        return get_slowly(list, index);
    return slot_item(list->items[index]);
}

OUT_OF_LINE static CoreStatus release_replaced(Ref old)
{
    object_release(object_at(tuned_heap.base, old));
    return CORE_OK;
}

static inline CoreStatus replace_item(Ref *slot, Object *item)
{
    Ref old = *slot;
    *slot = share(item);
    return UNLIKELY(old >= EMPTY_REFS) ? release_replaced(old) : CORE_OK;
}

OUT_OF_LINE static CoreStatus set_slowly(List *list, ptrdiff_t index, Object *item)
{
    Ref *slot = spread_slot(list, index);
    return slot ? replace_item(slot, item) : CORE_BAD_INDEX;
}

CoreStatus list_set(Object *object, ptrdiff_t index, Object *item)
{
    List *list = as_list(object);
    if (UNLIKELY(!in_range(index, list->size)))
        return set_slowly(list, index, item);
    return replace_item(&list->items[index], item);
}

/* Without the memory for it, the list stays as it is. */
OUT_OF_LINE static void spread(List *list)
{
    size_t slots = segments_capacity(list->size);
    if (slots <= (size_t)list->front + list->room ||
        (slots <= LONGEST_LIST && set_capacity(list, slots)))
        segments_spread(list);
}

/* Adds `count` slots at the end, and returns them, or NULL. */
static inline Ref *add_slots(List *list, size_t count)
{
    Ref *slots = UNLIKELY(is_spread(list)) ? segments_open(list, list->spread.size, count) : NULL;
    if (!slots && make_room(list, count)) {
        slots = list->items + list->size;
        list->size += (uint32_t)count;
    }
    return slots;
}

OUT_OF_LINE static CoreStatus append_slowly(List *list, Object *item)
{
    Ref *slot = add_slots(list, 1);
    if (!slot)
        return CORE_NO_MEMORY;
    *slot = share(item);
    return CORE_OK;
}

CoreStatus list_append(Object *object, Object *item)
{
    List *list = as_list(object);
    if (UNLIKELY(list->size == list->room))
        return append_slowly(list, item);
    Ref *slot = &list->items[list->size++];
    *slot = share(item);
    return CORE_OK;
}

CoreStatus list_extend(Object *object, Object *other)
{
    if (UNLIKELY(is_spread(as_list(other))))
        segments_gather(as_list(other));
    size_t added = as_list(other)->size;
    Ref *target = add_slots(as_list(object), added);
    if (!target)
        return CORE_NO_MEMORY;
    const Ref *source = as_list(other)->items;
    const char *base = tuned_heap.base;
    for (size_t i = 0; i < added; i++)
        object_at(base, target[i] = source[i])->header += ONE_REFERENCE;
    return CORE_OK;
}

CoreStatus list_insert(Object *object, ptrdiff_t index, Object *item)
{
    List *list = as_list(object);
    size_t at = (size_t)insertion_point(index, (ptrdiff_t)size_of_list(list));
    Ref *gap = is_spread(list) ? segments_open(list, at, 1) : NULL;
    if (gap) {
        *gap = share(item);
        return CORE_OK;
    }
    size_t moved = list->size - at;
    if (front_of(list) && at < moved) {
        shift_start(list, -1);
        move_slots(list->items, list->items + 1, moved = at);
    } else if (make_room(list, 1)) {
        move_slots(list->items + at + 1, list->items + at, moved);
    } else {
        return CORE_NO_MEMORY;
    }
    list->size++;
    list->items[at] = share(item);
    if (deserves_spreading(list, moved))
        spread(list);
    return CORE_OK;
}

/* In a list that is not spread. Failing to shrink is harmless. */
static void close_gap(List *list, size_t low, size_t count)
{
    size_t moved = list->size - low - count;
    list->size -= (uint32_t)count;
    if (has_buffer(list) && low < moved) {
        move_slots(list->items + count, list->items, moved = low);
        shift_start(list, (ptrdiff_t)count);
    } else {
        move_slots(list->items + low, list->items + low + count, moved);
        for (size_t i = list->size; !has_buffer(list) && i < list->size + count; i++)
            list->items[i] = empty_slots[i];
    }
    if (UNLIKELY(list->size < list->shrink_below))
        set_capacity(list, 2 * (size_t)list->size + FIRST_BUFFER_SLOTS);
    else if (deserves_spreading(list, moved))
        spread(list);
}

static inline Result popped(Ref ref)
{
    return success(object_at(tuned_heap.base, ref));
}

OUT_OF_LINE static Result pop_anywhere(List *list, size_t index)
{
    if (index >= size_of_list(list))
        return failure(CORE_BAD_INDEX);
    Ref ref;
    if (is_spread(list)) {
        segments_cut(list, index, 1, &ref);
    } else {
        ref = list->items[index];
        close_gap(list, index, 1);
    }
    return popped(ref);
}

/* A queue's pop: a move of a known size, or none. */
static inline Result pop_first(List *list)
{
    Result item = popped(list->items[0]);
    list->size--;
    if (has_buffer(list)) {
        shift_start(list, 1);
    } else {
        Ref rest[INLINE_ITEMS - 1];
        memcpy(rest, list->inline_items + 1, sizeof rest);
        memcpy(list->inline_items, rest, sizeof rest);
        list->inline_items[INLINE_ITEMS - 1] = empty_slots[INLINE_ITEMS - 1];
    }
    return item;
}

Result list_pop(Object *object, ptrdiff_t index)
{
    List *list = as_list(object);
    if (LIKELY((size_t)index + 1 == list->size && index >= list->shrink_below)) {
        Result item = popped(list->items[index]);
        list->items[index] = empty_slots[0];
        list->size = (uint32_t)index;
        return item;
    }
    if (LIKELY(index == 0 && list->size > list->shrink_below))
        return pop_first(list);
    return pop_anywhere(list, (size_t)index);
}

CoreStatus list_delete_slice(Object *object, ptrdiff_t low, ptrdiff_t high)
{
    List *list = as_list(object);
    ptrdiff_t size = (ptrdiff_t)size_of_list(list);
    low = clamp(low, 0, size);
    size_t count = (size_t)(clamp(high, low, size) - low);
    if (count == 0)
        return CORE_OK;
    if (UNLIKELY(is_spread(list))) {
        if (count <= LONGEST_CUT) {
            Ref cut[LONGEST_CUT];
            segments_cut(list, (size_t)low, count, cut);
            release_slots(cut, count);
            return CORE_OK;
        }
        segments_gather(list);
    }
    release_slots(list->items + low, count);
    close_gap(list, (size_t)low, count);
    return CORE_OK;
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
    if (!has_buffer(list)) {
        list_delete_slice(object, 0, list->size);
        return;
    }
    segments_gather(list);
    release_slots(list->items, list->size);
    block_free(list_buffer(list));
    set_tag(object, TAG_INLINE_LIST);
    start_inline(list, 0);
}
