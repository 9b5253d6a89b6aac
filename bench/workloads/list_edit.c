/* A list of about `len` items, edited at random places. Each addition is followed by a
 * removal of the same size. An op is one item added or removed. */
#include "workloads/workload.h"

enum { LONGEST_RUN = 8, ITEMS_MOVED_PER_CYCLE = 1 << 23, FEWEST_STEPS = 64 };

typedef struct {
    uint32_t run; /* 0: insert, then pop. Otherwise extend by this many, then delete a slice. */
    uint32_t add_at;
    uint32_t remove_at;
} Step;

static const Band runs[] = {{75, 0, 0}, {25, 1, LONGEST_RUN}};

static Step *script;
static int64_t steps;
static int64_t len;
static int64_t position; /* two for each step */
static int64_t owed;     /* ops asked for and not yet done; below 0 after a run overshoots */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    steps = FEWEST_STEPS + smaller(SCRIPT_STEPS, ITEMS_MOVED_PER_CYCLE / len);
    position = owed = 0;
    script = scratch(steps, sizeof *script);
    int64_t cycle_ops = 0;
    for (int64_t i = 0; i < steps; i++) {
        script[i] = (Step){draw_from(runs), draw(len + 1), draw(len + 1)};
        cycle_ops += 2 * (int64_t)(script[i].run ? script[i].run : 1);
    }
    return (WorkloadShape){.cycle_ops = cycle_ops, .held = 1 + LONGEST_RUN};
}

static void populate(void)
{
    held[0] = appended_list(len, 0);
    for (int64_t run = 1; run <= LONGEST_RUN; run++)
        held[run] = appended_list(run, run);
}

static void advance(int64_t ops)
{
    Object *list = held[0];
    for (owed += ops; owed > 0; position = next_in_ring(position, 2 * steps)) {
        Step step = script[position / 2];
        if (position % 2 == 0)
            must(step.run ? list_extend(list, held[step.run])
                          : list_insert(list, step.add_at, item(position / 2)));
        else if (step.run)
            must(list_delete_slice(list, step.remove_at, step.remove_at + step.run));
        else
            object_release(made(list_pop(list, step.remove_at)));
        owed -= step.run ? step.run : 1;
    }
}

const Workload list_edit = {set_up, populate, advance};
