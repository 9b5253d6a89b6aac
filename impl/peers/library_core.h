/* core.h on top of any growable array of `Object *`, in C or C++. Define the type `Items` and the
 * functions below, then include this file. examples/ has three such cores.
 *
 *     void items_start(Items *)                        makes an empty array in raw memory
 *     void items_free(Items *)
 *     Object **items_data(Items *)                     the items, side by side
 *     ptrdiff_t items_size(Items *)
 *     void items_push(Items *, Object *)
 *     void items_pop(Items *)                          drops the last item
 *     void items_insert(Items *, ptrdiff_t index, Object *)
 *     void items_add(Items *, ptrdiff_t count)         appends that many, of any value
 *     void items_erase(Items *, ptrdiff_t low, ptrdiff_t count)
 *
 * In C++, a type with the methods of std::vector needs none of them; one that is defined wins.
 * If the arrays share no state, define ITEMS_ARE_INDEPENDENT, and the core serves threads.
 * To have spare slots reported, go on to define list_capacity, from `items_of(list)`.
 *
 * The rest is what a C programmer would write: a tuple is one block, there is no collector to keep
 * informed, and reference counting is the same as the model's. The functions cannot report a
 * failure, so such a core says that it aborts when memory runs out. */
#include "alloc/memory.h"
#include "result.h"

#include <string.h>

#ifdef __cplusplus
#include "vector_methods.h"
#endif

// NOLINTBEGIN(misc-definitions-in-headers): one file of a core includes this, once

struct Object {
    union {
        ptrdiff_t references;
        Object *next_dead;
    };
    ObjectKind kind;
    int32_t size; /* a tuple's items, or the bytes of an integer or string */
};

typedef struct {
    Object head;
    Items items;
} List;

const bool core_aborts_without_memory = true;

static Object empty_tuple;

static Object **slots_of(const Object *object)
{
    return (Object **)(object + 1);
}

static Items *items_of(const Object *list)
{
    return &((List *)list)->items;
}

static size_t block_bytes(ObjectKind kind, ptrdiff_t size)
{
    if (kind == KIND_LIST)
        return sizeof(List);
    return sizeof(Object) + (size_t)size * (kind == KIND_TUPLE ? sizeof(Object *) : 1);
}

static inline Object *object_new(ObjectKind kind, ptrdiff_t size)
{
    if (UNLIKELY(size > INT32_MAX))
        return NULL;
    Object *object = (Object *)memory_allocate(FOR_OBJECT, block_bytes(kind, size));
    if (object) {
        object->references = 1;
        object->kind = kind;
        object->size = (int32_t)size;
    }
    return object;
}

/* Items that die join a chain, so there is no recursion to overflow the stack. */
static inline Object *drop_all(Object **items, ptrdiff_t count, Object *dead)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        Object *item = items[i];
        if (item && UNLIKELY(--item->references == 0)) {
            item->next_dead = dead;
            dead = item;
        }
    }
    return dead;
}

static void destroy_all(Object *dead)
{
    while (dead) {
        Object *object = dead;
        dead = dead->next_dead;
        if (object->kind == KIND_TUPLE) {
            dead = drop_all(slots_of(object), object->size, dead);
        } else if (object->kind == KIND_LIST) {
            dead = drop_all(items_data(items_of(object)), items_size(items_of(object)), dead);
            items_free(items_of(object));
        }
        memory_free(FOR_OBJECT, object, block_bytes(object->kind, object->size));
    }
}

CoreStatus core_start(void)
{
    empty_tuple.references = 1;
    empty_tuple.kind = KIND_TUPLE;
    return CORE_OK;
}

#ifdef ITEMS_ARE_INDEPENDENT
CoreStatus core_enter_thread(void)
{
    return CORE_OK;
}
#endif

void core_clear_free_lists(void) {}

void object_retain(Object *object)
{
    object->references++;
}

/* A count of 0 reads as the end of the chain. */
void object_release(Object *object)
{
    if (--object->references == 0)
        destroy_all(object);
}

ptrdiff_t object_references(const Object *object)
{
    return object->references;
}

ObjectKind object_kind(const Object *object)
{
    return object->kind;
}

static Result item_new(ObjectKind kind, const void *value, size_t bytes)
{
    Object *item = object_new(kind, (ptrdiff_t)bytes);
    if (item)
        memcpy(item + 1, value, bytes);
    return allocated(item);
}

Result int_new(int64_t value)
{
    return item_new(KIND_INT, &value, sizeof value);
}

int64_t int_value(const Object *integer)
{
    return *(const int64_t *)(integer + 1);
}

Result string_new(const char *text)
{
    return item_new(KIND_STRING, text, strlen(text) + 1);
}

const char *string_text(const Object *string)
{
    return (const char *)(string + 1);
}

Result tuple_new(ptrdiff_t size)
{
    if (UNLIKELY(check_size(size)))
        return failure(check_size(size));
    if (UNLIKELY(size == 0) && !CORE_THREADS) { /* threads cannot share its count */
        object_retain(&empty_tuple);
        return success(&empty_tuple);
    }
    Object *tuple = object_new(KIND_TUPLE, size);
    if (tuple)
        memset(slots_of(tuple), 0, (size_t)size * sizeof(Object *));
    return allocated(tuple);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return tuple->size;
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple->size) ? success(slots_of(tuple)[index]) : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    item->references++;
    slots_of(tuple)[index] = item;
}

Result list_new(ptrdiff_t size)
{
    if (UNLIKELY(check_size(size)))
        return failure(check_size(size));
    Object *list = object_new(KIND_LIST, 0);
    if (UNLIKELY(!list))
        return failure(CORE_NO_MEMORY);
    items_start(items_of(list));
    if (size) {
        items_add(items_of(list), size);
        memset(items_data(items_of(list)), 0, (size_t)size * sizeof(Object *));
    }
    return success(list);
}

ptrdiff_t list_size(const Object *list)
{
    return items_size(items_of(list));
}

Result list_get(const Object *list, ptrdiff_t index)
{
    return in_range(index, list_size(list)) ? success(items_data(items_of(list))[index])
                                            : failure(CORE_BAD_INDEX);
}

CoreStatus list_set(Object *list, ptrdiff_t index, Object *item)
{
    if (!in_range(index, list_size(list)))
        return CORE_BAD_INDEX;
    Object **slot = items_data(items_of(list)) + index;
    Object *old = *slot;
    item->references++;
    *slot = item;
    if (old)
        object_release(old);
    return CORE_OK;
}

CoreStatus list_append(Object *list, Object *item)
{
    item->references++;
    items_push(items_of(list), item);
    return CORE_OK;
}

CoreStatus list_insert(Object *list, ptrdiff_t index, Object *item)
{
    item->references++;
    items_insert(items_of(list), insertion_point(index, list_size(list)), item);
    return CORE_OK;
}

Result list_pop(Object *list, ptrdiff_t index)
{
    Result item = list_get(list, index);
    if (UNLIKELY(item.status))
        return item;
    if (index == list_size(list) - 1)
        items_pop(items_of(list));
    else
        items_erase(items_of(list), index, 1);
    return item;
}

CoreStatus list_extend(Object *list, Object *other)
{
    ptrdiff_t size = list_size(list);
    ptrdiff_t added = list_size(other);
    if (added == 0)
        return CORE_OK;
    items_add(items_of(list), added);
    Object **source = items_data(items_of(other));
    Object **target = items_data(items_of(list)) + size;
    for (ptrdiff_t i = 0; i < added; i++) {
        target[i] = source[i];
        source[i]->references++;
    }
    return CORE_OK;
}

CoreStatus list_delete_slice(Object *list, ptrdiff_t low, ptrdiff_t high)
{
    low = clamp(low, 0, list_size(list));
    ptrdiff_t count = clamp(high, low, list_size(list)) - low;
    if (count > 0) {
        Object *dead = drop_all(items_data(items_of(list)) + low, count, NULL);
        items_erase(items_of(list), low, count);
        destroy_all(dead);
    }
    return CORE_OK;
}

CoreStatus list_remove(Object *list, Object *item)
{
    for (ptrdiff_t i = 0; i < list_size(list); i++) {
        const Object *found = items_data(items_of(list))[i];
        if (found->kind == item->kind && found->size == item->size &&
            memcmp(found + 1, item + 1, (size_t)item->size) == 0)
            return list_delete_slice(list, i, i + 1);
    }
    return CORE_NOT_FOUND;
}

void list_clear(Object *list)
{
    list_delete_slice(list, 0, PTRDIFF_MAX);
}

// NOLINTEND(misc-definitions-in-headers)
