/* Integers and strings: just enough of each to be something for a container to hold. */
#include "alloc/memory.h"
#include "object.h"

#include <string.h>

/* Both are a header and `size` bytes of value. */
typedef struct {
    Object head;
    char value[];
} Item;

static void item_destroy(Object *item)
{
    memory_free(FOR_OBJECT, item, sizeof(Item) + (size_t)item->size);
}

static const Type int_type = {KIND_INT, item_destroy};
static const Type string_type = {KIND_STRING, item_destroy};

static Result item_new(const Type *type, const void *value, size_t bytes)
{
    Item *item = memory_allocate(FOR_OBJECT, sizeof(Item) + bytes);
    if (!item)
        return failure(CORE_NO_MEMORY);
    item->head = (Object){.references = 1, .type = type, .size = (ptrdiff_t)bytes};
    memcpy(item->value, value, bytes);
    return success(&item->head);
}

static const char *value_of(const Object *item)
{
    return ((const Item *)item)->value;
}

Result int_new(int64_t value)
{
    return item_new(&int_type, &value, sizeof value);
}

int64_t int_value(const Object *integer)
{
    int64_t value;
    memcpy(&value, value_of(integer), sizeof value);
    return value;
}

Result string_new(const char *text)
{
    return item_new(&string_type, text, strlen(text) + 1);
}

const char *string_text(const Object *string)
{
    return value_of(string);
}

bool items_equal(const Object *left, const Object *right)
{
    return left->type == right->type && left->size == right->size &&
           memcmp(value_of(left), value_of(right), (size_t)left->size) == 0;
}
