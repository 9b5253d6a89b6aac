/* Paired timing. docs/method.md gives the reasons at length.
 *
 * A round starts a fresh process for every side, each in a layout of its own, and has them run
 * the same short slices in turn. Whatever the machine does meanwhile, it does to all of them.
 * Rounds come as twins, which differ only in their layouts: see analysis/interruptions.h. */
#include "analysis/interruptions.h"
#include "common/progress.h"
#include "measure/turns.h"

#include <math.h>

enum { TWINS = 2, FEWEST_ROUNDS = 6 };

static const double PILOT_SHARE = 0.1;

/* One side's times per op, by round. */
typedef struct {
    double *charged, *cpu, *smooth;
} Tally;

/* Takes the spikes out of the twins that begin at `round`, whose wall times are in `smooth`. */
static void smooth_twins(const Side *side, Tally tally, guint round, size_t slice_pieces,
                         double ops)
{
    size_t pieces = side->pieces_ns->len / TWINS;
    const float *first = (const float *)(void *)side->pieces_ns->data;
    for (size_t twin = 0; twin < TWINS; twin++) {
        double *smooth = &tally.smooth[round + twin];
        for (size_t at = 0; at < pieces; at += slice_pieces)
            *smooth -= spike_ns(first + twin * pieces + at, first + (1 - twin) * pieces + at,
                                slice_pieces) /
                       ops;
        *smooth = fmin(*smooth, tally.charged[round + twin]);
    }
}

static void run_twins(Match *match, Tally *tallies, guint round, Pace pace, int64_t ops)
{
    /* A random age, or every round would meet a periodic cost at the same point. */
    int64_t age = (int64_t)((double)pace.settled_ops * g_random_double_range(1, 2));
    for (guint i = 0; i < match->count; i++)
        g_array_set_size(match->sides[i].pieces_ns, 0);
    guint standing = sides_standing(match);
    int slice_pieces = 0;
    for (guint twin = round; twin < round + TWINS; twin++) {
        turns_begin(match, twin);
        slice_pieces = turns_take(match, age, ops, pace.turn_ns_per_op / standing);
        for (guint i = 0; i < match->count; i++) {
            const Side *side = &match->sides[i];
            if (side_is_running(side)) {
                tallies[i].charged[twin] = side_charged_ns(side) / (double)ops;
                tallies[i].cpu[twin] = side->process->reply.time.cpu_ns / (double)ops;
                tallies[i].smooth[twin] = side->process->reply.time.real_ns / (double)ops;
            }
        }
        turns_end(match);
        g_array_append_vals(match->comparison->ops, &(double){(double)ops}, 1);
    }
    for (guint i = 0; i < match->count; i++)
        if (!match->sides[i].row->failure)
            smooth_twins(&match->sides[i], tallies[i], round, (size_t)slice_pieces, (double)ops);
}

static void hand_over(Match *match, const Tally *tallies, guint rounds)
{
    g_autofree SideTimes *times = g_new(SideTimes, match->count);
    size_t standing = 0;
    for (guint i = 0; i < match->count; i++) {
        Row *row = match->sides[i].row;
        if (!row->failure) {
            g_array_append_vals(row->ns_per_op, tallies[i].charged, rounds);
            g_array_append_vals(row->cpu_ns_per_op, tallies[i].cpu, rounds);
            times[standing] = (SideTimes){doubles(row->ns_per_op), tallies[i].smooth};
            tame_freak_layouts(times[standing++], rounds);
        }
    }
    share_out_spikes(times, standing, rounds);
}

void measure_time(Match *match)
{
    if (!sides_standing(match))
        return;
    guint layouts = 0;
    for (guint i = 0; i < match->count; i++)
        layouts = MAX(layouts, match->sides[i].entrant->layouts->len);
    g_autofree Tally *tallies = g_new0(Tally, match->count);
    g_autofree double *storage = g_new0(double, (size_t)3 * layouts * match->count);
    for (size_t i = 0; i < match->count; i++)
        tallies[i] = (Tally){storage + 3 * i * layouts, storage + (3 * i + 1) * layouts,
                             storage + (3 * i + 2) * layouts};

    double seconds = match->trial->seconds * sides_standing(match);
    double deadline = seconds_now() + seconds;
    Pace pace = run_pilot(match, seconds_now() + PILOT_SHARE * seconds);

    /* Each round gets its share of the time left, but no less than it takes to set one up. */
    double overhead = 0;
    guint round = 0;
    for (; round < layouts && sides_standing(match) &&
           (round < FEWEST_ROUNDS || seconds_now() < deadline);
         round += TWINS) {
        double started = seconds_now();
        double timed = fmax((deadline - started) / (layouts - round) - overhead, overhead / 2);
        int64_t cycles = llround(1e9 * timed / pace.turn_ns_per_op / (double)match->cycle_ops);
        int64_t ops = MAX(cycles * match->cycle_ops, pace.settled_ops);
        run_twins(match, tallies, round, pace, ops);
        overhead =
            fmax(0, (seconds_now() - started) / TWINS - (double)ops * pace.turn_ns_per_op / 1e9);
    }
    hand_over(match, tallies, round);
}
