/* What `check` cannot show of a core that has its own heap. Here that heap is 64 MiB. */
#include "unit.h"

#include "tuned/segments.h"
#include "workloads/random.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HEAP_BYTES = 64 << 20, CROWD = 400000 };

static Object *item;
static Object *crowd[CROWD];

static int64_t resident_bytes(void)
{
    int64_t bytes = 0;
    for (size_t at = 0; at < HEAP_BYTES; at += 4096) {
        unsigned char page = 0; /* left so where nothing is mapped */
        mincore(tuned_heap.base + at, 4096, &page);
        bytes += page % 2 * 4096;
    }
    return bytes;
}

static Object *any_container(uint64_t *random)
{
    ptrdiff_t size = 1 + random_below(random, random_below(random, 2000) ? 24 : 20000);
    if (random_below(random, 2))
        return tuple_new(size).object;
    Object *list = list_new(0).object;
    for (ptrdiff_t i = 0; i < size; i++)
        assert_int_equal(list_append(list, item), CORE_OK);
    return list;
}

TEST(at_most_4_mib_is_held_once_everything_is_dropped_in_any_order)
{
    uint64_t random = 1;
    const int64_t strides[] = {1, CROWD - 1, 7919}; /* oldest first, newest first, scattered */
    for (int order = 0; order < 3; order++) {
        for (int i = 0; i < CROWD; i++)
            assert_non_null(crowd[i] = any_container(&random));
        assert_true(resident_bytes() > 24 << 20);
        for (int64_t i = 0; i < CROWD; i++)
            object_release(crowd[i * strides[order] % CROWD]);
        assert_true(resident_bytes() <= 4 << 20);
    }
    assert_int_equal(object_references(item), 1);
}

TEST(nor_is_more_held_after_a_list_grows_out_of_a_small_heap_in_place)
{
    enum { PAIRS = 190000 }; /* 3 MB */
    for (int i = 0; i < PAIRS; i++)
        crowd[i] = tuple_new(2).object;
    Object *list = list_new(0).object;
    for (int i = 0; i < 600000; i++)
        assert_int_equal(list_append(list, item), CORE_OK);
    assert_true(resident_bytes() > 4 << 20);
    for (int i = 0; i < PAIRS; i++)
        object_release(crowd[i]);
    object_release(list);
    assert_true(resident_bytes() <= 4 << 20);
}

TEST(a_small_heap_passes_freed_memory_from_one_size_to_another)
{
    for (ptrdiff_t size = 2; size <= 30; size += 2) {
        ptrdiff_t count = (1 << 20) / (8 + 4 * size);
        for (ptrdiff_t i = 0; i < count; i++)
            crowd[i] = tuple_new(size).object;
        assert_true(resident_bytes() <= 4 << 20);
        for (ptrdiff_t i = 0; i < count; i++)
            object_release(crowd[i]);
    }
}

TEST(a_full_heap_is_an_error_that_changes_nothing)
{
    Object *list = list_new(0).object;
    ptrdiff_t size = 0;
    while (list_append(list, item) == CORE_OK)
        size++;
    assert_true(size > 1000000);
    assert_int_equal(list_insert(list, size, item), CORE_NO_MEMORY);
    assert_int_equal(list_extend(list, list), CORE_NO_MEMORY);
    assert_int_equal(list_new(1 << 24).status, CORE_NO_MEMORY);
    assert_int_equal(tuple_new(CORE_MAX_SIZE).status, CORE_NO_MEMORY);
    assert_int_equal(list_size(list), size);
    assert_int_equal(object_references(item), size + 1);
    object_release(list);

    int count = 0;
    while ((crowd[count] = tuple_new(100).object))
        count++;
    assert_true(count > 140000); /* nearly all of 64 MiB, so the list left nothing behind */
    while (count > 0)
        object_release(crowd[--count]);
}

TEST(a_queue_does_not_creep_through_memory)
{
    Object *queue = list_new(0).object;
    for (int i = 0; i < 2000000; i++) {
        assert_int_equal(list_append(queue, item), CORE_OK);
        if (i >= 20000)
            object_release(list_pop(queue, 0).object);
    }
    assert_true(list_capacity(queue) < 60000);
    object_release(queue);
}

static void count_container(__attribute__((unused)) Object *container, void *count)
{
    ++*(int *)count;
}

typedef enum { TUPLE, PRESIZED_LIST, APPENDED_LIST, POPPED_LIST, WAYS } Way;

/* Each slot holds the shared item, or the only reference to a tuple that holds it. */
static Object *with_dying_slots(Way way, ptrdiff_t size, uint64_t dying)
{
    Object *container =
        (way == TUPLE ? tuple_new(size) : list_new(way == PRESIZED_LIST ? size : 0)).object;
    for (ptrdiff_t i = 0; i < size; i++) {
        Object *filling = item;
        if (dying >> i & 1)
            tuple_set(filling = tuple_new(1).object, 0, item);
        if (way == TUPLE)
            tuple_set(container, i, filling);
        else
            assert_int_equal(way == PRESIZED_LIST ? list_set(container, i, filling)
                                                  : list_append(container, filling),
                             CORE_OK);
        if (filling != item)
            object_release(filling);
    }
    if (way == POPPED_LIST && size)
        object_release(list_pop(container, size - 1).object);
    return container;
}

TEST(every_way_of_releasing_frees_the_items_that_die_whichever_slots_they_are_in)
{
    uint64_t random = 1;
    for (Way way = 0; way < WAYS; way++) {
        for (ptrdiff_t size = 0; size <= 40; size++) {
            for (ptrdiff_t first = 0; first <= size; first++) {
                uint64_t later = scramble(random++);
                object_release(with_dying_slots(way, size, (later | 1) << first));
                int live = 0;
                core_visit(count_container, &live);
                assert_int_equal(live, 0);
                assert_int_equal(object_references(item), 1);
            }
        }
    }
}

enum { NUMBERS = 1021, MODEL_SLOTS = 1 << 18 };

/* A list, and beside it the values that it should hold. */
typedef struct {
    Object *list;
    Object *numbers[NUMBERS];
    int values[MODEL_SLOTS];
    ptrdiff_t size;
    uint64_t random;
} Modelled;

static void splice(Modelled *model, ptrdiff_t at, ptrdiff_t removed, ptrdiff_t added)
{
    assert_true(model->size + added <= MODEL_SLOTS);
    memmove(model->values + at + added, model->values + at + removed,
            (size_t)(model->size - at - removed) * sizeof *model->values);
    model->size += added - removed;
}

static Object *number_for(Modelled *model, ptrdiff_t at)
{
    return model->numbers[model->values[at] = (int)random_below(&model->random, NUMBERS)];
}

static void extend_by(Modelled *model, ptrdiff_t count)
{
    Object *other = list_new(count).object;
    splice(model, model->size, 0, count);
    for (ptrdiff_t i = 0; i < count; i++)
        list_set(other, i, number_for(model, model->size - count + i));
    assert_int_equal(list_extend(model->list, other), CORE_OK);
    object_release(other);
}

static void delete_from(Modelled *model, ptrdiff_t at, ptrdiff_t count)
{
    assert_int_equal(list_delete_slice(model->list, at, at + count), CORE_OK);
    splice(model, at, count < model->size - at ? count : model->size - at, 0);
}

static void expect_number_at(const Modelled *model, ptrdiff_t at, Result result)
{
    assert_ptr_equal(result.object, model->numbers[model->values[at]]);
}

/* `bias` makes the list grow or shrink. */
static void edit_at(Modelled *model, ptrdiff_t at, int bias)
{
    Object *list = model->list;
    ptrdiff_t run = random_below(&model->random, random_below(&model->random, 400) ? 12 : 700);
    int roll = (int)random_below(&model->random, 12) + bias;
    if (roll < 2) {
        delete_from(model, at, run);
    } else if (roll < 5) {
        Result popped = list_pop(list, at);
        expect_number_at(model, at, popped);
        object_release(popped.object);
        splice(model, at, 1, 0);
    } else if (roll == 5) {
        expect_number_at(model, at, list_get(list, at));
        assert_int_equal(list_set(list, at, number_for(model, at)), CORE_OK);
        assert_int_equal(list_get(list, model->size).status, CORE_BAD_INDEX);
        assert_int_equal(list_pop(list, -1).status, CORE_BAD_INDEX);
    } else if (roll == 6) {
        splice(model, model->size, 0, 1);
        assert_int_equal(list_append(list, number_for(model, model->size - 1)), CORE_OK);
    } else if (roll < 9) {
        extend_by(model, run);
    } else {
        splice(model, at, 0, 1);
        assert_int_equal(list_insert(list, at, number_for(model, at)), CORE_OK);
    }
    assert_int_equal(list_size(list), model->size);
}

static void edit_until_spread(Modelled *model)
{
    for (int i = 0; i < 1000 && !is_spread(as_list(model->list)); i++)
        edit_at(model, model->size / 2, 0);
    assert_true(is_spread(as_list(model->list)));
}

static bool is_less(Object *left, Object *right, __attribute__((unused)) void *context)
{
    return int_value(left) < int_value(right);
}

static int compare_values(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

TEST(a_long_list_is_spread_by_edits_and_gathered_by_reading_and_keeps_its_items_throughout)
{
    static Modelled model;
    for (int i = 0; i < NUMBERS; i++)
        model.numbers[i] = int_new(i).object;
    for (int round = 0; round < 24; round++) {
        model.list = list_new(model.size = 0).object;
        extend_by(&model, 12000 + 500 * round);
        edit_until_spread(&model);
        /* Anywhere, in one spot, or at the end. */
        for (int i = 0; i < 3000 && model.size > 1000; i++) {
            ptrdiff_t reach = round % 3 ? 600 : model.size;
            ptrdiff_t at = random_below(&model.random, reach);
            at += round % 3 * (model.size - reach) / 2;
            edit_at(&model, at, round % 4 * 4 - 8);
        }
        extend_by(&model, 12000);
        edit_until_spread(&model);
        if (round % 5 == 1) {
            assert_int_equal(list_extend(model.list, model.list), CORE_OK);
            memcpy(model.values + model.size, model.values, (size_t)model.size * sizeof(int));
            model.size *= 2;
        } else if (round % 5 == 2) {
            assert_int_equal(list_sort(model.list, is_less, NULL), CORE_OK);
            qsort(model.values, (size_t)model.size, sizeof(int), compare_values);
        }
        for (ptrdiff_t i = 0; i < model.size; i++)
            expect_number_at(&model, i, list_get(model.list, i));
        assert_false(is_spread(as_list(model.list)));

        edit_until_spread(&model);
        if (round % 2)
            list_clear(model.list);
        object_release(model.list);
        for (int i = 0; i < NUMBERS; i++)
            assert_int_equal(object_references(model.numbers[i]), 1);
    }
}

int main(void)
{
    core_start();
    item = int_new(1).object;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_4_mib_is_held_once_everything_is_dropped_in_any_order),
        cmocka_unit_test(nor_is_more_held_after_a_list_grows_out_of_a_small_heap_in_place),
        cmocka_unit_test(a_small_heap_passes_freed_memory_from_one_size_to_another),
        cmocka_unit_test(a_full_heap_is_an_error_that_changes_nothing),
        cmocka_unit_test(a_queue_does_not_creep_through_memory),
        cmocka_unit_test(
            every_way_of_releasing_frees_the_items_that_die_whichever_slots_they_are_in),
        cmocka_unit_test(
            a_long_list_is_spread_by_edits_and_gathered_by_reading_and_keeps_its_items_throughout),
    };
    return cmocka_run_group_tests_name("tuned", tests, NULL, NULL);
}
