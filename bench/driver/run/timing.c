#include "run/timing.h"

#include "common/command.h"
#include "measure/pace.h"

#include <math.h>

enum { FEWEST_ROUNDS = 6, ROUNDS_PER_SECOND = 140, MOST_ROUNDS = 400, SEEDS_APART = 1000003 };
enum { FEWEST_LAYOUTS = 30, LAYOUTS_PER_SECOND = 20 };

/* How many times --time a row may take. */
static const double FOR_A_VERDICT = 8, FOR_THE_GATE = 20, FOR_PRECISION = 100;

/* Shares of --time. An old round ages its processes, gives each a stretch alone, and closes with a
 * few turns. The first also holds the pilot. Any more are older, as the cost may just have begun.
 */
static const double PILOT_SHARE = 0.05, FIRST_AGE_SHARE = 0.13, LATER_AGE_SHARE = 0.25;
static const double ALONE_SHARE = 0.09, CLOSING_SHARE = 0.02;

/* A row is plainly different if it is this far from 1, and known this well. */
static const double PLAIN_DIFFERENCE = 0.05, PLAIN_SHARE = 0.1, PLAIN_HALF_WIDTH = 0.025;
/* One that is known this well and still has no verdict sits on the line between two. */
static const double FUTILE_HALF_WIDTH = 0.0015;
/* How many times as long as a pause a row must have run, to know if such pauses come to 1%. */
static const double TIME_PER_PAUSE = 1000;

typedef struct {
    Comparison *comparison;
    const Goal *goal;
    Engine engine;
    Pace pace;
    guint old_rounds;
    double spent;    /* seconds, for each subject that has played all along */
    double charged;  /* in this round, to all subjects together */
    double overhead; /* of a round, for each subject: starting it, warming up, stopping it */
} Timing;

Goal goal_new(double seconds, double precision, double gate_percent, uint64_t seed)
{
    double times = !isnan(precision)      ? FOR_PRECISION
                   : !isnan(gate_percent) ? FOR_THE_GATE
                                          : FOR_A_VERDICT;
    return (Goal){
        seconds, times * seconds, isnan(precision) ? INFINITY : precision / 100, {gate_percent, 1},
        seed,    thread_seconds};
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

static void run_old_round(Timing *timing, guint unused)
{
    (void)unused;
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

/* It shows how long a program's turns must be, and so its own may be too short to count. */
static void run_program_pilot(Timing *timing)
{
    double started = start_round(timing, 0, ATTEMPT_PILOT);
    g_free(engine_run(&timing->engine, &(Work){.ops = 1, .is_trial = true}));
    end_round(timing, started);
}

/* Each round gets its share of the time left, but no less than half of what it takes to set one
 * up. When the time is gone the rest are left out, down to the fewest. */
static void run_rounds(Timing *timing, guint count, double seconds)
{
    GArray *all_ops = timing->comparison->ops;
    guint fewest = (guint)MAX(FEWEST_ROUNDS, timing->pace.shape.fewest_rounds);
    double until = timing->spent + seconds;
    engine_prepare(&timing->engine, (int)all_ops->len, (int)count);
    for (; count > 0 && engine_players(&timing->engine) &&
           (timing->spent < until || all_ops->len < fewest);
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
        g_array_append_vals(all_ops, &(double){(double)ops}, 1);
    }
}

typedef bool (*RowTest)(const Observations *seen, guint round);

static bool player_meets(const Timing *timing, guint index, RowTest test, guint round)
{
    Subject *const *subjects = timing->engine.subjects->at;
    Observations seen = rows_observed(subjects[index]->row, subjects[0]->row);
    return subject_plays(subjects[index]) && seen.rounds.count > MAX(1, round) &&
           test(&seen, round);
}

/* The baseline apart, and only while there is time left. */
static bool any_player(const Timing *timing, RowTest test, guint round)
{
    for (guint i = 1; i < timing->engine.subjects->len; i++)
        if (timing->spent < timing->goal->most_seconds && player_meets(timing, i, test, round))
            return true;
    return false;
}

static bool is_slow(const Observations *seen, guint round)
{
    g_autofree Oddity *odd = odd_rounds(seen);
    return odd[round].is_slow;
}

static bool needs_retry(const Observations *seen, guint round)
{
    bool was_retried = round < seen->retries.count && seen->retries.variant[round] > 0;
    return !was_retried && is_slow(seen, round);
}

static bool needs_old_round(const Observations *seen, guint unused)
{
    (void)unused;
    return hold_against_alone(seen) == ALONE_IN_DOUBT;
}

static bool rests_on_old_rounds(const Observations *seen, guint unused)
{
    (void)unused;
    return hold_against_alone(seen) == ALONE_DIFFERS;
}

static void run_retry(Timing *timing, guint round)
{
    double started = start_round(timing, round, ATTEMPT_RETRY);
    Work work = pace_work(&timing->pace, pace_young_age(&timing->pace),
                          (int64_t)doubles(timing->comparison->ops)[round]);
    run_stretch(timing, work, round, SERIES_RETRY_NS, SERIES_RETRY_NS);
    end_round(timing, started);
}

/* Only the baseline and the rows that meet `test` play. */
static void run_among(Timing *timing, RowTest test, void (*run)(Timing *, guint), guint round)
{
    const Subjects *subjects = timing->engine.subjects;
    g_autofree bool *sat_out = g_new0(bool, subjects->len);
    for (guint i = 1; i < subjects->len; i++) {
        sat_out[i] = subjects->at[i]->sits_out;
        subjects->at[i]->sits_out = !player_meets(timing, i, test, round);
    }
    run(timing, round);
    for (guint i = 1; i < subjects->len; i++)
        subjects->at[i]->sits_out = sat_out[i];
}

/* Rounds come back to their layouts, so a freak would weigh as much in the sums however long they
 * went on. */
static void retire_freaks(const Timing *timing)
{
    const Subjects *subjects = timing->engine.subjects;
    for (guint i = 1; i < subjects->len; i++) {
        Observations seen = rows_observed(subjects->at[i]->row, subjects->at[0]->row);
        g_autofree Oddity *odd = seen.rounds.count > 1 ? odd_rounds(&seen) : NULL;
        for (guint round = 0; odd && round < seen.rounds.count; round++)
            subjects->at[odd[round].gap > 0 ? i : 0]
                ->is_retired[round % (guint)timing->engine.layouts] |= odd[round].is_freak;
    }
}

static void look_into_oddities(Timing *timing)
{
    for (guint round = 0; round < timing->comparison->ops->len; round++)
        if (any_player(timing, needs_retry, round))
            run_among(timing, is_slow, run_retry, round);
    retire_freaks(timing);
    while (any_player(timing, needs_old_round, 0))
        run_among(timing, needs_old_round, run_old_round, 0);
}

/* A pause that only one side has shown may be the machine's, or the first sign of a rare cost. */
static bool has_outrun_pauses(const Timing *timing, guint index)
{
    double own = timing->engine.subjects->at[index]->longest_pause_ns;
    double baselines = timing->engine.subjects->at[0]->longest_pause_ns;
    return fmax(own, baselines) < 2 * fmin(own, baselines) ||
           TIME_PER_PAUSE * fmax(own, baselines) <= 1e9 * timing->spent;
}

static bool is_settled(const Timing *timing, guint index, bool had_full_time)
{
    const Goal *goal = timing->goal;
    Estimate estimate = row_estimate(timing->comparison, index);
    double half_width = estimate_half_width(estimate);
    double difference = fabs(estimate.log_ratio);
    if (half_width > goal->precision || gate_finding(goal->gate, estimate) == GATE_UNDECIDED)
        return false;
    if (!had_full_time)
        return difference > PLAIN_DIFFERENCE &&
               half_width < fmin(PLAIN_SHARE * difference, PLAIN_HALF_WIDTH);
    Verdict verdict = estimate_verdict(estimate);
    if (verdict == VERDICT_SAME)
        return has_outrun_pauses(timing, index);
    /* Sums that disagree are not on the line, and more rounds may well bring them round. */
    return verdict != VERDICT_UNCLEAR ||
           !(half_width > FUTILE_HALF_WIDTH || fabs(estimate.set_aside) > NEGLIGIBLE);
}

/* Lets the rows that are settled sit out, and returns whether any is left. A row that sits out
 * never comes back, so its rounds are the first so many. */
static bool review(Timing *timing, bool had_full_time)
{
    const Subjects *subjects = timing->engine.subjects;
    look_into_oddities(timing);
    bool goes_on = subjects->len == 1 && !had_full_time;
    for (guint i = 1; i < subjects->len; i++) {
        Subject *subject = subjects->at[i];
        if (subject_plays(subject)) {
            subject->row->looks += had_full_time;
            subject->sits_out = is_settled(timing, i, had_full_time);
        }
        goes_on |= subject_plays(subject);
    }
    return goes_on;
}

void measure_time(Comparison *comparison, const Subjects *subjects, Shape shape, const Goal *goal)
{
    /* A link takes as long as several rounds, and most of a round's luck is not the link's. */
    int layouts = (int)CLAMP(LAYOUTS_PER_SECOND * goal->most_seconds, FEWEST_LAYOUTS, MOST_LAYOUTS);
    FOR_EACH (row, comparison->rows)
        row->layouts = layouts;
    Timing timing = {comparison,
                     goal,
                     {subjects, layouts, g_random_int()},
                     {shape, goal->seconds, shape.run_ns}};
    if (shape.takes_turns)
        run_old_round(&timing, 0);
    if (shape.takes_turns && shape.run_ns > 0)
        run_program_pilot(&timing);
    double rounds = shape.run_ns > 0 ? 1e9 * goal->seconds / shape.run_ns
                                     : fmin(ROUNDS_PER_SECOND * goal->seconds, MOST_ROUNDS);
    guint early = (guint)fmax(MAX(FEWEST_ROUNDS, shape.fewest_rounds), ceil(rounds / 3));
    guint later = (guint)fmax(0, round(rounds) - early);
    double left = fmax(0, goal->seconds - timing.spent);
    run_rounds(&timing, early, left * early / (early + later));
    if (review(&timing, false) || row_at(comparison, 0)->failure)
        run_rounds(&timing, later, left * later / (early + later));

    /* Doubling keeps the looks few. */
    for (double more = left; review(&timing, true) && timing.spent + left / 2 < goal->most_seconds;
         more *= 2) {
        double seconds = fmin(fmax(more, goal->seconds), goal->most_seconds - timing.spent);
        if (any_player(&timing, rests_on_old_rounds, 0)) {
            seconds /= 2;
            for (double until = timing.spent + seconds;
                 timing.spent < until && engine_players(&timing.engine);)
                run_old_round(&timing, 0);
        }
        run_rounds(&timing, (guint)ceil((early + later) * seconds / goal->seconds), seconds);
    }
    engine_clear(&timing.engine);
}
