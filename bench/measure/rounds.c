/* Paired timing. docs/method.md gives the reasons at length.
 *
 * A round starts a fresh process for every side, each in a layout of its own, and has them run
 * the same short slices in turn. Whatever the machine does meanwhile, it does to all of them.
 * A pilot comes first, to learn how old a process must be before its speed can be believed. */
#include "common/progress.h"
#include "measure/match.h"
#include "measure/turn_order.h"

#include <math.h>
#include <stdio.h>
#define X(n, d) (g_getenv(n) ? atof(g_getenv(n)) : d)

enum { FEWEST_ROUNDS = 6, MOST_STAGES = 62 };

#define SLICE_NS X("X_SLICE", 300e3)
/* A turn begins by fetching the working set back into the cache. Slices grow with it, to keep
 * that to a few percent. */
#define SLICE_NS_PER_BYTE X("X_PERBYTE", 3)
static const double LONGEST_SLICE_NS = 30e6;
static const double PILOT_SHARE = 0.12;
#define SETTLED_RATIO X("X_SR", 1.15)
#define SETTLED_SPEED X("X_SS", 1.6)

typedef struct {
    double turn_ns_per_op; /* summed over the sides */
    int64_t settled_ops;   /* the age from which speeds no longer changed */
} Pace;

static guint standing(const Match *match)
{
    guint count = 0;
    for (guint i = 0; i < match->count; i++)
        count += !match->sides[i].row->failure;
    return count;
}

static void ask_all(Match *match, RequestKind kind, int64_t argument)
{
    for (Side *side = match->sides; side < match->sides + match->count; side++)
        if (side->process)
            process_ask(side->process, kind, argument);
}

static void start_all(Match *match, guint layout)
{
    for (Side *side = match->sides; side < match->sides + match->count; side++)
        if (!side->row->failure)
            side->process = match_start(match, side, side->entrant->layouts->pdata[layout], RANDOM_ADDRESSES);
    ask_all(match, REQUEST_POPULATE, 0);
}

static void stop_all(Match *match)
{
    for (Side *side = match->sides; side < match->sides + match->count; side++) {
        if (side->process) {
            process_check_memory(side->process);
            side_stands(side, side->process);
        }
        g_clear_pointer(&side->process, process_free);
    }
}

/* Every side does `ops`, in slices. */
static void take_turns(Match *match, int64_t ops, double turn_ns_per_op)
{
    double slice_ns = CLAMP(SLICE_NS_PER_BYTE * match->working_set_bytes, SLICE_NS, LONGEST_SLICE_NS);
    double pairs = ceil((double)ops * turn_ns_per_op / standing(match) / slice_ns / 2);
    int64_t turns = MIN(ops, 2 * (int64_t)MAX(1, pairs));
    g_autofree guint *order = g_new0(guint, match->count);
    for (int64_t turn = 0; turn < turns; turn++) {
        next_turn_order(order, match->count, turn);
        for (guint i = 0; i < match->count; i++) {
            Process *process = match->sides[order[i]].process;
            if (process)
                process_ask(process, REQUEST_SLICE, ops / turns + (turn < ops % turns));
        }
    }
    ask_all(match, REQUEST_TIME, 0);
}

static bool is_running(const Side *side)
{
    return side->process && !side->process->failure;
}

/* Time lost to other processes is not the code's, so the processor's clock counts. But that
 * clock stops while code sleeps or waits for a disk, and then the wall's counts instead. */
static double charged_ns(const Side *side)
{
    TimeReply time = side->process->reply.time;
    if (X("X_REAL", 0)) return time.real_ns;
    return time.sleeps ? time.real_ns : time.cpu_ns;
}

/* Whether a stage of the pilot ran as the last one did. The machine's own speed wanders, so
 * the sides are held more tightly to each other than to the clock. */
static bool stage_agrees(const Match *match, const double *stage, const double *last)
{
    double least = INFINITY;
    double most = 0;
    for (guint i = 0; i < match->count; i++) {
        if (!match->sides[i].row->failure) {
            least = fmin(least, stage[i] / last[i]);
            most = fmax(most, stage[i] / last[i]);
        }
    }
    return most / least < SETTLED_RATIO && most < SETTLED_SPEED && least > 1 / SETTLED_SPEED;
}

/* One long round, in stages that each double the processes' age. */
static Pace run_pilot(Match *match, double deadline)
{
    g_autofree double *ns_per_op = g_new0(double, (size_t)MOST_STAGES * match->count);
    Pace pace = {0, match->cycle_ops};
    start_all(match, 0);
    ask_all(match, REQUEST_ADVANCE, match->cycle_ops);
    int stages = 0;
    int first_telling = 0; /* in shorter stages, the clock's own cost drowns the work */
    for (double expected = 0; stages == 0 || (seconds_now() + expected / 2 < deadline && pace.turn_ns_per_op > 0); stages++) {
        int64_t ops = match->cycle_ops << stages;
        take_turns(match, ops, pace.turn_ns_per_op);
        pace.turn_ns_per_op = 0;
        for (guint i = 0; i < match->count; i++)
            if (is_running(&match->sides[i]))
                pace.turn_ns_per_op += ns_per_op[(guint)stages * match->count + i] = charged_ns(&match->sides[i]) / (double)ops;
        if (pace.turn_ns_per_op * (double)ops < 200e3 * standing(match))
            first_telling = stages + 1;
        expected = 2 * (double)ops * pace.turn_ns_per_op / 1e9;
        if (X("X_DEBUG", 0) > 1) { fprintf(stderr, "stage %d ops %ld:", stages, ops); for (guint i = 0; i < match->count; i++) fprintf(stderr, " %.3f", ns_per_op[(guint)stages * match->count + i]); fputc('\n', stderr); }
    }
    stop_all(match);

    const double *last = ns_per_op + (size_t)(stages - 1) * match->count;
    int settled = stages - 1;
    while (settled > first_telling && stage_agrees(match, ns_per_op + (size_t)(settled - 1) * match->count, last))
        settled--;
    pace.settled_ops = match->cycle_ops << settled;
    if (X("X_DEBUG", 0)) fprintf(stderr, "settled at stage %d of %d (first %d): %.2f ms\n", settled, stages, first_telling, (double)pace.settled_ops * pace.turn_ns_per_op / standing(match) / 1e6);
    return pace;
}

static void add_to_mean(GArray *means, guint layout, double ops_before, double ns, double ops)
{
    g_array_set_size(means, MAX(means->len, layout + 1));
    doubles(means)[layout] = (doubles(means)[layout] * ops_before + ns) / (ops_before + ops);
}

static void run_round(Match *match, guint layout, Pace pace, int64_t ops)
{
    start_all(match, layout);
    /* A random age, or every round would meet a periodic cost at the same point. */
    ask_all(match, REQUEST_ADVANCE, (int64_t)((double)pace.settled_ops * g_random_double_range(1, 1.5)));
    take_turns(match, ops, pace.turn_ns_per_op);

    GArray *all_ops = match->comparison->ops;
    g_array_set_size(all_ops, MAX(all_ops->len, layout + 1));
    for (Side *side = match->sides; side < match->sides + match->count; side++) {
        if (is_running(side)) {
            add_to_mean(side->row->ns_per_op, layout, doubles(all_ops)[layout], charged_ns(side), (double)ops);
            add_to_mean(side->row->cpu_ns_per_op, layout, doubles(all_ops)[layout], side->process->reply.time.cpu_ns, (double)ops);
        }
    }
    doubles(all_ops)[layout] += (double)ops;
    stop_all(match);
}

void measure_time(Match *match)
{
    guint layouts = 0;
    for (guint i = 0; i < match->count; i++)
        layouts = MAX(layouts, match->sides[i].entrant->layouts->len);
    if (!standing(match))
        return;
    double seconds = match->trial->seconds * standing(match);
    double deadline = seconds_now() + seconds;
    Pace pace = run_pilot(match, seconds_now() + PILOT_SHARE * seconds);

    guint rounds = layouts * (guint)X("X_PASSES", 1);
    double overhead = 0; /* of the last round: starting, warming up and stopping */
    for (guint round = 0; round < rounds && standing(match) && (round < FEWEST_ROUNDS || seconds_now() < deadline); round++) {
        double started = seconds_now();
        double timed = fmax((deadline - started) / (rounds - round) - overhead, overhead);
        int64_t cycles = llround(1e9 * timed / pace.turn_ns_per_op / (double)match->cycle_ops);
        int64_t ops = MAX(cycles * match->cycle_ops, pace.settled_ops);
        run_round(match, round % layouts, pace, ops);
        overhead = fmax(0, seconds_now() - started - (double)ops * pace.turn_ns_per_op / 1e9);
    }
}
