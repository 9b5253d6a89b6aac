/* Lists appended up to the lengths seen in standard-library programs, each taking the place
 * of a random one of `live`. An op is one list's life. */
#include "workloads/workload.h"

typedef struct {
    uint32_t place;
    uint32_t len;
} Step;

static const Band lengths[] = {{20, 0, 0}, {30, 1, 1}, {37, 2, 4}, {11, 5, 16}, {2, 17, 40}};

static Step *script;
static int64_t steps;
static int64_t live;
static int64_t position;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    steps = live > SCRIPT_STEPS ? live : SCRIPT_STEPS;
    position = 0;
    script = scratch(steps, sizeof *script);
    for (int64_t i = 0; i < steps; i++)
        script[i] = (Step){draw(live), draw_from(lengths)};
    return (WorkloadShape){.cycle_ops = steps, .held = live};
}

static void populate(void)
{
    for (int64_t i = 0; i < live; i++)
        held[i] = appended_list(script[i].len, i);
}

static void advance(int64_t ops)
{
    int64_t at = position;
    for (; ops > 0; ops--, at = next_in_ring(at, steps)) {
        Object **place = &held[script[at].place];
        object_release(*place);
        *place = appended_list(script[at].len, at);
    }
    position = at;
}

const Workload list_small = {set_up, populate, advance};
