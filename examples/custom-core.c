/* A complete core in the plainest C: one struct for everything, on malloc. Copy it, change
 * what you are curious about, and then:
 *
 *     churnbench check ./custom-core.c
 *     churnbench run py3.11 ./custom-core.c
 *
 * core.h is the contract. result.h has the small helpers used here. */
#include "core.h"
#include "result.h"

#include <stdlib.h>
#include <string.h>

struct Object {
    ptrdiff_t references;
    ObjectKind kind;
    ptrdiff_t size;     /* items, or bytes of an integer or string */
    ptrdiff_t capacity; /* of a list */
    Object **items;     /* a list's buffer, or `tail` */
    Object *next_dead;
    Object *tail[]; /* a tuple's items, or an integer's or string's bytes */
};

static Result object_new(ObjectKind kind, ptrdiff_t size, size_t tail_bytes)
{
    Object *object = malloc(sizeof *object + tail_bytes);
    if (object)
        *object = (Object){1, kind, size, .items = kind == KIND_TUPLE ? object->tail : NULL};
    return allocated(object);
}

static Object *retained(Object *object)
{
    object->references++;
    return object;
}

/* The dead wait on a chain, since recursion would overflow the stack on a deep nest. */
void object_release(Object *object)
{
    Object *dead = --object->references == 0 ? object : NULL;
    while ((object = dead)) {
        dead = object->next_dead;
        for (ptrdiff_t i = 0; object->items && i < object->size; i++) {
            Object *item = object->items[i];
            if (item && --item->references == 0) {
                item->next_dead = dead;
                dead = item;
            }
        }
        if (object->kind == KIND_LIST)
            free(object->items);
        free(object);
    }
}

// clang-format off
CoreStatus core_start(void) { return CORE_OK; }
void core_clear_free_lists(void) {}
void object_retain(Object *object) { retained(object); }
ptrdiff_t object_references(const Object *object) { return object->references; }
ObjectKind object_kind(const Object *object) { return object->kind; }
const char *string_text(const Object *string) { return (const char *)string->tail; }
ptrdiff_t tuple_size(const Object *tuple) { return tuple->size; }
ptrdiff_t list_size(const Object *list) { return list->size; }
ptrdiff_t list_capacity(const Object *list) { return list->capacity; }
Result list_get(const Object *list, ptrdiff_t index) { return tuple_get(list, index); }
void list_clear(Object *list) { list_delete_slice(list, 0, list->size); }
// clang-format on

static Result item_new(ObjectKind kind, const void *value, size_t bytes)
{
    Result item = object_new(kind, (ptrdiff_t)bytes, bytes);
    if (item.object)
        memcpy(item.object->tail, value, bytes);
    return item;
}

Result int_new(int64_t value)
{
    return item_new(KIND_INT, &value, sizeof value);
}

int64_t int_value(const Object *integer)
{
    int64_t value;
    memcpy(&value, integer->tail, sizeof value);
    return value;
}

Result string_new(const char *text)
{
    return item_new(KIND_STRING, text, strlen(text) + 1);
}

Result tuple_new(ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    Result tuple = object_new(KIND_TUPLE, size, (size_t)size * sizeof(Object *));
    if (tuple.object)
        memset(tuple.object->tail, 0, (size_t)size * sizeof(Object *));
    return tuple;
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple->size) ? success(tuple->items[index]) : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    tuple->items[index] = retained(item);
}

/* The growth rule. */
static bool make_room(Object *list, ptrdiff_t needed)
{
    if (needed <= list->capacity)
        return true;
    ptrdiff_t capacity = 2 * needed + 2;
    Object **items = realloc(list->items, (size_t)capacity * sizeof(Object *));
    if (!items)
        return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}

/* Slides the items from `from` on over to `to`. */
static void move_tail(Object *list, ptrdiff_t from, ptrdiff_t to)
{
    if (from < list->size)
        memmove(list->items + to, list->items + from,
                (size_t)(list->size - from) * sizeof(Object *));
    list->size += to - from;
}

Result list_new(ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    Object *list = object_new(KIND_LIST, 0, 0).object;
    if (!list || !make_room(list, size)) {
        free(list);
        return failure(CORE_NO_MEMORY);
    }
    while (list->size < size)
        list->items[list->size++] = NULL;
    return success(list);
}

CoreStatus list_set(Object *list, ptrdiff_t index, Object *item)
{
    Result old = list_get(list, index);
    if (old.status == CORE_OK)
        list->items[index] = retained(item);
    if (old.object)
        object_release(old.object);
    return old.status;
}

CoreStatus list_append(Object *list, Object *item)
{
    if (!make_room(list, list->size + 1))
        return CORE_NO_MEMORY;
    list->items[list->size++] = retained(item);
    return CORE_OK;
}

CoreStatus list_insert(Object *list, ptrdiff_t index, Object *item)
{
    if (!make_room(list, list->size + 1))
        return CORE_NO_MEMORY;
    index = insertion_point(index, list->size);
    move_tail(list, index, index + 1);
    list->items[index] = retained(item);
    return CORE_OK;
}

Result list_pop(Object *list, ptrdiff_t index)
{
    Result item = list_get(list, index);
    if (item.status == CORE_OK)
        move_tail(list, index + 1, index);
    return item;
}

CoreStatus list_extend(Object *list, Object *other)
{
    ptrdiff_t added = other->size;
    if (!make_room(list, list->size + added))
        return CORE_NO_MEMORY;
    for (ptrdiff_t i = 0; i < added; i++)
        list_append(list, other->items[i]);
    return CORE_OK;
}

CoreStatus list_delete_slice(Object *list, ptrdiff_t low, ptrdiff_t high)
{
    low = clamp(low, 0, list->size);
    high = clamp(high, low, list->size);
    for (ptrdiff_t i = low; i < high; i++)
        object_release(list->items[i]);
    move_tail(list, high, low);
    return CORE_OK;
}

CoreStatus list_remove(Object *list, Object *item)
{
    for (ptrdiff_t i = 0; i < list->size; i++) {
        const Object *found = list->items[i];
        if (found->kind == item->kind && found->size == item->size &&
            memcmp(found->tail, item->tail, (size_t)item->size) == 0)
            return list_delete_slice(list, i, i + 1);
    }
    return CORE_NOT_FOUND;
}
