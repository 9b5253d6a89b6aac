#include "measure/pace.h"

#include <math.h>

enum { MOST_STEPS = 48 };

/* A turn begins by fetching the working set back into the cache. Turns grow with it, to keep
 * that to a few percent. */
static const double TURN_NS = 600e3;
static const double TURN_NS_PER_BYTE = 3;
static const double LONGEST_TURN_NS = 30e6;
/* It also begins with the branch predictor cleared, which weighs most on the subject whose turn is
 * shortest. So it is that one that gets the length above, and the average up to this many times it.
 */
static const double MOST_STRETCH = 4;
/* Even so, a subject that follows itself would have the advantage. So each turn opens off the
 * clock, for about as long as the fetching takes. Large subjects push each other out of the last
 * cache too, and take several passes to settle back in: as long as a turn, if the time allows. */
static const double LEAD_IN_NS_PER_BYTE = 0.5;
static const double SHORT_CYCLE_TURNS = 1.5;
static const double LARGE_WORKING_SET_BYTES = 4 << 20;
static const double LONGEST_LEAD_IN_SHARE = 1.0 / 12;

/* The machine's own speed wanders, so subjects are held more tightly to each other than to it. */
static const double SETTLED_RATIO = 1.2;
static const double SETTLED_SPEED = 1.6;
/* A shorter step says nothing: one interrupt could double it. */
static const double TELLING_NS = 400e3;
/* The first few cycles can be a fifth slower, which is too little for a pilot to tell. */
static const double EARLY_CYCLES = 3, EARLY_NS = 2e6;
/* Rounds must stay many. What comes later than this is for the old rounds to find. */
static const double OLDEST_SETTLED_SHARE = 0.01;

double pace_compare(Pace *pace, const Engine *engine, const Sample *samples)
{
    double mean_ns = 0;
    double least_ns = INFINITY;
    for (guint i = 0; i < engine->subjects->len; i++) {
        if (subject_plays(engine->subjects->at[i])) {
            mean_ns += samples[i].ns / engine_players(engine);
            least_ns = fmin(least_ns, samples[i].ns);
        }
    }
    pace->over_fastest = mean_ns / least_ns;
    return mean_ns;
}

int64_t pace_ops(const Pace *pace, double seconds)
{
    int64_t cycles = llround(1e9 * seconds / pace->ns_per_op / (double)pace->shape.cycle_ops);
    return pace->shape.run_ns > 0 ? 1 : MAX(cycles * pace->shape.cycle_ops, pace->settled_ops);
}

/* Random, or every round would meet a periodic cost at the same point. */
int64_t pace_young_age(const Pace *pace)
{
    double early_ops = pace->shape.run_ns > 0 ? 0
                                              : fmin(EARLY_CYCLES * (double)pace->shape.cycle_ops,
                                                     EARLY_NS / pace->ns_per_op);
    return (int64_t)(fmax((double)pace->settled_ops, early_ops) * g_random_double_range(1, 2));
}

Work pace_work(const Pace *pace, int64_t age_ops, int64_t ops)
{
    double bytes = pace->shape.working_set_bytes;
    double turn_ns =
        fmin(fmax(TURN_NS_PER_BYTE * bytes, TURN_NS) * CLAMP(pace->over_fastest, 1, MOST_STRETCH),
             LONGEST_TURN_NS);
    double all_ns = (double)ops * pace->ns_per_op;
    int64_t turns = CLAMP(2 * llround(all_ns / turn_ns / 2), 1, ops);
    double lead_in_ns =
        fmin(bytes < LARGE_WORKING_SET_BYTES ? LEAD_IN_NS_PER_BYTE * bytes : turn_ns,
             1e9 * LONGEST_LEAD_IN_SHARE * pace->seconds);
    /* Whole cycles, so that the timed turns still add up to whole cycles too. A short one is never
     * left out, as it also teaches the predictor. */
    double cycle_ns = (double)pace->shape.cycle_ops * pace->ns_per_op;
    int64_t cycles =
        cycle_ns > 0 ? MAX(cycle_ns < SHORT_CYCLE_TURNS * turn_ns, llround(lead_in_ns / cycle_ns))
                     : 0;
    return (Work){ops, turns, all_ns / (double)turns, age_ops, cycles * pace->shape.cycle_ops};
}

Work pace_alone(Work unit, int64_t age_ops, int64_t ops)
{
    int64_t times = MAX(1, (ops + unit.ops / 2) / unit.ops);
    return (Work){times * unit.ops, times * unit.turns, unit.turn_ns, age_ops, .is_alone = true};
}

/* Each step has twice the ops of the one before. One slow step is an interrupt's doing; a slow
 * start shows in the step before as well. */
static bool step_agrees(Sample *const *steps, int step, int last, guint subjects)
{
    double least = INFINITY;
    double most = 0;
    int before = MAX(step - 1, 0);
    for (guint i = 0; i < subjects; i++) {
        double slowness = ldexp(steps[step][i].ns, last - step) / steps[last][i].ns;
        double earlier = ldexp(steps[before][i].ns, last - before) / steps[last][i].ns;
        if (steps[last][i].ns > 0) {
            least = fmin(least, fmin(slowness, fmax(earlier, 1)));
            most = fmax(most, fmin(slowness, fmax(earlier, 1)));
        }
    }
    return most / least < SETTLED_RATIO && most < SETTLED_SPEED && least > 1 / SETTLED_SPEED;
}

/* A cost that comes late, or seldom, makes the early steps disagree with the last. */
Pace run_pilot(const Engine *engine, Shape shape, double seconds, double pilot_seconds)
{
    Pace pace = {shape, seconds};
    Sample *steps[MOST_STEPS];
    int last = -1;
    int first_telling = 0;
    double step_ns = 0;
    do {
        int64_t ops = shape.cycle_ops << ++last;
        Work work = pace_work(&pace, last ? 0 : ops, ops);
        work.is_trial = true;
        steps[last] = engine_run(engine, &work);
        step_ns = pace_compare(&pace, engine, steps[last]);
        pace.ns_per_op = fmax(step_ns, 1) / (double)ops;
        pace.pilot_ops += work.age_ops + ops + work.turns * work.lead_in_ops;
        first_telling = step_ns < TELLING_NS ? last + 1 : first_telling;
    } while (engine_players(engine) && last + 1 < MOST_STEPS &&
             shape.cycle_ops < INT64_MAX >> (last + 3) &&
             (first_telling > last || 4 * step_ns < 1e9 * pilot_seconds));

    int settled = last;
    while (settled > first_telling &&
           (ldexp(step_ns, settled - last) > 1e9 * OLDEST_SETTLED_SHARE * seconds ||
            step_agrees(steps, settled - 1, last, engine->subjects->len)))
        settled--;
    pace.settled_ops = shape.cycle_ops << settled;
    for (int step = 0; step <= last; step++)
        g_free(steps[step]);
    return pace;
}
