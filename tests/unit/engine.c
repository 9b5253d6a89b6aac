/* The whole method, on fake subjects and a fake clock whose truth is known. */
#include "unit.h"

#include "measure/engine.h"
#include "run/timing.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static const double OP_NS = 20;

/* What a fake's code costs. */
typedef struct {
    double extra; /* on every op, as a share */
    double stall_ns;
    int64_t stall_every_ops;
    int64_t stall_after_ops;
    double stall_every_ns;  /* by the clock */
    double stall_chance;    /* of each op */
    double unlucky_share;   /* of its processes */
    double unlucky_extra;   /* on every op of those, as a share */
    int slow_layout_plus_1; /* runs three times as slowly */
    int slow_layout_every;  /* those of such numbers run a quarter more slowly */
} Costs;

typedef struct {
    Subject subject;
    Costs costs;
    double slowness;
    int64_t age_ops;
    double due_ns;
    int64_t turns, places; /* in the order of its turns, summed */
    GArray *layouts;
    GHashTable *seeds;
} Fake;

static struct Machine {
    double now_ns;
    double drift;       /* how much slower it gets in a second */
    double layout_luck; /* the spread of a process's speed */
    double interrupt_share;
    double slow_turns; /* the share of them that take half as long again, with no spike */
    int64_t turns;
    guint subjects;
} machine;

static gsl_rng *generator;

static double fake_clock(void)
{
    return machine.now_ns / 1e9;
}

static void start(Subject *subject, int layout, uint64_t seed)
{
    Fake *fake = (Fake *)subject;
    machine.now_ns += 2e6;
    fake->slowness =
        exp(gsl_ran_gaussian(generator, machine.layout_luck)) *
        (1 + (gsl_rng_uniform(generator) < fake->costs.unlucky_share) * fake->costs.unlucky_extra) *
        (layout + 1 == fake->costs.slow_layout_plus_1 ? 3 : 1);
    if (fake->costs.slow_layout_every && layout / 2 % fake->costs.slow_layout_every == 1)
        fake->slowness *= 1.25;
    fake->age_ops = 0;
    fake->due_ns = machine.now_ns + fake->costs.stall_every_ns;
    g_array_append_val(fake->layouts, layout);
    g_hash_table_add(fake->seeds, BOXED(seed));
}

static int64_t stalls_up_to(const Costs *costs, int64_t ops)
{
    return costs->stall_every_ops ? MAX(0, ops - costs->stall_after_ops) / costs->stall_every_ops
                                  : 0;
}

static Sample advance(Fake *fake, int64_t ops)
{
    const Costs *costs = &fake->costs;
    double steady = (double)ops * OP_NS * (1 + costs->extra) * fake->slowness *
                    (1 + machine.drift * fake_clock()) *
                    (gsl_rng_uniform(generator) < machine.slow_turns ? 1.5 : 1);
    int64_t stalls = stalls_up_to(costs, fake->age_ops + ops) - stalls_up_to(costs, fake->age_ops);
    fake->age_ops += ops;
    fake->due_ns = fmax(fake->due_ns, machine.now_ns);
    for (; costs->stall_every_ns > 0 && fake->due_ns < machine.now_ns + steady; stalls++)
        fake->due_ns += costs->stall_every_ns;
    if (costs->stall_chance > 0)
        stalls += gsl_ran_poisson(generator, costs->stall_chance * (double)ops);
    if (stalls)
        fake->subject.longest_pause_ns = costs->stall_ns;
    double ns = steady * (1 + gsl_ran_exponential(generator, machine.interrupt_share)) +
                (double)stalls * costs->stall_ns;
    machine.now_ns += ns;
    return (Sample){ns, ns, steady};
}

static bool turn(Subject *subject, const Work *work, int64_t number, Sample *sample)
{
    Fake *fake = (Fake *)subject;
    fake->turns++;
    fake->places += machine.turns++ % machine.subjects;
    advance(fake, work->lead_in_ops + (number ? 0 : work->age_ops));
    Sample times = advance(fake, work->ops / work->turns + (number < work->ops % work->turns));
    sample->cpu_ns = sample->ns += times.ns;
    sample->steady_ns += times.steady_ns;
    *sample_part(sample, work, number) += times.steady_ns;
    return number + 1 < work->turns;
}

static void stop(Subject *subject)
{
    (void)subject;
}

static void release(Subject *subject)
{
    g_array_unref(((Fake *)subject)->layouts);
    g_hash_table_unref(((Fake *)subject)->seeds);
    g_free(subject);
}

/* All have the same code, and only the second has any costs. */
static Subjects *fakes_new(Comparison *comparison, guint count, Costs costs)
{
    Subjects *subjects = subjects_new();
    for (guint i = 0; i < count; i++) {
        Subject subject = {rows_add(comparison->rows, row_new("fake", "fake")),
                           "code",
                           NULL,
                           start,
                           turn,
                           stop,
                           release};
        subjects_add(subjects, BOXED((Fake){subject, i == 1 ? costs : (Costs){0},
                                            .layouts = g_array_new(FALSE, FALSE, sizeof(int)),
                                            g_hash_table_new_full(g_int64_hash, g_int64_equal,
                                                                  g_free, NULL)}));
    }
    machine.subjects = count;
    return subjects;
}

static const struct Machine NOISY = {.layout_luck = 0.015, .interrupt_share = 0.02};
static const struct Machine QUIET = {.layout_luck = 0.001};

typedef struct {
    Estimate estimate;
    Verdict verdict;
    double ratio;
    double seconds; /* for each subject */
    guint seeds;
    guint old_rounds;
} Outcome;

static Outcome measure(struct Machine state, guint count, Costs costs, Goal goal)
{
    machine = state;
    goal.clock = fake_clock;
    g_autoptr(Comparison) comparison = comparison_new("fake");
    g_autoptr(Subjects) subjects = fakes_new(comparison, count, costs);
    measure_time(comparison, subjects, (Shape){.cycle_ops = 16, .takes_turns = true}, &goal);
    return (Outcome){row_estimate(comparison, 1),
                     row_verdict(comparison, 1),
                     row_interval(comparison, 1).ratio,
                     fake_clock() / count,
                     g_hash_table_size(((Fake *)subjects->at[1])->seeds),
                     row_at(comparison, 1)->series[SERIES_ALONE_NS]->len};
}

static Goal plain(double seconds)
{
    return goal_new(seconds, NAN, NAN, 1);
}

TEST(every_subject_gets_as_many_turns_and_as_good_a_place)
{
    machine = (struct Machine){0};
    g_autoptr(Comparison) comparison = comparison_new("fake");
    g_autoptr(Subjects) subjects = fakes_new(comparison, 5, (Costs){0});
    g_auto(Engine) engine = {subjects, MOST_LAYOUTS};
    engine_start(&engine, 0, 1);
    g_free(engine_run(&engine, &(Work){.ops = 1000, .turns = 20}));
    FOR_EACH (subject, subjects) {
        assert_int_equal(((Fake *)subject)->turns, 20);
        assert_int_equal(((Fake *)subject)->places, 20 * 2); /* the middle of 0 to 4, on the mean */
    }
}

TEST(no_two_subjects_share_a_layout)
{
    machine = (struct Machine){0};
    g_autoptr(Comparison) comparison = comparison_new("fake");
    g_autoptr(Subjects) subjects = fakes_new(comparison, 4, (Costs){0});
    g_auto(Engine) engine = {subjects, MOST_LAYOUTS, 7};
    int uses[4 * MOST_LAYOUTS] = {0};
    for (int round = 0; round < MOST_LAYOUTS; round++)
        engine_start(&engine, round, 1);
    FOR_EACH (subject, subjects)
        for (guint round = 0; round < MOST_LAYOUTS; round++)
            assert_int_equal(uses[g_array_index(((Fake *)subject)->layouts, int, round)]++, 0);
}

TEST(a_machine_that_slows_down_fivefold_favours_no_one)
{
    assert_near(measure((struct Machine){.drift = 2}, 2, (Costs){0}, plain(1)).ratio, 1, 0.0005);
}

TEST(a_row_that_stops_early_has_a_time_that_agrees_with_its_ratio)
{
    machine = (struct Machine){.drift = 2, .layout_luck = 0.01};
    g_autoptr(Comparison) comparison = comparison_new("fake");
    g_autoptr(Subjects) subjects = fakes_new(comparison, 3, (Costs){.extra = 0.5});
    Goal goal = plain(1);
    goal.clock = fake_clock;
    measure_time(comparison, subjects, (Shape){.cycle_ops = 16, .takes_turns = true}, &goal);
    assert_true(row_at(comparison, 1)->series[SERIES_NS]->len < comparison->ops->len);
    assert_near(row_ns_per_op(comparison, 1) / row_ns_per_op(comparison, 0), 1.5, 0.02);
}

TEST(a_planted_cost_is_recovered)
{
    Outcome outcome = measure(NOISY, 3, (Costs){.extra = 0.02}, plain(1));
    assert_near(outcome.ratio, 1.02, 0.006);
    assert_int_equal(outcome.verdict, VERDICT_SLOWER);
    assert_true(outcome.seeds > 90);
}

TEST(stalls_read_at_their_size_whether_rare_late_or_by_the_clock)
{
    const Costs planted[] = {
        {.stall_ns = 1e6, .stall_every_ops = 250000},
        {.stall_ns = 4e5, .stall_every_ops = 100000, .stall_after_ops = 4000000},
        {.stall_ns = 1e6, .stall_every_ns = 6e6},
        {.stall_ns = 3e6, .stall_every_ns = 19e6}};
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++)
        for (guint count = 2; count <= 6; count += 4)
            assert_near(measure(NOISY, count, planted[i], plain(1)).ratio, 1.2, 0.05);
}

TEST(a_small_stall_that_is_late_or_on_a_timer_is_told_from_the_luck_of_layouts)
{
    const struct Machine rough = {.layout_luck = 0.04, .interrupt_share = 0.01};
    const Costs timer = {.stall_ns = 2e5, .stall_every_ns = 3.1e6};
    const Costs late = {.stall_ns = 138000, .stall_every_ops = 100000, .stall_after_ops = 4000000};
    for (guint count = 2; count <= 6; count++) {
        assert_near(measure(rough, count, timer, plain(1)).ratio, 1.069, 0.017);
        assert_near(measure(rough, count, late, plain(1)).ratio, 1.069, 0.017);
    }
}

TEST(a_turn_in_which_the_machine_slowed_down_is_left_out)
{
    const struct Machine fitful = {.layout_luck = 0.001, .slow_turns = 0.1};
    for (int trial = 0; trial < 5; trial++)
        assert_near(measure(fitful, 2, (Costs){.extra = 0.02}, plain(0.5)).ratio, 1.02, 0.001);
}

TEST(slow_turns_seldom_set_off_a_search_in_old_processes)
{
    enum { TRIALS = 500 };
    const struct Machine jumpy = {.layout_luck = 0.01, .slow_turns = 0.03};
    int long_searches = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        long_searches += measure(jumpy, 2, (Costs){0}, plain(0.2)).old_rounds > 4;
    assert_in_range(long_searches, 0, TRIALS / 15);
}

TEST(a_cost_that_few_processes_have_is_not_set_aside)
{
    for (int trial = 0; trial < 10; trial++)
        assert_int_not_equal(
            measure(NOISY, 2, (Costs){.unlucky_share = 0.06, .unlucky_extra = 9}, plain(1)).verdict,
            VERDICT_SAME);
}

TEST(processes_that_are_slow_twice_by_chance_are_not_taken_for_freak_layouts)
{
    enum { TRIALS = 20 };
    const Costs often = {.unlucky_share = 0.17, .unlucky_extra = 0.2};
    double set_aside = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        set_aside += measure(QUIET, 2, often, plain(1)).estimate.set_aside / TRIALS;
    assert_near(set_aside, 0, 0.002);
}

TEST(a_layout_that_is_slow_again_is_set_aside_and_said_to_be)
{
    bool was_dealt = false;
    while (!was_dealt) {
        Outcome outcome =
            measure(NOISY, 2, (Costs){.extra = 0.03, .slow_layout_plus_1 = 5}, plain(0.2));
        assert_near(outcome.ratio, 1.03, 0.02);
        was_dealt = outcome.estimate.set_aside > 0.015;
    }
}

TEST(a_few_slow_layouts_give_way_to_others_so_that_the_sums_come_to_agree)
{
    Outcome outcome = measure(QUIET, 2, (Costs){.slow_layout_every = 15}, plain(0.2));
    assert_int_equal(outcome.verdict, VERDICT_SAME);
    assert_true(outcome.seconds > 0.3);
}

TEST(many_slow_layouts_are_a_cost)
{
    Outcome outcome = measure(QUIET, 2, (Costs){.slow_layout_every = 6}, plain(0.2));
    assert_int_not_equal(outcome.verdict, VERDICT_SAME);
    assert_true(estimate_interval(outcome.estimate, 0.95).high > 1 + 0.25 / 6);
}

TEST(a_stall_that_comes_seven_times_a_second_at_random_is_not_called_same)
{
    enum { TRIALS = 200 };
    const Costs rare = {.stall_ns = 4e6, .stall_chance = OP_NS / 140e6};
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        misses += measure(QUIET, 2, rare, plain(1)).verdict == VERDICT_SAME;
    assert_in_range(misses, 0, TRIALS / 50);
}

TEST(a_plain_difference_takes_less_than_its_time_and_sameness_all_of_it)
{
    assert_true(measure(NOISY, 2, (Costs){.extra = 0.5}, plain(1)).seconds < 0.7);
    Outcome same = measure(QUIET, 2, (Costs){0}, plain(1));
    assert_int_equal(same.verdict, VERDICT_SAME);
    assert_near(same.seconds, 2, 0.05); /* after one, under half of it has been on the clock */
}

TEST(precision_is_reached_or_its_bound_is)
{
    Outcome fine = measure(NOISY, 2, (Costs){.extra = 0.5}, goal_new(0.2, 0.25, NAN, 1));
    assert_true(estimate_half_width(fine.estimate) <= 0.0025);
    assert_near(measure(NOISY, 2, (Costs){0}, goal_new(0.1, 0.01, NAN, 1)).seconds, 10, 0.5);
}

TEST(looking_again_and_again_gives_no_more_false_verdicts)
{
    enum { TRIALS = 1000 };
    int false_verdicts = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Verdict verdict =
            measure((struct Machine){.layout_luck = 0.06}, 2, (Costs){0}, plain(0.1)).verdict;
        false_verdicts += verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
    }
    assert_in_range(false_verdicts, 0, TRIALS / 100);
}

TEST(the_gate_goes_on_until_it_has_shown_a_row_to_be_fine_or_not)
{
    const struct Machine rough = {.layout_luck = 0.05};
    Goal goal = goal_new(0.2, NAN, 5, 1);
    for (int trial = 0; trial < 10; trial++) {
        assert_int_equal(
            gate_finding(goal.gate, measure(rough, 2, (Costs){.extra = 0.09}, goal).estimate),
            GATE_FAILS);
        assert_int_equal(
            gate_finding(goal.gate, measure(rough, 2, (Costs){.extra = 0.01}, goal).estimate),
            GATE_PASSES);
    }
}

int main(void)
{
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    g_random_set_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_subject_gets_as_many_turns_and_as_good_a_place),
        cmocka_unit_test(no_two_subjects_share_a_layout),
        cmocka_unit_test(a_machine_that_slows_down_fivefold_favours_no_one),
        cmocka_unit_test(a_row_that_stops_early_has_a_time_that_agrees_with_its_ratio),
        cmocka_unit_test(a_planted_cost_is_recovered),
        cmocka_unit_test(stalls_read_at_their_size_whether_rare_late_or_by_the_clock),
        cmocka_unit_test(a_small_stall_that_is_late_or_on_a_timer_is_told_from_the_luck_of_layouts),
        cmocka_unit_test(a_turn_in_which_the_machine_slowed_down_is_left_out),
        cmocka_unit_test(slow_turns_seldom_set_off_a_search_in_old_processes),
        cmocka_unit_test(a_cost_that_few_processes_have_is_not_set_aside),
        cmocka_unit_test(processes_that_are_slow_twice_by_chance_are_not_taken_for_freak_layouts),
        cmocka_unit_test(a_layout_that_is_slow_again_is_set_aside_and_said_to_be),
        cmocka_unit_test(a_few_slow_layouts_give_way_to_others_so_that_the_sums_come_to_agree),
        cmocka_unit_test(many_slow_layouts_are_a_cost),
        cmocka_unit_test(a_stall_that_comes_seven_times_a_second_at_random_is_not_called_same),
        cmocka_unit_test(a_plain_difference_takes_less_than_its_time_and_sameness_all_of_it),
        cmocka_unit_test(precision_is_reached_or_its_bound_is),
        cmocka_unit_test(looking_again_and_again_gives_no_more_false_verdicts),
        cmocka_unit_test(the_gate_goes_on_until_it_has_shown_a_row_to_be_fine_or_not),
    };
    return cmocka_run_group_tests_name("engine", tests, NULL, NULL);
}
