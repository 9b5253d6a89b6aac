/* The model as py3.11, in its counting build. Figures are CPython's own. */
#include "unit.h"

#include "core.h"

static Object *made(Result result)
{
    assert_int_equal(result.status, CORE_OK);
    return result.object;
}

static void append_and_release(Object *list, Object *item)
{
    assert_int_equal(list_append(list, item), CORE_OK);
    object_release(item);
}

static Object *list_of(const int *values, int count)
{
    Object *list = made(list_new(0));
    for (int i = 0; i < count; i++)
        append_and_release(list, made(int_new(values[i])));
    return list;
}

static void assert_holds(const Object *list, const int *values, int count)
{
    assert_int_equal(list_size(list), count);
    for (int i = 0; i < count; i++)
        assert_int_equal(int_value(made(list_get(list, i))), values[i]);
}

TEST(a_list_inside_a_tuple_can_change)
{
    Object *lists[] = {list_of((int[]){1, 2, 3, 4}, 4), list_of((int[]){5, 4, 5, 6, 4}, 5)};
    Object *t = made(tuple_new(2));
    for (int i = 0; i < 2; i++) {
        tuple_set(t, i, lists[i]);
        object_release(lists[i]);
    }
    append_and_release(made(tuple_get(t, 1)), made(string_new("hello yerik")));

    Object *last = made(list_pop(made(tuple_get(t, 1)), 5));
    assert_string_equal(string_text(last), "hello yerik");
    Object *third = made(list_pop(made(tuple_get(t, 1)), 2));
    assert_int_equal(int_value(third), 5);
    assert_holds(made(tuple_get(t, 0)), (int[]){1, 2, 3, 4}, 4);
    assert_holds(made(tuple_get(t, 1)), (int[]){5, 4, 6, 4}, 4);
    object_release(last);
    object_release(third);
    object_release(t);
    assert_int_equal(core_counters.tracked_containers, 0);
}

TEST(there_is_one_empty_tuple_and_it_never_dies)
{
    CoreCounters before = core_counters;
    Object *empty = made(tuple_new(0));
    object_release(empty);
    assert_ptr_equal(made(tuple_new(0)), empty);
    object_release(empty);
    assert_int_equal(core_counters.empty_tuple_hits - before.empty_tuple_hits, 2);
    assert_int_equal(core_counters.tuple_misses[0], 0);
}

TEST(the_last_tuple_freed_is_the_first_reused)
{
    Object *first = made(tuple_new(7));
    Object *second = made(tuple_new(7));
    object_release(first);
    object_release(second);
    assert_ptr_equal(made(tuple_new(7)), second);
    assert_ptr_equal(made(tuple_new(7)), first);
    assert_null(made(tuple_get(second, 0))); /* where the chain ran */
    object_release(first);
    object_release(second);
}

TEST(free_lists_stop_at_their_caps_and_can_be_cleared)
{
    enum { MANY = 2500 };
    static Object *objects[2 * MANY];
    for (int i = 0; i < 2 * MANY; i++)
        objects[i] = made(i % 2 ? tuple_new(5) : list_new(0));
    core_clear_free_lists();
    assert_int_equal(core_counters.tracked_containers, 2 * MANY);
    for (int i = 0; i < 2 * MANY; i++)
        object_release(objects[i]);
    assert_int_equal(core_counters.tuples_kept[5], 2000);

    core_clear_free_lists();
    assert_int_equal(core_counters.tuples_kept[5], 0);

    /* Of so many headers freed, 80 come back; after a collection, none. */
    for (int lap = 0; lap < 2; lap++) {
        int64_t hits = core_counters.list_hits;
        for (int i = 0; i < MANY; i++)
            objects[i] = made(list_new(0));
        assert_int_equal(core_counters.list_hits - hits, lap ? 80 : 0);
        for (int i = 0; i < MANY; i++)
            object_release(objects[i]);
    }
}

TEST(objects_have_cpythons_sizes)
{
    /* Fresh blocks lie side by side in their pool: 40 + 8 * 17 bytes, and no rounding. */
    Object *one = made(tuple_new(17));
    Object *next = made(tuple_new(17));
    assert_int_equal((char *)next - (char *)one, 176);
    object_release(one);
    object_release(next);
}

TEST(integers_keep_their_values_at_the_edges_of_a_digit)
{
    const int64_t values[] = {0, -1, (1 << 30) - 1, 1 << 30, -(1LL << 60), INT64_MAX, INT64_MIN};
    Object *list = made(list_new(0));
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        append_and_release(list, made(int_new(values[i])));
        assert_true(int_value(made(list_get(list, (ptrdiff_t)i))) == values[i]);
    }
    Object *one = made(int_new(1));
    assert_int_equal(list_remove(list, one), CORE_NOT_FOUND);
    object_release(one);
    object_release(list);
}

static bool less_while_watching(Object *left, Object *right, void *list)
{
    assert_int_equal(list_capacity(list), -1);
    assert_int_equal(list_size(list), 0);
    assert_int_equal(list_delete_slice(list, 0, PTRDIFF_MAX), CORE_OK); /* goes unnoticed */
    return int_value(left) < int_value(right);
}

TEST(a_sort_marks_the_list_and_then_restores_its_capacity)
{
    Object *list = list_of((int[]){3, 1, 5, 2, 4}, 5);
    assert_int_equal(list_sort(list, less_while_watching, list), CORE_OK);
    assert_holds(list, (int[]){1, 2, 3, 4, 5}, 5);
    assert_int_equal(list_capacity(list), 8);
    object_release(list);
}

TEST(inserting_at_the_front_counts_the_bytes_moved)
{
    Object *list = list_of((int[]){1, 2, 3}, 3);
    int64_t before = core_counters.bytes_moved;
    assert_int_equal(list_insert(list, 0, made(list_get(list, 2))), CORE_OK);
    assert_int_equal(core_counters.bytes_moved - before, 3 * 8);
    object_release(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_inside_a_tuple_can_change),
        cmocka_unit_test(there_is_one_empty_tuple_and_it_never_dies),
        cmocka_unit_test(the_last_tuple_freed_is_the_first_reused),
        cmocka_unit_test(free_lists_stop_at_their_caps_and_can_be_cleared),
        cmocka_unit_test(objects_have_cpythons_sizes),
        cmocka_unit_test(integers_keep_their_values_at_the_edges_of_a_digit),
        cmocka_unit_test(a_sort_marks_the_list_and_then_restores_its_capacity),
        cmocka_unit_test(inserting_at_the_front_counts_the_bytes_moved),
    };
    int failures = cmocka_run_group_tests_name("model", tests, NULL, NULL);
    core_clear_free_lists();
    return failures;
}
