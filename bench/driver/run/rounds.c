#include "run/rounds.h"

#include <math.h>

enum { FEWEST_ROUNDS = 6, SEEDS_APART = 1000003 };

/* Shares of --time, for an old round. Later ones are older, as the cost may just have begun. */
static const double PILOT_SHARE = 0.05, FIRST_AGE_SHARE = 0.13, LATER_AGE_SHARE = 0.25;
static const double ALONE_SHARE = 0.09, CLOSING_SHARE = 0.02;

guint fewest_rounds(Shape shape)
{
    return (guint)MAX(FEWEST_ROUNDS, shape.fewest_rounds);
}

static void record_details(Row *row, guint round, const Sample *sample, double ops)
{
    row_record(row, SERIES_CPU_NS, round, sample->cpu_ns / ops);
    if (sample->peak_bytes > 0)
        row_record(row, SERIES_PEAK_BYTES, round, sample->peak_bytes);
    for (guint part = 0; part < ROUND_PARTS && sample->parts_ns[0] > 0; part++)
        row_record(row, SERIES_PART_NS, round * ROUND_PARTS + part, sample->parts_ns[part] / ops);
}

/* Runs started subjects, and stores their times at `index` of the series named. Returns their
 * mean time an op. */
static double run_stretch(Timing *timing, Work work, guint index, Series charged, Series steady)
{
    g_autofree Sample *samples = engine_run(&timing->engine, &work);
    for (guint i = 0; i < timing->engine.subjects->len; i++) {
        Row *row = timing->engine.subjects->at[i]->row;
        if (!subject_plays(timing->engine.subjects->at[i]))
            continue;
        timing->charged += samples[i].ns / 1e9;
        row_record(row, charged, index, samples[i].ns / (double)work.ops);
        row_record(row, steady, index, samples[i].steady_ns / (double)work.ops);
        if (charged == SERIES_NS)
            record_details(row, index, &samples[i], (double)work.ops);
    }
    return pace_compare(&timing->pace, &timing->engine, samples) / (double)work.ops;
}

/* Every round has a seed of its own, so that the interval covers the workload's choices. Returns
 * the time, for end_round. */
static double start_round(Timing *timing, guint round, Attempt attempt)
{
    timing->charged = 0;
    double started = timing->goal->clock();
    engine_start(&timing->engine, (int)round,
                 (timing->goal->seed * SEEDS_APART + round) * ATTEMPTS + attempt);
    return started;
}

/* Returns the seconds that each subject took. Code that sleeps is charged for more than it ran. */
static double end_round(Timing *timing, double started)
{
    engine_stop(&timing->engine);
    double ran = timing->pace.shape.run_ns > 0
                     ? 0
                     : (timing->goal->clock() - started) / MAX(1, timing->comparison->cores);
    double seconds = fmax(ran, timing->charged) / MAX(1, engine_players(&timing->engine));
    timing->spent += seconds;
    return seconds;
}

void run_old_round(Timing *timing)
{
    Pace *pace = &timing->pace;
    double seconds = timing->goal->seconds;
    guint round = timing->old_rounds++;
    bool is_program = pace->shape.run_ns > 0;
    engine_prepare(&timing->engine, (int)round, 1);
    double started = start_round(timing, round, ATTEMPT_OLD);
    if (round == 0 && !is_program)
        *pace = run_pilot(&timing->engine, pace->shape, seconds, PILOT_SHARE * seconds);
    /* Random, or every stretch would meet a timer at the same point. */
    int64_t age = round
                      ? pace_ops(pace, LATER_AGE_SHARE * seconds * g_random_double_range(0.8, 1.2))
                      : MAX(0, pace_ops(pace, FIRST_AGE_SHARE * seconds) - pace->pilot_ops);
    /* Steady times depend on where the turns cut the cycle, so both stretches are cut alike. */
    Work closing = pace_work(pace, pace->settled_ops, pace_ops(pace, CLOSING_SHARE * seconds));
    Work alone =
        pace_alone(closing, age + pace_young_age(pace), pace_ops(pace, ALONE_SHARE * seconds));
    run_stretch(timing, alone, round, SERIES_ALONE_NS, SERIES_ALONE_STEADY_NS);
    if (!is_program)
        run_stretch(timing, closing, round, SERIES_AGED_STEADY_NS, SERIES_AGED_STEADY_NS);
    end_round(timing, started);
}

void run_program_pilot(Timing *timing)
{
    double started = start_round(timing, 0, ATTEMPT_PILOT);
    g_free(engine_run(&timing->engine, &(Work){.ops = 1, .is_trial = true}));
    end_round(timing, started);
}

/* Each round gets its share of the time left, but no less than half of what it takes to set one
 * up. When the time is gone the rest are left out, down to the fewest. */
void run_rounds(Timing *timing, guint count, double seconds)
{
    GArray *all_ops = timing->comparison->ops;
    double until = timing->spent + seconds;
    engine_prepare(&timing->engine, (int)all_ops->len, (int)count);
    for (; count > 0 && engine_players(&timing->engine) &&
           (timing->spent < until || all_ops->len < fewest_rounds(timing->pace.shape));
         count--) {
        double timed =
            fmax((until - timing->spent) / count - timing->overhead, timing->overhead / 2);
        int64_t ops = pace_ops(&timing->pace, timed * g_random_double_range(0.85, 1.15));
        double started = start_round(timing, all_ops->len, ATTEMPT_FIRST);
        double ns_per_op =
            run_stretch(timing, pace_work(&timing->pace, pace_young_age(&timing->pace), ops),
                        all_ops->len, SERIES_NS, SERIES_STEADY_NS);
        timing->pace.ns_per_op = (timing->pace.ns_per_op + ns_per_op) / 2;
        double untimed = end_round(timing, started) - (double)ops * timing->pace.ns_per_op / 1e9;
        timing->overhead = fmax(0, (timing->overhead + untimed) / 2);
        timing->timed += (double)ops * ns_per_op / 1e9;
        g_array_append_vals(all_ops, &(double){(double)ops}, 1);
    }
}

void run_retry(Timing *timing, guint round)
{
    double started = start_round(timing, round, ATTEMPT_RETRY);
    Work work = pace_work(&timing->pace, pace_young_age(&timing->pace),
                          (int64_t)doubles(timing->comparison->ops)[round]);
    run_stretch(timing, work, round, SERIES_RETRY_NS, SERIES_RETRY_NS);
    end_round(timing, started);
}
