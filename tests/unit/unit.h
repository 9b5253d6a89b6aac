/* cmocka, with the headers that it expects first. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's own compares floats. */
#define assert_near(actual, expected, tolerance)                                                   \
    assert_true(__builtin_fabs((actual) - (expected)) <= (tolerance))

#define TEST(sentence) static void sentence(__attribute__((unused)) void **state)

#endif
