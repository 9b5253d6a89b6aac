#include "measure/turns.h"

#include "measure/turn_order.h"

#include <math.h>

static const double SLICE_NS = 600e3;
static const double PIECE_NS = 20e3;
/* A turn begins by fetching the working set back into the cache. Slices grow with it, to keep
 * that to a few percent. */
static const double SLICE_NS_PER_BYTE = 3;
static const double LONGEST_SLICE_NS = 30e6;
/* Even so, a side that follows itself would have the advantage. So each turn opens off the clock,
 * for about as long as the fetching takes. Large sides push each other out of the last cache too,
 * and take several passes to settle back in: as long as a slice, if the time allows. */
static const double LEAD_IN_NS_PER_BYTE = 0.5;
static const double LARGE_WORKING_SET_BYTES = 4 << 20;
static const double LONGEST_LEAD_IN_SHARE = 1.0 / 12;

guint sides_standing(const Match *match)
{
    guint count = 0;
    for (guint i = 0; i < match->count; i++)
        count += !match->sides[i].row->failure;
    return count;
}

bool side_is_running(const Side *side)
{
    return side->process && !side->process->failure;
}

/* Even the order of starting is worth a few percent to some loops, so it too is balanced. */
void turns_begin(Match *match, guint layout)
{
    next_turn_order(match->start_order, match->count, layout);
    for (guint i = 0; i < match->count; i++) {
        Side *side = &match->sides[match->start_order[i]];
        if (!side->row->failure) {
            side->process =
                match_start(match, side, side->entrant->layouts->pdata[layout], RANDOM_ADDRESSES);
            process_ask(side->process, REQUEST_POPULATE, 0);
        }
    }
}

/* In an order of its own, or a side would get its pages back next round, and their luck too. */
void turns_end(Match *match)
{
    g_autofree guint *order = g_new0(guint, match->count);
    next_turn_order(order, match->count, 0);
    for (guint i = 0; i < match->count; i++) {
        Side *side = &match->sides[order[i]];
        if (side->process) {
            process_check_memory(side->process);
            side_stands(side, side->process);
        }
        g_clear_pointer(&side->process, process_free);
    }
}

/* Whole cycles, so that the timed slices still add up to whole cycles too. */
static int64_t lead_in_ops(const Match *match, double slice_ns, double side_ns_per_op)
{
    if (side_ns_per_op <= 0)
        return 0;
    double bytes = match->working_set_bytes;
    double lead_in_ns =
        fmin(bytes < LARGE_WORKING_SET_BYTES ? LEAD_IN_NS_PER_BYTE * bytes : slice_ns,
             1e9 * LONGEST_LEAD_IN_SHARE * match->trial->seconds);
    return match->cycle_ops * llround(lead_in_ns / side_ns_per_op / (double)match->cycle_ops);
}

int turns_take(Match *match, int64_t warm_up_ops, int64_t ops, double side_ns_per_op)
{
    double side_ns = (double)ops * side_ns_per_op;
    double slice_ns =
        CLAMP(SLICE_NS_PER_BYTE * match->working_set_bytes, SLICE_NS, LONGEST_SLICE_NS);
    int64_t turns = CLAMP(2 * llround(side_ns / slice_ns / 2), 1, ops);
    int pieces = (int)CLAMP(side_ns / (double)turns / PIECE_NS, 2, MOST_PIECES);
    int64_t lead_in = lead_in_ops(match, slice_ns, side_ns_per_op);
    g_autofree guint *order = g_memdup2(match->start_order, match->count * sizeof(guint));
    for (int64_t turn = 0; turn < turns; turn++) {
        if (turn > 0)
            next_turn_order(order, match->count, turn);
        int64_t untimed_ops = lead_in + (turn == 0 ? warm_up_ops : 0);
        for (guint i = 0; i < match->count; i++) {
            Side *side = &match->sides[order[i]];
            if (side->process && untimed_ops)
                process_ask(side->process, REQUEST_ADVANCE, untimed_ops);
            if (side->process &&
                process_send(side->process,
                             (Request){REQUEST_SLICE, ops / turns + (turn < ops % turns), pieces}))
                g_array_append_vals(side->pieces_ns, side->process->reply.pieces_ns, (guint)pieces);
        }
    }
    for (Side *side = match->sides; side < match->sides + match->count; side++)
        if (side->process)
            process_ask(side->process, REQUEST_TIME, 0);
    return pieces;
}

/* Time lost to other processes is not the code's, so the processor's clock counts. But that
 * clock stops while code sleeps or waits for a disk, and then the wall's counts instead. */
double side_charged_ns(const Side *side)
{
    TimeReply time = side->process->reply.time;
    return fmax(1, time.sleeps ? time.real_ns : time.cpu_ns);
}
