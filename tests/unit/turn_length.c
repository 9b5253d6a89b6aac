/* The length of a whole program's turns. */
#include "unit.h"

#include "program/turn_length.h"

#include <math.h>

/* In milliseconds, for one of two sides that take 1 s and `other` s. */
static double turn_ms(size_t side, double other, double slowing)
{
    double players[] = {1, other};
    return 1e3 * turn_length_seconds(players[side], players, 2, slowing);
}

TEST(the_pilot_has_the_shortest_turns)
{
    assert_float_equal(turn_length_seconds(NAN, (double[]){NAN, NAN}, 2, 0), 0.002, 1e-9);
}

TEST(sides_of_different_speeds_need_the_same_number_of_turns)
{
    assert_float_equal((turn_ms(1, 1.5, 1.1) / turn_ms(0, 1.5, 1.1)), 1.5, 1e-6);
    assert_float_equal((turn_ms(0, 0.5, 1.1) / turn_ms(1, 0.5, 1.1)), 2, 1e-6);
}

TEST(turns_grow_with_the_difference_and_with_what_they_cost)
{
    assert_float_equal(turn_ms(0, 1.005, 1.1), 2, 1e-6);
    assert_float_equal(turn_ms(0, 1.1, 1.1), 20, 1e-4);
    assert_float_equal(turn_ms(0, 1.1, 3), 160, 1e-4);
    assert_float_equal(turn_ms(0, 1, 3), 2, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pilot_has_the_shortest_turns),
        cmocka_unit_test(sides_of_different_speeds_need_the_same_number_of_turns),
        cmocka_unit_test(turns_grow_with_the_difference_and_with_what_they_cost),
    };
    return cmocka_run_group_tests_name("turn_length", tests, NULL, NULL);
}
