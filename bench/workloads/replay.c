/* A recorded program's tuples and lists. An op is one step; a cycle is the whole program,
 * which ends by emptying the free lists so that each cycle starts as cold as it did. */
#include "workloads/replay_steps.h"
#include "workloads/workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READY_SOURCES = 32 };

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

static Object *resized(Object *tuple, int64_t len)
{
    if (!tuple_resize) {
        Object *copy = filled_tuple(len, 0);
        object_release(tuple);
        return copy;
    }
    int64_t old_len = tuple_size(tuple);
    tuple = made(tuple_resize(tuple, len));
    for (int64_t i = old_len; i < len; i++)
        tuple_set(tuple, i, item(i));
    return tuple;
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

static void take_rare_step(ReplayStep step, Object **place)
{
    switch (step.kind) {
    case STEP_TUPLE_RESIZE: *place = resized(*place, step.count); break;
    case STEP_LIST: *place = filled_list(step.count); break;
    case STEP_APPEND: append_items(*place, step.count, step.place); break;
    case STEP_EXTEND: extend(*place, step.count); break;
    case STEP_TRUNCATE: must(list_delete_slice(*place, step.count, PTRDIFF_MAX)); break;
    default: core_clear_free_lists();
    }
}

static void advance(int64_t ops)
{
    int64_t at = position;
    for (; ops > 0; ops--, at = next_in_ring(at, steps)) {
        ReplayStep step = script[at];
        Object **place = &held[step.place];
        if (step.kind == STEP_DROP) {
            object_release(*place);
            *place = NULL;
        } else if (step.kind == STEP_TUPLE) {
            *place = filled_tuple(step.count, 0);
        } else {
            take_rare_step(step, place);
        }
    }
    position = at;
}

const Workload replay = {set_up, populate, advance};
