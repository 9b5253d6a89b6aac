/* Sorting a list while the comparison may reach back into it.
 *
 * The items are taken out for the duration, so whatever the comparison does, it cannot move
 * or free the buffer being sorted. Meanwhile the list is empty with `allocated` at -1, a value
 * that no operation writes: if it is anything else afterwards, something was added. */
#include "alloc/memory.h"
#include "list.h"

#include <string.h>

typedef struct {
    ObjectLess less;
    void *context;
    Object **scratch; /* room for half the items */
} Sort;

static void merge_sort(const Sort *sort, Object **items, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(sort, items, half);
    merge_sort(sort, items + half, count - half);

    memcpy(sort->scratch, items, half * sizeof(Object *));
    size_t right = half;
    for (size_t left = 0, out = 0; left < half; out++) {
        /* Ties go to the left, which keeps the sort stable. */
        bool take_right =
            right < count && sort->less(items[right], sort->scratch[left], sort->context);
        items[out] = take_right ? items[right++] : sort->scratch[left++];
    }
}

CoreStatus list_sort(Object *object, ObjectLess less, void *context)
{
    List *list = as_list(object);
    List taken = *list;
    size_t scratch_bytes = ((size_t)object->size / 2 + 1) * sizeof(Object *);
    Sort sort = {less, context, memory_allocate(FOR_OBJECT, scratch_bytes)};
    if (!sort.scratch)
        return CORE_NO_MEMORY;

    object->size = 0;
    list->items = NULL;
    list->allocated = -1;
    merge_sort(&sort, taken.items, (size_t)taken.head.size);
    bool modified = list->allocated != -1;

    list_clear(object);
    object->size = taken.head.size;
    list->items = taken.items;
    list->allocated = taken.allocated;
    memory_free(FOR_OBJECT, sort.scratch, scratch_bytes);
    return modified ? CORE_MODIFIED : CORE_OK;
}
