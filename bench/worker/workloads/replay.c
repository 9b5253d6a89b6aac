/* A recorded program's tuples and lists. An op is one step; a cycle is the whole program,
 * which ends by emptying the free lists so that each cycle starts as cold as it did. */
#include "result.h"
#include "workloads/replay_steps.h"
#include "workloads/workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READY_SOURCES = 32 };
/* Neighbouring steps get different items, or one reference count would chain them together. */
enum { ITEM_STRIDE = 5 };

static const ReplayStep *script;
static int64_t places;
static int64_t steps;
static int64_t position;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    int file = open(settings->trace, O_RDONLY);
    const ReplayHeader *header =
        mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    if (header == MAP_FAILED) {
        perror("cannot map the decoded trace");
        exit(EXIT_FAILURE);
    }
    close(file);
    script = (const ReplayStep *)(header + 1);
    steps = header->steps;
    position = 0;
    places = header->places;
    return (WorkloadShape){.cycle_ops = steps, .held = places + READY_SOURCES};
}

static Object *copied(Object *tuple, int64_t len)
{
    Object *copy = made(tuple_new(len));
    for (int64_t i = smaller(tuple_size(tuple), len); i-- > 0;)
        tuple_set(copy, i, made(tuple_get(tuple, i)));
    object_release(tuple);
    return copy;
}

static Object *resized(Object *tuple, int64_t len)
{
    int64_t old_len = tuple_size(tuple);
    tuple = tuple_resize ? made(tuple_resize(tuple, len)) : copied(tuple, len);
    for (int64_t i = old_len; i < len; i++)
        tuple_set(tuple, i, item(i));
    return tuple;
}

static Object *list_afresh(int64_t len)
{
    if (!list_new_afresh)
        return filled_list(len);
    Object *list = made(list_new_afresh(len));
    for (int64_t i = 0; i < len; i++)
        must(list_set(list, i, item(i)));
    return list;
}

/* The trace does not say where an extend's items came from. Short lists to take them from are
 * made beforehand; a longer one is made on the spot. */
static void populate(void)
{
    for (int64_t len = 0; len < READY_SOURCES; len++)
        held[places + len] = filled_list(len);
}

static void extend(Object *list, int64_t count)
{
    if (count < READY_SOURCES) {
        must(list_extend(list, held[places + count]));
        return;
    }
    Object *source = filled_list(count);
    must(list_extend(list, source));
    object_release(source);
}

/* The compiler must not see that a run of these makes a switch: a jump table is slower. */
static inline bool is(uint32_t value, uint32_t wanted)
{
    __asm__ volatile("" : "+r"(value));
    return value == wanted;
}

static inline void take_any_step(uint32_t action, Object **place, int64_t first_item)
{
    StepKind kind = step_kind(action);
    int64_t count = step_count(action);
    if (is(kind, STEP_APPEND))
        append_items(*place, count, first_item);
    else if (is(kind, STEP_TUPLE))
        *place = filled_tuple(count, first_item);
    else if (is(kind, STEP_LIST))
        *place = filled_list(count);
    else if (is(kind, STEP_TRUNCATE))
        must(list_delete_slice(*place, count, PTRDIFF_MAX));
    else if (is(kind, STEP_LIST_AFRESH))
        *place = list_afresh(count);
    else if (kind == STEP_EXTEND)
        extend(*place, count);
    else if (kind == STEP_TUPLE_RESIZE)
        *place = resized(*place, count);
    else
        core_clear_free_lists();
}

/* Choosing a step is the replay's own cost, and pulls every ratio towards 1. So the commonest
 * steps have a call site each, as they do in a program, and need no loop. */
static inline void take_step(uint32_t action, Object **place, int64_t first_item)
{
    if (LIKELY(is(action, step_action(STEP_DROP, 0)))) {
        object_release(*place);
        *place = NULL;
    } else if (is(action, step_action(STEP_TUPLE, 2))) {
        *place = filled_tuple(2, first_item);
    } else if (is(action, step_action(STEP_TUPLE, 1))) {
        *place = filled_tuple(1, first_item);
    } else if (is(action, step_action(STEP_LIST, 0))) {
        *place = filled_list(0);
    } else if (is(action, step_action(STEP_APPEND, 1))) {
        append_items(*place, 1, first_item);
    } else if (is(action, step_action(STEP_TUPLE, 3))) {
        *place = filled_tuple(3, first_item);
    } else if (is(action, step_action(STEP_LIST, 1))) {
        *place = filled_list(1);
    } else {
        take_any_step(action, place, first_item);
    }
}

/* Each action is fetched a step early, so that a wrong guess at it is found out sooner. */
OUT_OF_LINE static void take_steps(const ReplayStep *step, const ReplayStep *end,
                                   int64_t first_item)
{
#pragma GCC unroll 2
    for (uint32_t next = step->action; step < end; step++, first_item += ITEM_STRIDE) {
        uint32_t action = next;
        next = step[1].action;
        take_step(action, &held[step->place], first_item);
    }
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        int64_t end = smaller(position + ops, steps);
        take_steps(script + position, script + end, ITEM_STRIDE * position);
        ops -= end - position;
        position = end % steps;
    }
}

const Workload replay = {set_up, populate, advance};
