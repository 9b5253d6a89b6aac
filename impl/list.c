/* Lists: a header of fixed size, and a buffer that holds more slots than items so that most
 * appends allocate nothing. growth.h says how many more. Dead headers are kept for reuse, as
 * they are all alike; buffers are not. */
#include "list.h"

#include "alloc/memory.h"
#include "growth.h"

#include <assert.h>
#include <string.h>

static_assert(POLICY_LISTFREELIST >= 0, "a cap is a count");
static_assert(POLICY_SHRINK == 0 || POLICY_SHRINK >= 2, "a full list must not shrink");

enum { STACK_SLICE_ITEMS = 8 };

static PER_THREAD Object *list_free_list[POLICY_LISTFREELIST + 1];
static PER_THREAD int list_free_count;

static void list_destroy(Object *object);
static const Type list_type = {KIND_LIST, list_destroy};

/* A buffer of no slots is still a block. */
static size_t buffer_bytes(ptrdiff_t slots)
{
    return slots > 0 ? (size_t)slots * sizeof(Object *) : 1;
}

static bool set_capacity(List *list, ptrdiff_t capacity)
{
    Object **items = memory_resize(FOR_BUFFER, list->items, buffer_bytes(list->allocated),
                                   buffer_bytes(capacity));
    if (UNLIKELY(!items))
        return false;
    if (POLICY_ROUNDUP)
        capacity = (ptrdiff_t)(memory_usable_bytes(FOR_BUFFER, items) / sizeof(Object *));
    list->items = items;
    list->allocated = capacity;
    return true;
}

static GrowthRequest request(const List *list, ptrdiff_t needed)
{
    return (GrowthRequest){.size = list->head.size,
                           .capacity = at_least(0, list->allocated),
                           .needed = needed,
                           .factor = POLICY_GROWTH_FACTOR,
                           .constant = POLICY_GROWTH_CONSTANT,
                           .first = POLICY_FIRST};
}

OUT_OF_LINE static CoreStatus grow(List *list, ptrdiff_t needed)
{
    if (needed > CORE_MAX_SIZE)
        return CORE_TOO_LARGE;
    ptrdiff_t capacity = growth_next_capacity(POLICY_GROWTH, request(list, needed));
    return set_capacity(list, capacity) ? CORE_OK : CORE_NO_MEMORY;
}

static CoreStatus make_room(List *list, ptrdiff_t needed)
{
    return UNLIKELY(needed > list->allocated) ? grow(list, needed) : CORE_OK;
}

/* If the allocator refuses, the list just keeps its larger buffer. */
OUT_OF_LINE static void shrink(List *list, ptrdiff_t size)
{
    ptrdiff_t capacity = growth_shrunk_capacity(POLICY_GROWTH, request(list, size));
    if (growth_asks_again(POLICY_GROWTH, POLICY_FIRST) || capacity != list->allocated)
        set_capacity(list, capacity);
}

/* Every removal ends with this call, as it does with list_resize in CPython. */
CPYTHON_CALL static void cut_to(List *list, ptrdiff_t size)
{
    if (POLICY_SHRINK && UNLIKELY(size < list->allocated / at_least(1, POLICY_SHRINK)) &&
        list->allocated > POLICY_SHRINK_ABOVE)
        shrink(list, size);
    list->head.size = size;
}

/* CPython inserts with a loop, not memmove. Its builds vectorise that loop to two slots a step. */
static void open_slot(List *list, ptrdiff_t index)
{
    Object **items = list->items;
    ptrdiff_t end = list->head.size;
    for (; end - 2 >= index; end -= 2)
        memmove(items + end - 1, items + end - 2, 2 * sizeof(Object *));
    if (end > index)
        items[end] = items[index];
    COUNT(bytes_moved, (size_t)(list->head.size - index) * sizeof(Object *));
}

/* Slides everything from `from` to the end of the list down to `to`. */
static void move_tail(List *list, ptrdiff_t from, ptrdiff_t to)
{
    size_t bytes = (size_t)(list->head.size - from) * sizeof(Object *);
    if (bytes)
        memmove(list->items + to, list->items + from, bytes);
    COUNT(bytes_moved, bytes);
}

static inline Object *header_obtain(bool may_reuse)
{
    if (POLICY_FREELIST && may_reuse && list_free_count > 0) {
        COUNT(list_hits, 1);
        Object *header = list_free_list[--list_free_count];
        object_revive(header);
        return header;
    }
    COUNT(list_misses, 1);
    return container_allocate(&list_type, sizeof(List));
}

static void header_discard(Object *header)
{
    if (POLICY_FREELIST && list_free_count < POLICY_LISTFREELIST)
        list_free_list[list_free_count++] = header;
    else
        container_free(header, sizeof(List));
}

void list_clear_free_list(void)
{
    while (list_free_count > 0)
        container_free(list_free_list[--list_free_count], sizeof(List));
}

static ALWAYS_INLINE Result list_make(ptrdiff_t size, bool may_reuse_header)
{
    if (UNLIKELY(check_size(size)))
        return failure(check_size(size));
    List *list = as_list(header_obtain(may_reuse_header));
    if (UNLIKELY(!list))
        return failure(CORE_NO_MEMORY);
    list->head.size = size;
    list->items = NULL;
    list->allocated = 0;
    if (size > 0) {
        if (!set_capacity(list, size)) {
            header_discard(&list->head);
            return failure(CORE_NO_MEMORY);
        }
        memset(list->items, 0, buffer_bytes(size));
    }
    container_track(&list->head);
    return success(&list->head);
}

Result list_new(ptrdiff_t size)
{
    return list_make(size, true);
}

Result list_new_afresh(ptrdiff_t size)
{
    return list_make(size, false);
}

void list_clear(Object *object)
{
    List *list = as_list(object);
    List old = *list;
    if (!old.items)
        return;
    list->items = NULL;
    list->head.size = list->allocated = 0;
    release_all(old.items, old.head.size);
    memory_free(FOR_BUFFER, old.items, buffer_bytes(old.allocated));
}

static void list_destroy(Object *object)
{
    container_untrack(object);
    ThreadState *guard = is_own_destructor(object, list_destroy) ? thread_state() : NULL;
    if (guard && !destruction_begin(guard, object))
        return;
    list_clear(object);
    header_discard(object);
    if (guard)
        destruction_end(guard);
}

ptrdiff_t list_size(const Object *list)
{
    return list->size;
}

ptrdiff_t list_capacity(const Object *list)
{
    return as_list(list)->allocated;
}

Result list_get(const Object *list, ptrdiff_t index)
{
    return in_range(index, list->size) ? success(as_list(list)->items[index])
                                       : failure(CORE_BAD_INDEX);
}

CoreStatus list_set(Object *list, ptrdiff_t index, Object *item)
{
    if (!in_range(index, list->size))
        return CORE_BAD_INDEX;
    Object *old = as_list(list)->items[index];
    retain(item);
    as_list(list)->items[index] = item;
    release(old);
    return CORE_OK;
}

static CoreStatus fill_spare_slot(List *list, Object *item)
{
    ptrdiff_t size = list->head.size;
    retain(item);
    list->items[size] = item;
    list->head.size = size + 1;
    return CORE_OK;
}

/* Apart, as in CPython, so that an append with a slot to spare need not save any register. */
CPYTHON_CALL static CoreStatus grow_and_append(List *list, Object *item)
{
    CoreStatus status = grow(list, list->head.size + 1);
    return status ? status : fill_spare_slot(list, item);
}

CoreStatus list_append(Object *object, Object *item)
{
    List *list = as_list(object);
    return UNLIKELY(object->size >= list->allocated) ? grow_and_append(list, item)
                                                     : fill_spare_slot(list, item);
}

CoreStatus list_insert(Object *object, ptrdiff_t index, Object *item)
{
    List *list = as_list(object);
    CoreStatus status = make_room(list, object->size + 1);
    if (status)
        return status;
    index = insertion_point(index, object->size);
    open_slot(list, index);
    retain(item);
    list->items[index] = item;
    object->size++;
    return CORE_OK;
}

CoreStatus list_extend(Object *object, Object *other)
{
    List *list = as_list(object);
    ptrdiff_t size = object->size;
    ptrdiff_t added = other->size;
    if (added == 0)
        return CORE_OK;
    /* From 3.10 a list with no buffer gets no headroom, only the odd slot that a 16-byte
     * size class would waste. */
    if (POLICY_EXTEND_PRESIZES && !list->items && added > POLICY_FIRST &&
        !set_capacity(list, round_up(added, 2)))
        return CORE_NO_MEMORY;
    CoreStatus status = make_room(list, size + added);
    if (status)
        return status;
    Object **source = as_list(other)->items; /* only now: `other` may be this list, just moved */
    for (ptrdiff_t i = 0; i < added; i++) {
        retain(source[i]);
        list->items[size + i] = source[i];
    }
    object->size = size + added;
    return CORE_OK;
}

CoreStatus list_delete_slice(Object *object, ptrdiff_t low, ptrdiff_t high)
{
    List *list = as_list(object);
    low = clamp(low, 0, object->size);
    ptrdiff_t count = clamp(high, low, object->size) - low;
    if (count == object->size) {
        list_clear(object);
        return CORE_OK;
    }
    if (count == 0)
        return CORE_OK;

    /* In CPython a dying item can run code that looks at the list, so the items are set
     * aside and released once the list is whole again. */
    Object *on_stack[STACK_SLICE_ITEMS];
    Object **removed =
        count > STACK_SLICE_ITEMS ? memory_allocate(FOR_OBJECT, buffer_bytes(count)) : on_stack;
    if (!removed)
        return CORE_NO_MEMORY;
    memcpy(removed, list->items + low, buffer_bytes(count));
    move_tail(list, low + count, low);
    cut_to(list, object->size - count);
    release_all(removed, count);
    if (removed != on_stack)
        memory_free(FOR_OBJECT, removed, buffer_bytes(count));
    return CORE_OK;
}

Result list_pop(Object *object, ptrdiff_t index)
{
    List *list = as_list(object);
    if (!in_range(index, object->size))
        return failure(CORE_BAD_INDEX);
    Object *item = list->items[index];
    /* Up to 3.11, popping any item but the last is deleting a slice. */
    bool is_slice =
        POLICY_LAST_POP_FREES ? POLICY_SHRINK && object->size == 1 : index < object->size - 1;
    if (is_slice) {
        retain(item);
        list_delete_slice(object, index, index + 1);
    } else {
        move_tail(list, index + 1, index);
        cut_to(list, object->size - 1);
    }
    return success(item);
}

CoreStatus list_remove(Object *list, Object *item)
{
    for (ptrdiff_t i = 0; i < list->size; i++)
        if (items_equal(as_list(list)->items[i], item))
            return list_delete_slice(list, i, i + 1);
    return CORE_NOT_FOUND;
}
