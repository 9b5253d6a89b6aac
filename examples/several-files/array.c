#include "array.h"

#include <glib.h>
#include <string.h>

#ifndef FIRST_SLOTS
#define FIRST_SLOTS 4
#endif

static void move_tail(Array *array, ptrdiff_t from, ptrdiff_t to)
{
    if (from < array->size)
        memmove(array->items + to, array->items + from,
                (size_t)(array->size - from) * sizeof(void *));
    array->size += to - from;
}

void **array_open(Array *array, ptrdiff_t index, ptrdiff_t count)
{
    if (array->size + count > array->capacity) {
        array->capacity = MAX(array->size + count, MAX(FIRST_SLOTS, 2 * array->capacity));
        array->items = g_realloc_n(array->items, (gsize)array->capacity, sizeof(void *));
    }
    move_tail(array, index, index + count);
    return array->items + index;
}

void array_close(Array *array, ptrdiff_t index, ptrdiff_t count)
{
    move_tail(array, index + count, index);
}

void array_free(Array *array)
{
    g_free(array->items);
}
