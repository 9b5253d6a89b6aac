// What library_core.h asks for, from the methods of std::vector. These are templates, so a core's
// own function of the same name is preferred, and the method need not then exist.
#ifndef VECTOR_METHODS_H
#define VECTOR_METHODS_H

#include "core.h"

#include <new>

template <class Array> static void items_start(Array *items)
{
    new (items) Array;
}

template <class Array> static void items_free(Array *items)
{
    items->~Array();
}

template <class Array> static Object **items_data(Array *items)
{
    return items->data();
}

template <class Array> static ptrdiff_t items_size(Array *items)
{
    return static_cast<ptrdiff_t>(items->size());
}

template <class Array> static void items_push(Array *items, Object *item)
{
    items->push_back(item);
}

template <class Array> static void items_pop(Array *items)
{
    items->pop_back();
}

template <class Array> static void items_insert(Array *items, ptrdiff_t index, Object *item)
{
    items->insert(items->begin() + index, item);
}

template <class Array> static void items_add(Array *items, ptrdiff_t count)
{
    items->resize(items->size() + static_cast<size_t>(count));
}

template <class Array> static void items_erase(Array *items, ptrdiff_t low, ptrdiff_t count)
{
    items->erase(items->begin() + low, items->begin() + low + count);
}

#endif
