#include "run/timing.h"

#include "common/command.h"
#include "run/rounds.h"

#include <math.h>

enum { ROUNDS_PER_SECOND = 140, MOST_ROUNDS = 400 };
enum { FEWEST_LAYOUTS = 30, LAYOUTS_PER_SECOND = 10 };

/* How many times --time a row may take. */
static const double FOR_A_VERDICT = 16, FOR_THE_GATE = 20, FOR_PRECISION = 100;
static const double STEP_GROWTH = 1.5;

/* A row is plainly different if it is this far from 1, and known this well. */
static const double PLAIN_DIFFERENCE = 0.05, PLAIN_SHARE = 0.1, PLAIN_HALF_WIDTH = 0.025;
/* One that is known this well and still has no verdict sits on the line between two. */
static const double FUTILE_HALF_WIDTH = 0.0015;
/* What `same` needs on the clock: this share of --time, and this many times the longest pause. */
static const double TIMED_SHARE = 0.5, TIMED_PER_PAUSE = 400;

Goal goal_new(double seconds, double precision, double gate_percent, uint64_t seed)
{
    double times = !isnan(precision)      ? FOR_PRECISION
                   : !isnan(gate_percent) ? FOR_THE_GATE
                                          : FOR_A_VERDICT;
    return (Goal){
        seconds, times * seconds, isnan(precision) ? INFINITY : precision / 100, {gate_percent, 1},
        seed,    thread_seconds};
}

static Observations seen_of(const Timing *timing, guint index)
{
    return rows_observed(row_at(timing->comparison, index), row_at(timing->comparison, 0));
}

static bool has_time_left(const Timing *timing)
{
    return timing->spent < timing->goal->most_seconds;
}

/* Lets only the baseline and those that `plays` names play, until it is called again. */
static void swap_players(const Timing *timing, bool *plays)
{
    for (guint i = 1; i < timing->engine.subjects->len; i++) {
        Subject *subject = timing->engine.subjects->at[i];
        bool played = !subject->sits_out;
        subject->sits_out = !plays[i];
        plays[i] = played;
    }
}

/* Each subject's rounds; NULL for the baseline, and for one that plays no more. */
static GPtrArray *find_oddities(const Timing *timing)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < timing->engine.subjects->len; i++) {
        Observations seen = seen_of(timing, i);
        bool counts = i > 0 && subject_plays(timing->engine.subjects->at[i]) &&
                      seen.rounds.count == timing->comparison->ops->len && seen.rounds.count > 1;
        g_ptr_array_add(all, counts ? odd_rounds(&seen) : NULL);
    }
    return all;
}

/* Once each: another retry would replace the baseline's time, with which the first is paired. */
static void retry_slow_rounds(Timing *timing)
{
    g_autoptr(GPtrArray) oddities = find_oddities(timing);
    GArray *retries = row_at(timing->comparison, 0)->series[SERIES_RETRY_NS];
    g_autofree bool *was_slow = g_new0(bool, timing->engine.subjects->len);
    for (guint round = 0; round < timing->comparison->ops->len && has_time_left(timing); round++) {
        bool any = false;
        for (guint i = 1; i < oddities->len; i++) {
            const Oddity *odd = oddities->pdata[i];
            any |= was_slow[i] = odd && odd[round].is_slow;
        }
        if (any && !(round < retries->len && doubles(retries)[round] > 0)) {
            swap_players(timing, was_slow);
            run_retry(timing, round);
            swap_players(timing, was_slow);
        }
    }
}

/* Rounds come back to their layouts, so a freak would weigh as much in the sums however long they
 * went on. What was seen of it stays. */
static void retire_freaks(const Timing *timing)
{
    g_autoptr(GPtrArray) oddities = find_oddities(timing);
    for (guint i = 1; i < oddities->len; i++) {
        const Oddity *odd = oddities->pdata[i];
        for (guint round = 0; odd && round < timing->comparison->ops->len; round++) {
            Subject *slower = timing->engine.subjects->at[odd[round].gap > 0 ? i : 0];
            slower->is_retired[round % (guint)timing->engine.layouts] |= odd[round].is_freak;
        }
    }
}

/* For each subject, whether it still plays and its old rounds show that; NULL if none does. */
static bool *players_found(const Timing *timing, AloneFinding finding)
{
    g_autofree bool *is_found = g_new0(bool, timing->engine.subjects->len);
    bool any = false;
    for (guint i = 1; i < timing->engine.subjects->len; i++) {
        Observations seen = seen_of(timing, i);
        any |= is_found[i] =
            subject_plays(timing->engine.subjects->at[i]) && hold_against_alone(&seen) == finding;
    }
    return any ? g_steal_pointer(&is_found) : NULL;
}

static void settle_old_rounds(Timing *timing)
{
    for (bool *in_doubt;
         has_time_left(timing) && (in_doubt = players_found(timing, ALONE_IN_DOUBT));
         g_free(in_doubt)) {
        swap_players(timing, in_doubt);
        run_old_round(timing);
        swap_players(timing, in_doubt);
    }
}

/* A rare stall must be met to be seen, and starting processes meets none. One long pause may be the
 * machine's, or the first of many; only far more time can tell. */
static bool has_timed_enough(const Timing *timing, guint index)
{
    Subject *const *subjects = timing->engine.subjects->at;
    double pause_ns = fmax(subjects[index]->longest_pause_ns, subjects[0]->longest_pause_ns);
    return timing->timed >=
           fmax(TIMED_SHARE * timing->goal->seconds, TIMED_PER_PAUSE * pause_ns / 1e9);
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
        return has_timed_enough(timing, index);
    /* Sums that disagree are not on the line, and more rounds may well bring them round. */
    return verdict != VERDICT_UNCLEAR ||
           !(half_width > FUTILE_HALF_WIDTH || fabs(estimate.set_aside) > NEGLIGIBLE);
}

/* Lets the rows that are settled sit out, and returns whether any is left. A row that sits out
 * never comes back, so its rounds are the first so many. */
static bool review(Timing *timing, bool had_full_time)
{
    const Subjects *subjects = timing->engine.subjects;
    retry_slow_rounds(timing);
    retire_freaks(timing);
    settle_old_rounds(timing);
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
        run_old_round(&timing);
    if (shape.takes_turns && shape.run_ns > 0)
        run_program_pilot(&timing);
    double rounds = shape.run_ns > 0 ? 1e9 * goal->seconds / shape.run_ns
                                     : fmin(ROUNDS_PER_SECOND * goal->seconds, MOST_ROUNDS);
    guint early = (guint)fmax(fewest_rounds(shape), ceil(rounds / 3));
    guint later = (guint)fmax(0, round(rounds) - early);
    double left = fmax(0, goal->seconds - timing.spent);
    run_rounds(&timing, early, left * early / (early + later));
    if (review(&timing, false) || row_at(comparison, 0)->failure)
        run_rounds(&timing, later, left * later / (early + later));

    /* Growing steps keep the looks few. */
    for (double more = left; review(&timing, true) && timing.spent + left / 2 < goal->most_seconds;
         more *= STEP_GROWTH) {
        double seconds = fmin(fmax(more, goal->seconds), goal->most_seconds - timing.spent);
        g_autofree bool *rest_on_old_rounds = players_found(&timing, ALONE_DIFFERS);
        if (rest_on_old_rounds) {
            seconds /= 2;
            for (double until = timing.spent + seconds;
                 timing.spent < until && engine_players(&timing.engine);)
                run_old_round(&timing);
        }
        run_rounds(&timing, (guint)ceil((early + later) * seconds / goal->seconds), seconds);
    }
    engine_clear(&timing.engine);
}
