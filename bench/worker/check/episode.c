/* Random operations, applied to the core and to its mirror. Each is tried with its first
 * allocation failing, then its second and so on, until it goes through. */
#include "check/episode.h"

#include "check/expect.h"
#include "check/heap_watch.h"
#include "check/mirror.h"
#include "workloads/random.h"

enum { ITEM_VARIABLES = 4, ITEM_VALUE = 1000 };

typedef enum {
    NEW_ITEM,
    NEW_TUPLE,
    NEW_LIST,
    RELEASE,
    SHARE,
    RESIZE,
    COLLECT, /* on a variable */
    APPEND,
    INSERT,
    SET,
    POP,
    REMOVE,
    EXTEND,
    DELETE_SLICE,
    CLEAR, /* on a list */
} Action;

typedef struct {
    Action action;
    Mirror **variable;
    Mirror *other;   /* the item, or the list to extend with */
    ptrdiff_t index; /* or a size, or an item's value */
    ptrdiff_t end;
} Operation;

static const char *const action_names[] = {
    [NEW_ITEM] = "int_new or string_new",
    [NEW_TUPLE] = "tuple_new",
    [NEW_LIST] = "list_new",
    [RELEASE] = "object_release",
    [SHARE] = "object_retain",
    [RESIZE] = "tuple_resize",
    [COLLECT] = "core_clear_free_lists",
    [APPEND] = "list_append",
    [INSERT] = "list_insert",
    [SET] = "list_set",
    [POP] = "list_pop",
    [REMOVE] = "list_remove",
    [EXTEND] = "list_extend",
    [DELETE_SLICE] = "list_delete_slice",
    [CLEAR] = "list_clear",
};

static uint64_t random_state;

static ptrdiff_t below(ptrdiff_t limit)
{
    return random_below(&random_state, limit);
}

static ptrdiff_t clamped(ptrdiff_t value, ptrdiff_t low, ptrdiff_t high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static Mirror *any_item_for(const Mirror *container)
{
    Mirror *candidate = variables[below(MIRROR_VARIABLES)];
    return candidate && candidate->level < container->level ? candidate
                                                            : variables[below(ITEM_VARIABLES)];
}

static Operation draw_list_operation(Mirror **variable)
{
    static const Action actions[] = {APPEND, APPEND,       APPEND,       APPEND, INSERT, INSERT,
                                     SET,    POP,          POP,          POP,    REMOVE, EXTEND,
                                     EXTEND, DELETE_SLICE, DELETE_SLICE, CLEAR};
    Mirror *list = *variable;
    Operation operation = {actions[below(sizeof actions / sizeof *actions)], variable, NULL, 0, 0};
    operation.other = any_item_for(list);
    operation.index = below(2) ? list->size - 1 : below(list->size + 5) - 2;
    operation.end = operation.index + below(below(2) ? 4 : list->size + 4) - 1;
    if (operation.action == REMOVE)
        operation.other = variables[below(ITEM_VARIABLES)];
    if (operation.action == EXTEND) {
        Mirror *source = variables[below(MIRROR_VARIABLES)];
        bool fits = source && source->kind == KIND_LIST && source->level <= list->level;
        operation.other = fits ? source : list;
    }
    if (list->size + 1 + (operation.action == EXTEND ? operation.other->size : 0) > MIRROR_ITEMS)
        operation.action = DELETE_SLICE;
    return operation;
}

static Operation draw_operation(void)
{
    static const ptrdiff_t size_limits[] = {1, 5, 5, 24, 24, 150};
    Mirror **variable = &variables[ITEM_VARIABLES + below(MIRROR_VARIABLES - ITEM_VARIABLES)];
    Operation operation = {RELEASE, variable, NULL, below(size_limits[below(6)]), 0};
    const Mirror *current = *variable;
    if (below(40) == 0) {
        operation.action = COLLECT;
    } else if (!current) {
        operation.other = variables[below(MIRROR_VARIABLES)];
        operation.action = below(2) ? NEW_TUPLE : NEW_LIST;
        if (!mirror_unused() || (operation.other && below(6) == 0))
            operation.action = operation.other ? SHARE : COLLECT;
    } else if (current->kind == KIND_LIST && below(12)) {
        return draw_list_operation(variable);
    } else if (current->kind == KIND_TUPLE && current->size && current->references == 1 &&
               below(4) == 0 && tuple_resize) {
        operation.action = RESIZE;
        operation.index++;
    }
    return operation;
}

static ObjectKind kind_made(const Operation *operation)
{
    if (operation->action == NEW_ITEM)
        return operation->index < ITEM_VALUE + 2 ? KIND_INT : KIND_STRING;
    return operation->action == NEW_TUPLE ? KIND_TUPLE : KIND_LIST;
}

static Result call_core(const Operation *operation)
{
    Object *target = *operation->variable ? (*operation->variable)->object : NULL;
    Object *other = operation->other ? operation->other->object : NULL;
    ptrdiff_t index = operation->index;
    CoreStatus status = CORE_OK;
    switch (operation->action) {
    case NEW_ITEM:
        return kind_made(operation) == KIND_INT ? int_new(index)
                                                : string_new(mirror_text((int)index));
    case NEW_TUPLE: return tuple_new(index);
    case NEW_LIST: return list_new(index);
    case RESIZE: return tuple_resize(target, index);
    case POP: return list_pop(target, index);
    case RELEASE: object_release(target); break;
    case SHARE: object_retain(other); break;
    case COLLECT: core_clear_free_lists(); break;
    case CLEAR: list_clear(target); break;
    case APPEND: status = list_append(target, other); break;
    case INSERT: status = list_insert(target, index, other); break;
    case SET: status = list_set(target, index, other); break;
    case REMOVE: status = list_remove(target, other); break;
    case EXTEND: status = list_extend(target, other); break;
    case DELETE_SLICE: status = list_delete_slice(target, index, operation->end); break;
    }
    return (Result){NULL, status};
}

/* A tuple may keep some slots empty; a list may not. */
static void fill(Mirror *container)
{
    mirror_compare();
    for (ptrdiff_t i = 0; i < container->size; i++) {
        if (container->items[i] || (container->kind == KIND_TUPLE && below(10) == 0))
            continue;
        container->items[i] = any_item_for(container);
        if (container->kind == KIND_TUPLE)
            tuple_set(container->object, i, container->items[i]->object);
        else
            expect_status(list_set(container->object, i, container->items[i]->object), CORE_OK);
    }
}

static void empty_slots_from(Mirror *container, ptrdiff_t index)
{
    for (; index < MIRROR_ITEMS; index++)
        container->items[index] = NULL;
}

static void adopt(const Operation *operation, Object *object)
{
    Mirror *mirror = *operation->variable = mirror_unused();
    bool is_item = operation->action == NEW_ITEM;
    *mirror = (Mirror){.object = object,
                       .kind = kind_made(operation),
                       .level = is_item ? 0 : 1 + (int)below(3),
                       .value = (int)operation->index,
                       .size = is_item ? 0 : operation->index};
    fill(mirror);
}

static CoreStatus remove_equal(Mirror *list, const Mirror *item)
{
    for (ptrdiff_t i = 0; i < list->size; i++) {
        if (list->items[i]->kind == item->kind && list->items[i]->value == item->value) {
            mirror_splice(list, i, 1, NULL, 0);
            return CORE_OK;
        }
    }
    return CORE_NOT_FOUND;
}

/* Applies the operation to the mirror, and returns the status that the core owes. */
static CoreStatus follow_list(const Operation *operation, Mirror *list, Object *popped)
{
    ptrdiff_t index = operation->index;
    ptrdiff_t low = clamped(index, 0, list->size);
    if ((operation->action == SET || operation->action == POP) &&
        (index < 0 || index >= list->size))
        return CORE_BAD_INDEX;
    switch (operation->action) {
    case APPEND: mirror_splice(list, list->size, 0, &operation->other, 1); break;
    case INSERT:
        mirror_splice(list, index < 0 ? clamped(index + list->size, 0, list->size) : low, 0,
                      &operation->other, 1);
        break;
    case SET: list->items[index] = operation->other; break;
    case POP:
        if (popped != list->items[index]->object)
            check_fail("returned the wrong item");
        object_release(popped);
        mirror_splice(list, index, 1, NULL, 0);
        break;
    case REMOVE: return remove_equal(list, operation->other);
    case EXTEND:
        mirror_splice(list, list->size, 0, operation->other->items, operation->other->size);
        break;
    case DELETE_SLICE:
        mirror_splice(list, low, clamped(operation->end, low, list->size) - low, NULL, 0);
        break;
    default: list->size = 0;
    }
    return CORE_OK;
}

static void follow(const Operation *operation, Result result)
{
    Mirror *target = *operation->variable;
    if (operation->action >= APPEND) {
        expect_status(result.status, follow_list(operation, target, result.object));
        return;
    }
    expect_status(result.status, CORE_OK);
    if (operation->action <= NEW_LIST) {
        adopt(operation, result.object);
    } else if (operation->action == RESIZE) {
        empty_slots_from(target, target->size);
        target->object = result.object;
        target->size = operation->index;
        fill(target);
    } else if (operation->action != COLLECT) {
        *operation->variable = operation->other;
    }
}

static void name_step(uint64_t seed, int step, const Operation *operation, int failing)
{
    const Mirror *target = *operation->variable;
    check_step("%s (argument %td, target of %td items%s; episode %d, step %d)",
               action_names[operation->action], operation->index, target ? target->size : 0,
               failing ? ", with an allocation set to fail" : "", (int)seed, step);
}

static void perform(uint64_t seed, int step, const Operation *operation, bool fail_allocations)
{
    for (int failing = fail_allocations;; failing++) {
        name_step(seed, step, operation, failing);
        heap_fail_allocation(failing);
        Result result = call_core(operation);
        bool refused = heap_allocation_failed();
        heap_fail_allocation(0);
        if (!refused || result.status != CORE_NO_MEMORY) {
            follow(operation, result);
            mirror_compare();
            return;
        }
        if (operation->action == RESIZE)
            empty_slots_from(*operation->variable, operation->index);
        mirror_compare();
    }
}

void run_episode(uint64_t seed, int steps, bool fail_allocations)
{
    /* Two equal integers, so that removal by value differs from removal by identity. */
    static const ptrdiff_t item_values[ITEM_VARIABLES] = {ITEM_VALUE, ITEM_VALUE, ITEM_VALUE + 2,
                                                          ITEM_VALUE + 3};
    random_state = scramble(seed);
    Operation operation = {0};
    for (int i = 0; i < ITEM_VARIABLES; i++) {
        operation = (Operation){NEW_ITEM, &variables[i], NULL, item_values[i], 0};
        perform(seed, 0, &operation, fail_allocations);
    }
    for (int step = 1; step <= steps; step++) {
        operation = draw_operation();
        perform(seed, step, &operation, fail_allocations);
    }
    for (int i = MIRROR_VARIABLES - 1; i >= 0; i--)
        if (variables[i])
            perform(seed, steps + 1, &(Operation){RELEASE, &variables[i], NULL, 0, 0}, false);
    name_step(seed, steps, &operation, fail_allocations);
}
