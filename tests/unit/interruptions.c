#include "unit.h"

#include "analysis/interruptions.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics.h>
#include <stdbool.h>

enum { ROUNDS = 50 };

TEST(a_spike_that_the_twin_lacks_is_found_whatever_their_speeds)
{
    const float slow_twin[] = {30000, 30000, 30000, 30000, 30000};
    assert_near(spike_ns((float[]){20000, 20000, 70000, 20000, 20000}, slow_twin, 5), 50000, 10);
}

TEST(a_stall_that_comes_back_in_the_twin_is_no_spike)
{
    const float pieces[] = {20000, 20000, 1020000, 20000, 20000};
    assert_near(spike_ns(pieces, (float[]){21000, 21000, 1021000, 21000, 21000}, 5), 0, 0);
}

typedef struct {
    double total[ROUNDS], smooth[ROUNDS];
} Simulated;

/* Interrupts add about 2% to each round; `own_stalls` adds that share again, unevenly. */
static SideTimes simulate(Simulated *side, gsl_rng *generator, double time, double own_stalls)
{
    for (int i = 0; i < ROUNDS; i++) {
        side->smooth[i] = time;
        side->total[i] = time * (1 + gsl_ran_exponential(generator, 0.02) +
                                 own_stalls * 2 * gsl_rng_uniform(generator));
    }
    return (SideTimes){side->total, side->smooth};
}

static double mean(const Simulated *side)
{
    return gsl_stats_mean(side->total, 1, ROUNDS);
}

TEST(interrupts_are_shared_out_but_a_sides_random_stalls_stay_its_own)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    Simulated sides[3];
    SideTimes times[] = {simulate(&sides[0], generator, 10, 0),
                         simulate(&sides[1], generator, 10, 0.05),
                         simulate(&sides[2], generator, 20, 0)};
    double sum = mean(&sides[0]) + mean(&sides[1]) + mean(&sides[2]);
    share_out_spikes(times, 3, ROUNDS);

    for (int i = 0; i < ROUNDS; i++)
        assert_near(sides[2].total[i] / sides[0].total[i], 2, 1e-6);
    assert_near(mean(&sides[1]) / mean(&sides[0]), 1.05, 0.015);
    assert_near(mean(&sides[0]) + mean(&sides[1]) + mean(&sides[2]), sum, 1e-4);
    gsl_rng_free(generator);
}

/* The mean time, once tamed, of a side that takes 10 but for `slow_rounds` that take 30. */
static double tamed_mean(int slow_rounds, int stride, bool by_a_stall)
{
    Simulated side;
    for (int i = 0; i < ROUNDS; i++) {
        side.total[i] = i % stride == 0 && i / stride < slow_rounds ? 30 : 10;
        side.smooth[i] = by_a_stall ? 10 : side.total[i];
    }
    tame_freak_layouts((SideTimes){side.total, side.smooth}, ROUNDS);
    return mean(&side);
}

TEST(a_rare_layout_that_is_slow_throughout_hardly_moves_the_mean)
{
    assert_near(tamed_mean(2, 7, false), 10, 0.1);
}

TEST(slow_rounds_stand_if_they_are_common_or_stalled_or_their_twins_agree)
{
    assert_near(tamed_mean(6, 7, false), 10 + 6 * 20.0 / ROUNDS, 1e-9);
    assert_near(tamed_mean(2, 7, true), 10 + 2 * 20.0 / ROUNDS, 1e-9);
    assert_near(tamed_mean(2, 1, false), 10 + 2 * 20.0 / ROUNDS, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_that_the_twin_lacks_is_found_whatever_their_speeds),
        cmocka_unit_test(a_stall_that_comes_back_in_the_twin_is_no_spike),
        cmocka_unit_test(interrupts_are_shared_out_but_a_sides_random_stalls_stay_its_own),
        cmocka_unit_test(a_rare_layout_that_is_slow_throughout_hardly_moves_the_mean),
        cmocka_unit_test(slow_rounds_stand_if_they_are_common_or_stalled_or_their_twins_agree),
    };
    return cmocka_run_group_tests_name("interruptions", tests, NULL, NULL);
}
