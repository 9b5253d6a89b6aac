/* Answers and causes, on simulated results whose truth is known. */
#include "unit.h"

#include "report/differences.h"
#include "report/sentences.h"

#include <string.h>

enum { ROUNDS = 20, MEBIBYTE = 1 << 20 };

static Comparisons *study;
static GRand *random_numbers;
static double noise; /* the most by which a round is off */

static int set_up(__attribute__((unused)) void **state)
{
    study = comparisons_new();
    random_numbers = g_rand_new_with_seed(1);
    noise = 0.002;
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    comparisons_free(study);
    g_rand_free(random_numbers);
    return 0;
}

static Comparison *workload(const char *name)
{
    Comparison *comparison = comparisons_add(study, comparison_new(name));
    for (int round = 0; round < ROUNDS; round++)
        g_array_append_vals(comparison->ops, &(double){1000}, 1);
    return comparison;
}

/* Adds a row to the latest workload. Its label is its last setting. */
static Row *takes(const char *variant, double ns)
{
    const char *comma = strrchr(variant, ',');
    Row *row =
        rows_add(study->at[study->len - 1]->rows, row_new(variant, comma ? comma + 1 : variant));
    for (guint round = 0; round < ROUNDS; round++) {
        double seen = ns * (1 + g_rand_double_range(random_numbers, -noise, noise));
        row_record(row, SERIES_NS, round, seen);
        row_record(row, SERIES_STEADY_NS, round, seen);
    }
    row_set_metric(row, PEAK_RSS, 4 * MEBIBYTE);
    return row;
}

static bool says(const char *words)
{
    g_auto(Answer) answer = study_answer(study_of(study));
    g_autoptr(Words) lines = study_details(study_of(study));
    WORDS_ADD(lines, answer.finding->str, answer.grounds->str);
    g_autofree char *all = g_strjoinv(" ", words_vector(lines));
    return strstr(all, words);
}

TEST(the_best_is_named_with_its_gain_and_its_loss)
{
    static const double times[][3] = {{10, 9, 5}, {10, 10, 12.5}};
    for (int i = 0; i < 2; i++) {
        workload(i ? "second" : "first");
        takes("py3.11", times[i][0]);
        takes("py3.11,first=8", times[i][1]);
        takes("py3.11,first=16", times[i][2]);
    }
    assert_true(says("first=16 is fastest on average."));
    assert_true(says("saves 21% ("));
    assert_true(says("and 50% on first."));
    assert_true(says("But it costs 25% ("));
}

TEST(a_tie_is_named_together)
{
    workload("w");
    takes("py3.11", 10);
    takes("py3.11,first=8", 8);
    takes("py3.11,first=2", 9);
    takes("py3.11,first=16", 8);
    assert_true(says("first=8 and first=16 are fastest, and cannot be told apart."));
}

TEST(time_that_is_bought_with_memory_has_its_price)
{
    workload("w");
    takes("py3.11", 10);
    row_set_metric(takes("py3.11,growth=4", 8), PEAK_RSS, 6 * MEBIBYTE);
    assert_true(says("growth=4 is faster."));
    assert_true(says("saves 20% ("));
    assert_true(says("It needs 2.00 MiB (50%) more memory."));
}

TEST(memory_that_is_bought_with_time_is_offered)
{
    workload("w");
    takes("py3.11", 10);
    takes("py3.11,first=1", 12);
    row_set_metric(takes("py3.11,growth=exact", 11), PEAK_RSS, 3 * MEBIBYTE);
    assert_true(says("py3.11 is fastest."));
    assert_true(says("growth=exact needs 1.00 MiB (25%) less memory."));
}

TEST(no_effect_comes_with_its_bound)
{
    noise = 0;
    workload("w");
    takes("py3.11", 10);
    takes("py3.12", 10.025);
    takes("py3.13", 10);
    assert_true(says("hardly matters"));
    assert_true(says("at most 0.3%"));
}

TEST(noise_is_not_taken_for_no_effect)
{
    noise = 0.4;
    workload("w");
    takes("py3.11", 10);
    takes("py3.12", 10);
    assert_true(says("too close to call"));
    assert_false(says("hardly matters"));
}

TEST(one_of_many_equals_does_not_win_by_chance)
{
    workload("w");
    takes("py3.11", 10);
    Row *lucky = takes("py3.12", 10);
    for (guint round = 0; round < ROUNDS; round++) {
        row_record(lucky, SERIES_NS, round, round % 2 ? 8.1 : 9.9);
        row_record(lucky, SERIES_STEADY_NS, round, round % 2 ? 8.1 : 9.9);
    }
    assert_true(says("py3.12 is probably faster."));
    for (int copy = 0; copy < 40; copy++)
        takes("py3.11", 10);
    assert_true(says("too close to call"));
}

TEST(gains_and_losses_that_cancel_are_both_given)
{
    for (int i = 0; i < 2; i++) {
        workload(i ? "second" : "first");
        takes("py3.11", 10);
        takes("vector", i ? 8 : 12.5);
    }
    assert_true(says("it depends on the workload"));
    assert_true(says("vector costs 25% ("));
    assert_true(says("But it saves 20% ("));
}

TEST(a_large_difference_without_a_verdict_is_probable)
{
    noise = 0.6;
    workload("w");
    takes("py3.11", 10);
    takes("slow.c", 17)->looks = 30;
    assert_int_equal(row_verdict(study->at[0], 1), VERDICT_UNCLEAR);
    assert_true(says("py3.11 is probably faster."));
    assert_true(says("slow.c is probably slower"));
    assert_false(says("too close"));
}

TEST(what_stores_nothing_or_failed_anywhere_is_no_choice)
{
    for (int i = 0; i < 2; i++) {
        workload(i ? "second" : "first");
        takes("floor,name=tuned", 1);
        takes("py3.11", 10);
        takes("vector,name=floor", 9);
        takes("wrong.c", 2);
    }
    row_fail(row_at(study->at[1], 3), "wrong results");
    assert_true(says("name=floor is faster on average. Against py3.11, it saves 10"));
}

TEST(what_was_set_aside_is_said)
{
    workload("w");
    takes("py3.11", 10);
    Row *row = takes("py3.12", 10);
    assert_false(says("plain sums"));
    row_record(row, SERIES_NS, 3, 14);
    assert_true(says("where the plain sums give 1.02"));
}

TEST(a_history_names_its_steps_in_the_order_given)
{
    workload("w");
    takes("core.c,rev=300", 10);
    takes("core.c,rev=100", 10);
    takes("core.c,rev=200", 15);
    assert_true(says("The step from 100 to 200 costs 50%"));
    assert_false(says("from 300"));
}

/* The cause of 10 ns more an op, in a variant with these figures where its baseline has zeros. */
static const char *cause_given(const char *variant, double faults, double kernel_share,
                               double calls, double bytes)
{
    Comparison *comparison = workload("w");
    for (int is_slow = 0; is_slow < 2; is_slow++) {
        Row *row = takes(is_slow ? variant : "py3.11", is_slow ? 20 : 10);
        row_set_metric(row, "page_faults_per_op", is_slow * faults);
        row_set_metric(row, "kernel_time_share", is_slow * kernel_share);
        row_set_metric(row, "allocator_calls_per_op", is_slow * calls);
        row_set_metric(row, "bytes_moved_per_op", is_slow * bytes);
    }
    const Cause *cause = cause_of(comparison, 1, 0);
    assert_ptr_equal(cause, cause_of(comparison, 0, 1));
    return cause ? cause->name : "none";
}

TEST(a_cause_is_named_where_the_figures_single_it_out)
{
    assert_string_equal(cause_given("py3.12", 0.005, 0.45, 0, 0), "page faults");
    assert_string_equal(cause_given("py3.12", 0, 0, 1, 0), "allocator calls");
    assert_string_equal(cause_given("py3.12", 0, 0, 0, 400), "copying");
}

TEST(no_cause_is_named_otherwise)
{
    assert_string_equal(cause_given("py3.12", 0, 0, 0, 0), "none");
    assert_string_equal(cause_given("py3.12", 1e-5, 0, 0.01, 4), "none"); /* all too small */
    assert_string_equal(cause_given("py3.12", 0, 0, 1, 400), "none");     /* either would do */
    assert_string_equal(cause_given("py3.12", 0, 0.45, 1, 0), "none");    /* other system calls */
    assert_string_equal(cause_given("vector", 0, 0, 1, 0), "none");       /* other code */
    assert_string_equal(cause_given("py3.11,alloc=glibc", 0, 0, 1, 0), "none");
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_best_is_named_with_its_gain_and_its_loss),
        CASE(a_tie_is_named_together),
        CASE(time_that_is_bought_with_memory_has_its_price),
        CASE(memory_that_is_bought_with_time_is_offered),
        CASE(no_effect_comes_with_its_bound),
        CASE(noise_is_not_taken_for_no_effect),
        CASE(one_of_many_equals_does_not_win_by_chance),
        CASE(gains_and_losses_that_cancel_are_both_given),
        CASE(a_large_difference_without_a_verdict_is_probable),
        CASE(what_stores_nothing_or_failed_anywhere_is_no_choice),
        CASE(what_was_set_aside_is_said),
        CASE(a_history_names_its_steps_in_the_order_given),
        CASE(a_cause_is_named_where_the_figures_single_it_out),
        CASE(no_cause_is_named_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
