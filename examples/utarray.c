/* Lists as utarray (Debian's uthash-dev):  churnbench run py3.11 ./utarray.c */
#include "core.h"

#include <utarray.h>

typedef UT_array Items;
static const UT_icd pointers = {sizeof(Object *)};

// clang-format off
static void items_start(Items *a) { utarray_init(a, &pointers); }
static void items_free(Items *a) { utarray_done(a); }
static Object **items_data(Items *a) { return (Object **)a->d; }
static ptrdiff_t items_size(Items *a) { return utarray_len(a); }
static void items_push(Items *a, Object *item) { utarray_push_back(a, &item); }
static void items_pop(Items *a) { utarray_pop_back(a); }
static void items_insert(Items *a, ptrdiff_t at, Object *item) { utarray_insert(a, &item, (unsigned)at); }
static void items_add(Items *a, ptrdiff_t n) { unsigned size = a->i + (unsigned)n; utarray_resize(a, size); }
static void items_erase(Items *a, ptrdiff_t at, ptrdiff_t n) { utarray_erase(a, (unsigned)at, (unsigned)n); }

#include "peers/library_core.h"

ptrdiff_t list_capacity(const Object *list) { return items_of(list)->n; }
