/* Lists appended up to the lengths seen in standard-library programs, each taking the place
 * of a random one of `live`. An op is one list's life. */
#include "workloads/workload.h"

typedef struct {
    uint32_t place;
    uint8_t roll;
} Step;

static const Band length_bands[] = {{20, 0, 0}, {30, 1, 1}, {37, 2, 4}, {11, 5, 16}, {2, 17, 40}};

static PER_THREAD uint8_t lengths[DIE_FACES];
static PER_THREAD Step *script;
static PER_THREAD int64_t steps;
static PER_THREAD int64_t live;
static PER_THREAD int64_t position;
static PER_THREAD uint8_t lap;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    steps = live > SCRIPT_STEPS ? live : SCRIPT_STEPS;
    position = lap = 0;
    draw_die(lengths, length_bands);
    script = scratch(steps, sizeof *script);
    for (int64_t i = 0; i < steps; i++)
        script[i] = (Step){draw(live), (uint8_t)draw(DIE_FACES)};
    return (WorkloadShape){.cycle_ops = steps, .held = live};
}

static void populate(void)
{
    for (int64_t i = 0; i < live; i++)
        held[i] = appended_list(lengths[script[i].roll], i);
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        lap = (uint8_t)(lap + (position == 0));
        int64_t end = smaller(position + ops, steps);
        for (int64_t at = position; at < end; at++) {
            Object **place = &held[script[at].place];
            object_release(*place);
            *place = appended_list(lengths[(uint8_t)(script[at].roll + lap)], at);
        }
        ops -= end - position;
        position = end % steps;
    }
}

const Workload list_small = {set_up, populate, advance};
