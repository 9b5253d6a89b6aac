#include "check/mirror.h"

#include "check/expect.h"

#include <string.h>

enum { MIRROR_COUNT = 64 };

Mirror *variables[MIRROR_VARIABLES];
static Mirror mirrors[MIRROR_COUNT];

Mirror *mirror_unused(void)
{
    for (Mirror *mirror = mirrors; mirror < mirrors + MIRROR_COUNT; mirror++)
        if (mirror->references == 0)
            return mirror;
    return NULL;
}

void mirror_splice(Mirror *list, ptrdiff_t index, ptrdiff_t removed, Mirror *const *items,
                   ptrdiff_t added)
{
    memmove(list->items + index + added, list->items + index + removed,
            (size_t)(list->size - index - removed) * sizeof(Mirror *));
    for (ptrdiff_t i = 0; i < added; i++)
        list->items[index + i] = items[i];
    list->size += added - removed;
}

const char *mirror_text(int value)
{
    return value % 2 ? "spam and eggs" : "a string long enough to leave the smallest size class";
}

static void count_reference(Mirror *mirror)
{
    if (mirror && mirror->references++ == 0)
        for (ptrdiff_t i = 0; i < mirror->size; i++)
            count_reference(mirror->items[i]);
}

static void compare_items(const Mirror *mirror)
{
    bool is_tuple = mirror->kind == KIND_TUPLE;
    expect_number(is_tuple ? "a tuple's size" : "a list's size",
                  is_tuple ? tuple_size(mirror->object) : list_size(mirror->object), mirror->size);
    if (!is_tuple && list_capacity && list_capacity(mirror->object) < mirror->size)
        check_fail("a list's capacity is below its size");
    for (ptrdiff_t i = 0; i < mirror->size; i++) {
        Result item = is_tuple ? tuple_get(mirror->object, i) : list_get(mirror->object, i);
        if (item.status || item.object != (mirror->items[i] ? mirror->items[i]->object : NULL))
            check_fail("slot %td of a %s of %td holds the wrong item", i,
                       is_tuple ? "tuple" : "list", mirror->size);
    }
}

static void compare_object(const Mirror *mirror)
{
    expect_number("an object's kind", object_kind(mirror->object), mirror->kind);
    if (mirror->kind == KIND_INT)
        expect_number("an integer", int_value(mirror->object), mirror->value);
    else if (mirror->kind != KIND_STRING)
        compare_items(mirror);
    else if (strcmp(string_text(mirror->object), mirror_text(mirror->value)) != 0)
        check_fail("a string has changed");
    if (mirror->kind != KIND_TUPLE || mirror->size > 0) /* the empty tuple may be shared */
        expect_number(mirror->level ? "a container's reference count" : "an item's reference count",
                      object_references(mirror->object), mirror->references);
}

static void tick_off(Object *container, void *context)
{
    bool *visited = context;
    for (int i = 0; i < MIRROR_COUNT; i++) {
        if (mirrors[i].references && mirrors[i].object == container && !visited[i]) {
            visited[i] = true;
            return;
        }
    }
    check_fail("core_visit found a container twice, or one that should be dead");
}

static void compare_visit(void)
{
    bool visited[MIRROR_COUNT] = {0};
    core_visit(tick_off, visited);
    for (int i = 0; i < MIRROR_COUNT; i++)
        if (mirrors[i].references && !visited[i] &&
            (mirrors[i].kind == KIND_LIST || mirrors[i].size))
            check_fail("core_visit missed a live container");
}

void mirror_compare(void)
{
    for (int i = 0; i < MIRROR_COUNT; i++)
        mirrors[i].references = 0;
    for (int i = 0; i < MIRROR_VARIABLES; i++)
        count_reference(variables[i]);
    for (int i = 0; i < MIRROR_COUNT; i++)
        if (mirrors[i].references)
            compare_object(&mirrors[i]);
    if (core_visit)
        compare_visit();
}
