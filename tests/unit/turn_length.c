/* The length of a whole program's turns. */
#include "unit.h"

#include "program/turn_length.h"

/* After four rounds, in milliseconds, of two sides that take 1 s and `slower` s alone. */
static double turn_ms(size_t side, double slower, double slowing)
{
    Tally players[] = {{{1, 1}, {4 * slowing, 4}}, {{slower, 1}, {4 * slower * slowing, 4}}};
    return 1e3 * turn_length_seconds(&players[side], players, 2);
}

TEST(the_first_round_has_equal_short_turns)
{
    Tally players[] = {{{1, 1}}, {{5, 1}}};
    assert_float_equal(turn_length_seconds(&players[1], players, 2), 0.002, 1e-9);
}

TEST(sides_of_different_speeds_need_the_same_number_of_turns)
{
    assert_float_equal(turn_ms(0, 1.5, 1.05), 2, 1e-6);
    assert_float_equal(turn_ms(1, 1.5, 1.05), 3, 1e-6);
    assert_float_equal(turn_ms(0, 0.5, 1.05), 4, 1e-6);
}

TEST(turns_grow_only_if_they_slow_the_sides_and_there_is_a_difference_to_lose)
{
    assert_float_equal(turn_ms(0, 1, 3), 2, 1e-6);
    assert_float_equal(turn_ms(0, 1.1, 3), 20, 1e-6);
    assert_float_equal(turn_ms(0, 10, 3), 64, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_round_has_equal_short_turns),
        cmocka_unit_test(sides_of_different_speeds_need_the_same_number_of_turns),
        cmocka_unit_test(turns_grow_only_if_they_slow_the_sides_and_there_is_a_difference_to_lose),
    };
    return cmocka_run_group_tests_name("turn_length", tests, NULL, NULL);
}
