/* Simulated samples with a known truth. */
#include "unit.h"

#include "analysis/corrections.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum { LAYOUTS = 20, TRIALS = 2000 };

static gsl_rng *generator;

typedef struct {
    double variant[LAYOUTS], baseline[LAYOUTS];
} Rounds;

/* Now and then a layout is a fifth slower. */
static double unlucky_share = 0.03;

static double layout_luck(double noise)
{
    return exp(gsl_ran_gaussian(generator, noise)) *
           (gsl_rng_uniform(generator) < unlucky_share ? 1.2 : 1);
}

/* The machine's speed varies widely between rounds, but is the same for both sides. */
static PairedSamples simulate(Rounds *rounds, double truth, double noise)
{
    for (int i = 0; i < LAYOUTS; i++) {
        double machine = 10 * exp(gsl_ran_gaussian(generator, 0.2));
        rounds->baseline[i] = machine * layout_luck(noise);
        rounds->variant[i] = machine * layout_luck(noise) * truth;
    }
    return (PairedSamples){rounds->variant, rounds->baseline, LAYOUTS};
}

static Estimate paired_ratio(PairedSamples samples)
{
    return corrected_ratio(&(Observations){samples}, 1);
}

static Estimate simulated(double truth, double noise)
{
    Rounds rounds;
    return paired_ratio(simulate(&rounds, truth, noise));
}

static int count_verdicts(double truth, double noise, Verdict verdict)
{
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        count += estimate_verdict(simulated(truth, noise)) == verdict;
    return count;
}

static bool holds(Estimate estimate, double truth)
{
    Interval interval = estimate_interval(estimate, 0.95);
    return interval.low <= truth && truth <= interval.high;
}

TEST(a_95_percent_interval_holds_the_truth_about_that_often)
{
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        held += holds(simulated(1.3, 0.02), 1.3);
    assert_in_range(held, TRIALS * 93 / 100, TRIALS * 97 / 100);
}

TEST(it_does_so_too_when_twin_rounds_share_their_luck)
{
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Rounds rounds;
        PairedSamples samples = simulate(&rounds, 1.3, 0.005);
        for (int i = 0; i < LAYOUTS; i += 2) {
            double luck = exp(gsl_ran_gaussian(generator, 0.02));
            rounds.variant[i] *= luck;
            rounds.variant[i + 1] *= luck;
        }
        held += holds(paired_ratio(samples), 1.3);
    }
    assert_in_range(held, TRIALS * 93 / 100, TRIALS * 98 / 100);
}

TEST(identical_code_is_seldom_called_different)
{
    assert_true(count_verdicts(1, 0.03, VERDICT_FASTER) + count_verdicts(1, 0.03, VERDICT_SLOWER) <
                TRIALS / 50);
}

TEST(verdicts_follow_the_size_of_the_difference_and_of_the_noise)
{
    assert_true(count_verdicts(1.02, 0.005, VERDICT_SLOWER) > TRIALS * 95 / 100);
    assert_true(count_verdicts(0.98, 0.005, VERDICT_FASTER) > TRIALS * 95 / 100);
    unlucky_share = 0;
    assert_true(count_verdicts(1.004, 0.001, VERDICT_SAME) > TRIALS * 95 / 100);
    unlucky_share = 0.03;
    assert_true(count_verdicts(1, 0.1, VERDICT_UNCLEAR) > TRIALS * 95 / 100);
}

TEST(a_cost_that_few_rounds_meet_is_not_trimmed_away)
{
    Rounds rounds;
    for (int i = 0; i < LAYOUTS; i++) {
        rounds.baseline[i] = 10;
        rounds.variant[i] = i % 10 ? 10 : 40;
    }
    Estimate estimate = paired_ratio((PairedSamples){rounds.variant, rounds.baseline, LAYOUTS});
    assert_near(exp(estimate.log_ratio), 1.3, 1e-6);
    assert_int_not_equal(estimate_verdict(estimate), VERDICT_SAME);
}

TEST(a_row_whose_sums_disagree_is_never_the_same)
{
    Rounds rounds;
    for (int i = 0; i < LAYOUTS; i++) {
        rounds.baseline[i] = 10;
        rounds.variant[i] = i ? 10 : 14;
    }
    Estimate estimate = paired_ratio((PairedSamples){rounds.variant, rounds.baseline, LAYOUTS});
    assert_near(exp(estimate.set_aside), 1.02, 1e-6);
    assert_int_equal(estimate_verdict(estimate), VERDICT_UNCLEAR);
}

TEST(a_geometric_mean_allows_for_layouts_that_workloads_share)
{
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Rounds fast;
        Rounds slow;
        Observations workloads[] = {{simulate(&fast, 1, 0.02)},
                                    {{slow.variant, fast.baseline, LAYOUTS}}};
        for (int i = 0; i < LAYOUTS; i++)
            slow.variant[i] = 4 * fast.variant[i]; /* the same luck exactly */
        held += holds(corrected_ratio(workloads, 2), 2);
    }
    assert_true(held > TRIALS * 93 / 100);
}

TEST(the_gate_allows_for_the_number_of_rows)
{
    enum { ROWS = 100, RUNS = 200 };
    int false_alarms = 0;
    for (int row = 0; row < ROWS * RUNS; row++)
        false_alarms += surely_above(simulated(1.05, 0.02), 1.05, ROWS);
    assert_true(false_alarms <= RUNS / 50);
    assert_true(surely_above(simulated(1.2, 0.02), 1.05, ROWS));
}

TEST(cold_turns_at_the_end_of_old_rounds_do_not_overrule_the_short_ones)
{
    Rounds rounds, alone, closing;
    PairedSamples paired = simulate(&rounds, 100, 0.02);
    PairedSamples old = simulate(&alone, 100, 0.02);
    Observations seen = {paired, paired, {0}, old, old, simulate(&closing, 35, 0.02)};
    assert_near(exp(corrected_ratio(&seen, 1).log_ratio), 100, 5);
}

/* As when the stretch alone cuts a workload's uneven cycle at other places than the turns do. */
TEST(a_drift_that_is_the_same_in_every_old_round_is_not_believed)
{
    Rounds rounds, alone, alone_steady, closing;
    PairedSamples paired = simulate(&rounds, 1, 0.02);
    Observations seen = {paired,
                         paired,
                         {0},
                         simulate(&alone, 1, 0.02),
                         simulate(&alone_steady, 0.8, 0.02),
                         simulate(&closing, 1, 0.02)};
    assert_near(exp(corrected_ratio(&seen, 1).log_ratio), 1, 0.02);
}

TEST(too_few_samples_give_no_verdict)
{
    Estimate estimate = paired_ratio((PairedSamples){(double[]){2}, (double[]){1}, 1});
    assert_int_equal(estimate_verdict(estimate), VERDICT_UNCLEAR);
    assert_false(surely_above(estimate, 1, 1));
}

TEST(the_pareto_front_leaves_out_what_is_beaten_or_unknown)
{
    bool on_front[5];
    pareto_front((double[]){1, 2, 3, 2, NAN}, (double[]){9, 5, 1, 6, 0}, 5, on_front);
    assert_memory_equal(on_front, ((bool[]){true, true, true, false, false}), sizeof on_front);
}

int main(void)
{
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_95_percent_interval_holds_the_truth_about_that_often),
        cmocka_unit_test(it_does_so_too_when_twin_rounds_share_their_luck),
        cmocka_unit_test(identical_code_is_seldom_called_different),
        cmocka_unit_test(verdicts_follow_the_size_of_the_difference_and_of_the_noise),
        cmocka_unit_test(a_cost_that_few_rounds_meet_is_not_trimmed_away),
        cmocka_unit_test(a_row_whose_sums_disagree_is_never_the_same),
        cmocka_unit_test(a_geometric_mean_allows_for_layouts_that_workloads_share),
        cmocka_unit_test(the_gate_allows_for_the_number_of_rows),
        cmocka_unit_test(cold_turns_at_the_end_of_old_rounds_do_not_overrule_the_short_ones),
        cmocka_unit_test(a_drift_that_is_the_same_in_every_old_round_is_not_believed),
        cmocka_unit_test(too_few_samples_give_no_verdict),
        cmocka_unit_test(the_pareto_front_leaves_out_what_is_beaten_or_unknown),
    };
    return cmocka_run_group_tests_name("statistics", tests, NULL, NULL);
}
