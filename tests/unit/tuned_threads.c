/* What the tuned core's heaps give back when objects and threads come and go. */
#include "unit.h"

#include "core.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { TUPLES = 500000, MIB = 1 << 20, HOME_MIB = 4 };

static Object *tuples[TUPLES];

static double resident_mib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(file, "%*d %ld", &pages), 1);
    fclose(file);
    return (double)pages * (double)sysconf(_SC_PAGESIZE) / MIB;
}

static void make_all(void)
{
    for (int i = 0; i < TUPLES; i++)
        tuples[i] = tuple_new(20).object;
}

static void drop_all(void)
{
    for (int i = 0; i < TUPLES; i++)
        object_release(tuples[i]);
}

static void *visit(void *job)
{
    if (core_enter_thread() == CORE_OK) {
        (*(void (**)(void))job)();
        core_leave_thread();
    }
    return NULL;
}

static void on_a_new_thread(void (*job)(void))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, visit, &job), 0);
    pthread_join(thread, NULL);
}

TEST(objects_outlive_their_thread_and_their_memory_goes_with_them)
{
    on_a_new_thread(make_all);
    double full = resident_mib();
    assert_int_equal(tuple_size(tuples[TUPLES - 1]), 20);
    drop_all();
    assert_true(full - resident_mib() > 88.0 * TUPLES / MIB - 2 * HOME_MIB);
}

TEST(what_other_threads_drop_is_used_again)
{
    make_all();
    double full = resident_mib();
    for (int wave = 0; wave < 5; wave++) {
        on_a_new_thread(drop_all);
        make_all();
    }
    assert_true(resident_mib() - full < HOME_MIB);
    drop_all();
}

static void make_and_drop_a_few(void)
{
    for (int i = 0; i < 10000; i++)
        tuples[i] = list_new(0).object;
    for (int i = 0; i < 10000; i++)
        object_release(tuples[i]);
}

TEST(a_new_thread_takes_over_the_heap_of_one_that_has_ended)
{
    on_a_new_thread(make_and_drop_a_few);
    uintptr_t first = (uintptr_t)tuples[0];
    for (int thread = 0; thread < 200; thread++)
        on_a_new_thread(make_and_drop_a_few);
    assert_int_equal((uintptr_t)tuples[0] / MIB / HOME_MIB, first / MIB / HOME_MIB);
}

int main(void)
{
    if (core_start() != CORE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_outlive_their_thread_and_their_memory_goes_with_them),
        cmocka_unit_test(what_other_threads_drop_is_used_again),
        cmocka_unit_test(a_new_thread_takes_over_the_heap_of_one_that_has_ended),
    };
    return cmocka_run_group_tests_name("tuned with threads", tests, NULL, NULL);
}
