/* The pilot is one long round, in stages that each double the processes' age. A cost that
 * comes late, or seldom, makes the early stages disagree with the last. */
#include "common/progress.h"
#include "measure/turns.h"

#include <math.h>

enum { MOST_STAGES = 48 };

/* The machine's own speed wanders, so sides are held more tightly to each other than to it. */
static const double SETTLED_RATIO = 1.2;
static const double SETTLED_SPEED = 1.6;
/* A shorter stage says nothing: one interrupt could double it. */
static const double TELLING_STAGE_NS = 400e3;

/* One slow stage is an interrupt's doing; a slow start shows in the stage before as well. */
static bool stage_agrees(const Match *match, const double *before, const double *stage,
                         const double *last)
{
    double least = INFINITY;
    double most = 0;
    for (guint i = 0; i < match->count; i++) {
        if (!match->sides[i].row->failure) {
            double slowness = fmin(stage[i], fmax(before[i], last[i])) / last[i];
            least = fmin(least, slowness);
            most = fmax(most, slowness);
        }
    }
    return most / least < SETTLED_RATIO && most < SETTLED_SPEED && least > 1 / SETTLED_SPEED;
}

Pace run_pilot(Match *match, double deadline)
{
    size_t sides = match->count;
    g_autofree double *ns_per_op = g_new0(double, MOST_STAGES *sides);
    double turn_ns_per_op = 0;
    double stage_ns = 0;
    size_t stages = 0;
    size_t first_telling = 0;
    turns_begin(match, 0);
    do {
        int64_t ops = match->cycle_ops << stages;
        turns_take(match, stages ? 0 : ops, ops, turn_ns_per_op / sides_standing(match));
        turn_ns_per_op = 0;
        for (size_t i = 0; i < sides; i++)
            if (side_is_running(&match->sides[i]))
                turn_ns_per_op += ns_per_op[stages * sides + i] =
                    side_charged_ns(&match->sides[i]) / (double)ops;
        stage_ns = turn_ns_per_op * (double)ops;
        stages++;
        if (stage_ns < TELLING_STAGE_NS * sides_standing(match))
            first_telling = stages;
    } while (stage_ns > 0 && stages < MOST_STAGES && match->cycle_ops < INT64_MAX >> (stages + 2) &&
             seconds_now() + stage_ns / 1e9 < deadline);
    turns_end(match);

    size_t settled = stages - 1;
    while (settled > first_telling &&
           stage_agrees(match, ns_per_op + (MAX(settled, 2) - 2) * sides,
                        ns_per_op + (settled - 1) * sides, ns_per_op + (stages - 1) * sides))
        settled--;
    return (Pace){turn_ns_per_op, match->cycle_ops << settled};
}
