/* Tuples with the lengths and lifetimes seen in standard-library programs, among `live`
 * others. An op is one tuple's life.
 *
 * Each new tuple takes the place of a random one in its age group, so the size of a group
 * sets its lifetimes. Place 0 means dying at once. */
#include "workloads/workload.h"

static const Band length_bands[] = {{27, 1, 1}, {56, 2, 2}, {11, 3, 3}, {3, 4, 4}, {3, 5, 12}};

static PER_THREAD uint8_t lengths[DIE_FACES];
static PER_THREAD uint8_t *rolls;
static PER_THREAD uint32_t *places;
static PER_THREAD uint32_t *ageing_places;
static PER_THREAD int64_t steps;
static PER_THREAD int64_t live;
static PER_THREAD int64_t position;
static PER_THREAD uint8_t lap;

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    steps = live > SCRIPT_STEPS ? live : SCRIPT_STEPS;
    position = lap = 0;
    const Band ages[] = {{60, 0, 0},
                         {23, 1, (uint32_t)smaller(live, 8)},
                         {6, 1, (uint32_t)smaller(live, 128)},
                         {11, 1, (uint32_t)live}};
    draw_die(lengths, length_bands);
    rolls = scratch(steps, sizeof *rolls);
    places = scratch(steps, sizeof *places);
    ageing_places = scratch(live, sizeof *ageing_places);
    for (int64_t i = 0; i < steps; i++) {
        rolls[i] = (uint8_t)draw(DIE_FACES);
        places[i] = draw_from(ages);
    }
    for (int64_t i = 0; i < live; i++)
        ageing_places[i] = 1 + draw(live);
    return (WorkloadShape){.cycle_ops = steps, .held = live + 1};
}

/* No branch on the lifetime: its mispredictions would be charged to every core. */
static inline void replace(uint32_t place, int64_t len, int64_t first_item)
{
    Object *fresh = filled_tuple(len, first_item);
    held[0] = fresh;
    Object *old = held[place];
    held[place] = fresh;
    object_release(old);
}

/* Replacing tuples at random scatters the survivors, as in a heap that has been in use. */
static void populate(void)
{
    for (int64_t i = 0; i < live; i++)
        held[i + 1] = filled_tuple(lengths[rolls[live - 1 - i]], i);
    for (int64_t i = 0; i < live; i++)
        replace(ageing_places[i], lengths[rolls[i]], i);
    held[0] = NULL;
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        lap = (uint8_t)(lap + (position == 0));
        int64_t end = smaller(position + ops, steps);
        for (int64_t at = position; at < end; at++)
            replace(places[at], lengths[(uint8_t)(rolls[at] + lap)], at);
        ops -= end - position;
        position = end % steps;
    }
    held[0] = NULL;
}

const Workload tuple_mixed = {set_up, populate, advance};
