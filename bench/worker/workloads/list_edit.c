/* A list of about `len` items, edited at random places. Each addition is followed by a
 * removal of the same size. An op is one item added or removed. */
#include "workloads/workload.h"

enum { LONGEST_RUN = 8, ITEMS_MOVED_PER_CYCLE = 1 << 22, FEWEST_STEPS = 64, SHIFT_PER_LAP = 7919 };

typedef struct {
    uint8_t run_roll;
    uint32_t add_at;
    uint32_t remove_at;
} Step;

/* 0 is an insert and a pop. Otherwise extend by that many, then delete a slice as long. */
static const Band run_bands[] = {{75, 0, 0}, {25, 1, LONGEST_RUN}};

static PER_THREAD uint8_t runs[DIE_FACES];
static PER_THREAD Step *script;
static PER_THREAD int64_t steps;
static PER_THREAD int64_t len;
static PER_THREAD int64_t position; /* two for each step */
static PER_THREAD int64_t lap;      /* shifts the places as well as the die */
static PER_THREAD int64_t owed; /* ops asked for and not yet done; below 0 after a run overshoots */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    steps = FEWEST_STEPS + smaller(SCRIPT_STEPS, ITEMS_MOVED_PER_CYCLE / len);
    position = lap = owed = 0;
    draw_die(runs, run_bands);
    script = scratch(steps, sizeof *script);
    for (int64_t i = 0; i < steps; i++)
        script[i] = (Step){(uint8_t)draw(DIE_FACES), draw(len), draw(len)};
    return (WorkloadShape){.cycle_ops = 4 * steps, .held = 1 + LONGEST_RUN};
}

static void populate(void)
{
    held[0] = appended_list(len, 0);
    for (int64_t run = 1; run <= LONGEST_RUN; run++)
        held[run] = appended_list(run, run);
}

static int64_t shifted(int64_t index, int64_t shift)
{
    return index + shift < len ? index + shift : index + shift - len;
}

static void advance(int64_t ops)
{
    Object *list = held[0];
    int64_t shift = lap * SHIFT_PER_LAP % len;
    for (owed += ops; owed > 0;) {
        Step step = script[position / 2];
        int64_t run = runs[(uint8_t)(step.run_roll + lap)];
        int64_t at = shifted(position % 2 ? step.remove_at : step.add_at, shift);
        if (position % 2 == 0)
            must(run ? list_extend(list, held[run]) : list_insert(list, at, item(position / 2)));
        else if (run)
            must(list_delete_slice(list, at, at + run));
        else
            object_release(made(list_pop(list, at)));
        owed -= run ? run : 1;
        position = next_in_ring(position, 2 * steps);
        if (position == 0)
            shift = ++lap * SHIFT_PER_LAP % len;
    }
}

const Workload list_edit = {set_up, populate, advance};
