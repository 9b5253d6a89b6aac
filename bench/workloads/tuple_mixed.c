/* Tuples with the lengths and lifetimes seen in standard-library programs, among `live`
 * others. An op is one tuple's life.
 *
 * Each new tuple takes the place of a random one in its age group, so the size of a group
 * sets its lifetimes. Place 0 means dying at once. */
#include "workloads/workload.h"

typedef struct {
    uint32_t place : 27;
    uint32_t len : 5;
} Step;

static const Band lengths[] = {{27, 1, 1}, {56, 2, 2}, {11, 3, 3}, {3, 4, 4}, {3, 5, 12}};

static Step *script;
static Step *ageing;
static int64_t steps;
static int64_t live;
static int64_t position;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    steps = live > SCRIPT_STEPS ? live : SCRIPT_STEPS;
    position = 0;
    const Band places[] = {{60, 0, 0},
                           {23, 1, (uint32_t)smaller(live, 8)},
                           {6, 1, (uint32_t)smaller(live, 128)},
                           {11, 1, (uint32_t)live}};
    script = scratch(steps, sizeof *script);
    for (int64_t i = 0; i < steps; i++)
        script[i] = (Step){draw_from(places) & 0x7ffffff, draw_from(lengths) & 31};
    ageing = scratch(live, sizeof *ageing);
    for (int64_t i = 0; i < live; i++)
        ageing[i] = (Step){(1 + draw(live)) & 0x7ffffff, draw_from(lengths) & 31};
    return (WorkloadShape){.cycle_ops = steps, .held = live + 1};
}

/* No branch on the lifetime: its mispredictions would be charged to every core. */
static inline void replace(Object **tuples, Step step, int64_t first_item)
{
    Object *fresh = filled_tuple(step.len, first_item);
    tuples[0] = fresh;
    Object *old = tuples[step.place];
    tuples[step.place] = fresh;
    object_release(old);
}

/* Replacing tuples at random scatters the survivors, as in a heap that has been in use. */
static void populate(void)
{
    for (int64_t i = 0; i < live; i++)
        held[i + 1] = filled_tuple(script[i].len, i);
    for (int64_t i = 0; i < live; i++)
        replace(held, ageing[i], i);
    held[0] = NULL;
}

static void advance(int64_t ops)
{
    int64_t at = position;
    for (; ops > 0; ops--, at = next_in_ring(at, steps))
        replace(held, script[at], at);
    position = at;
    held[0] = NULL;
}

const Workload tuple_mixed = {set_up, populate, advance};
