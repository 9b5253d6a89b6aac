/* No storage at all: what the calls, the workload and a count on each object cost alone.
 * Every container is the same object, and claims to be an integer so that nothing looks inside. */
#include "result.h"

struct Object {
    ptrdiff_t references;
};

enum { ITEMS = 64 };

static Object container;
static Object items[ITEMS];
static unsigned items_made;

static CoreStatus store(Object *item)
{
    item->references++;
    return CORE_OK;
}

#define UNUSED __attribute__((unused))

CoreStatus core_start(void)
{
    return CORE_OK;
}
void core_clear_free_lists(void) {}
void object_retain(Object *object)
{
    object->references++;
}
void object_release(Object *object)
{
    object->references--;
}
ptrdiff_t object_references(const Object *object)
{
    return object->references;
}
ObjectKind object_kind(UNUSED const Object *object)
{
    return KIND_INT;
}
Result int_new(UNUSED int64_t value)
{
    return success(&items[items_made++ % ITEMS]);
}
int64_t int_value(UNUSED const Object *integer)
{
    return 0;
}
Result string_new(UNUSED const char *text)
{
    return int_new(0);
}
const char *string_text(UNUSED const Object *string)
{
    return "";
}
Result tuple_new(UNUSED ptrdiff_t size)
{
    return success(&container);
}
ptrdiff_t tuple_size(UNUSED const Object *tuple)
{
    return 0;
}
Result tuple_get(UNUSED const Object *tuple, UNUSED ptrdiff_t index)
{
    return success(&container);
}
void tuple_set(UNUSED Object *tuple, UNUSED ptrdiff_t index, Object *item)
{
    store(item);
}
Result list_new(UNUSED ptrdiff_t size)
{
    return success(&container);
}
ptrdiff_t list_size(UNUSED const Object *list)
{
    return 0;
}
Result list_get(UNUSED const Object *list, UNUSED ptrdiff_t index)
{
    return success(items);
}
CoreStatus list_set(UNUSED Object *list, UNUSED ptrdiff_t index, Object *item)
{
    return store(item);
}
CoreStatus list_append(UNUSED Object *list, Object *item)
{
    return store(item);
}
CoreStatus list_insert(UNUSED Object *list, UNUSED ptrdiff_t index, Object *item)
{
    return store(item);
}
Result list_pop(UNUSED Object *list, ptrdiff_t index)
{
    return success(&items[(size_t)index % ITEMS]);
}
CoreStatus list_remove(UNUSED Object *list, UNUSED Object *item)
{
    return CORE_OK;
}
CoreStatus list_extend(UNUSED Object *list, UNUSED Object *other)
{
    return CORE_OK;
}
CoreStatus list_delete_slice(UNUSED Object *list, UNUSED ptrdiff_t low, UNUSED ptrdiff_t high)
{
    return CORE_OK;
}
void list_clear(UNUSED Object *list) {}
