/* Lists as GLib's GPtrArray, which keeps its capacity to itself. */
#include "core.h"

#include <glib.h>

typedef GPtrArray *Items;

static void items_start(Items *items)
{
    *items = g_ptr_array_new();
}
static void items_free(Items *items)
{
    g_ptr_array_free(*items, TRUE);
}
static Object **items_data(Items *items)
{
    return (Object **)(*items)->pdata;
}
static ptrdiff_t items_size(Items *items)
{
    return (*items)->len;
}
static void items_push(Items *items, Object *item)
{
    g_ptr_array_add(*items, item);
}
static void items_pop(Items *items)
{
    g_ptr_array_steal_index_fast(*items, (*items)->len - 1);
}

static void items_insert(Items *items, ptrdiff_t index, Object *item)
{
    g_ptr_array_insert(*items, (int)index, item);
}

static void items_add(Items *items, ptrdiff_t count)
{
    g_ptr_array_set_size(*items, (int)((*items)->len + count));
}

static void items_erase(Items *items, ptrdiff_t low, ptrdiff_t count)
{
    g_ptr_array_remove_range(*items, (guint)low, (guint)count);
}

#define ITEMS_ARE_INDEPENDENT
#include "peers/library_core.h"
