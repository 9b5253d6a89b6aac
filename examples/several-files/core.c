/* A core in several files, which links a library. Name the folder:
 *
 *     churnbench run py3.11 "./several-files,cflags=$(pkg-config --cflags
 * glib-2.0),libs=-lglib-2.0"
 *
 * Its files are optimised together, so array.c's functions cost no more for being apart. */
#include "core.h"
#include "array.h"

typedef Array Items;

// clang-format off
static void items_start(Items *a) { *a = (Array){0}; }
static void items_free(Items *a) { array_free(a); }
static Object **items_data(Items *a) { return (Object **)a->items; }
static ptrdiff_t items_size(Items *a) { return a->size; }
static void items_push(Items *a, Object *item) { *(Object **)array_open(a, a->size, 1) = item; }
static void items_pop(Items *a) { array_close(a, a->size - 1, 1); }
static void items_insert(Items *a, ptrdiff_t at, Object *item) { *(Object **)array_open(a, at, 1) = item; }
static void items_add(Items *a, ptrdiff_t n) { array_open(a, a->size, n); }
static void items_erase(Items *a, ptrdiff_t at, ptrdiff_t n) { array_close(a, at, n); }

#include "peers/library_core.h"

ptrdiff_t list_capacity(const Object *list) { return items_of(list)->capacity; }
