/* Fixed cases: refusals, sorting, and sizes at which cores change strategy. */
#include "check/cases.h"

#include "check/expect.h"
#include "check/heap_watch.h"
#include "workloads/random.h"

enum {
    ITEMS = 251,
    DEPTH = 1000000,
    APPENDED = 40 * ITEMS,
    LONG_LIST = 128 * APPENDED,
    MOST_SHRINKS = 100,
    CROWD = 150000,
    SORTED = 100
};

static Object *items[ITEMS];

static Object *must_make(Result result)
{
    expect_status(result.status, CORE_OK);
    return result.object;
}

static void make_items(void)
{
    for (int i = 0; i < ITEMS; i++)
        items[i] = must_make(int_new(1000 + i));
}

static void release_items(void)
{
    for (int i = 0; i < ITEMS; i++) {
        expect_number("an item's reference count at the end", object_references(items[i]), 1);
        object_release(items[i]);
    }
}

static void expect_item(Result result, ptrdiff_t number)
{
    if (must_make(result) != items[number % ITEMS])
        check_fail("item %td is the wrong one", number);
}

static void check_refusals(const char *name, Result (*make)(ptrdiff_t),
                           Result (*get)(const Object *, ptrdiff_t))
{
    check_step("%s(-1)", name);
    expect_status(make(-1).status, CORE_NEGATIVE_SIZE);
    check_step("%s(PTRDIFF_MAX)", name);
    expect_status(make(PTRDIFF_MAX).status, CORE_TOO_LARGE);
    check_step("getting out of range from %s(2)", name);
    Object *pair = must_make(make(2));
    expect_status(get(pair, -1).status, CORE_BAD_INDEX);
    expect_status(get(pair, 2).status, CORE_BAD_INDEX);
    expect_status(get(pair, PTRDIFF_MAX).status, CORE_BAD_INDEX);
    object_release(pair);
}

static void check_extreme_indices(void)
{
    check_step("list_insert and list_delete_slice at the extremes of an index");
    Object *list = must_make(list_new(0));
    expect_status(list_insert(list, PTRDIFF_MAX, items[1]), CORE_OK);
    expect_status(list_insert(list, PTRDIFF_MIN, items[0]), CORE_OK);
    expect_item(list_get(list, 0), 0);
    expect_item(list_get(list, 1), 1);
    expect_status(list_delete_slice(list, PTRDIFF_MIN, PTRDIFF_MAX), CORE_OK);
    expect_number("the size", list_size(list), 0);
    object_release(list);
}

/* Compares tens only, so that there are ties for a stable sort to keep in order. */
static bool less_by_tens(Object *left, Object *right, void *list_to_disturb)
{
    if (list_to_disturb) {
        expect_number("the size during a sort", list_size(list_to_disturb), 0);
        expect_status(list_append(list_to_disturb, left), CORE_OK);
        object_release(must_make(list_pop(list_to_disturb, 0)));
    }
    return int_value(left) / 10 < int_value(right) / 10;
}

static void check_sort(bool disturb)
{
    check_step(disturb ? "list_sort, changing the list meanwhile" : "list_sort");
    Object *list = must_make(list_new(0));
    for (int i = 0; i < SORTED; i++)
        expect_status(list_append(list, items[i * 3 % 10 * 10 + i / 10]), CORE_OK);
    expect_status(list_sort(list, less_by_tens, disturb ? list : NULL),
                  disturb ? CORE_MODIFIED : CORE_OK);
    for (int i = 0; i < SORTED; i++)
        expect_item(list_get(list, i), i);
    object_release(list);
}

void check_small_cases(void)
{
    make_items();
    check_refusals("tuple_new", tuple_new, tuple_get);
    check_refusals("list_new", list_new, list_get);
    if (list_new_afresh)
        check_refusals("list_new_afresh", list_new_afresh, list_get);
    check_extreme_indices();
    for (int disturb = 0; list_sort && disturb <= 1; disturb++)
        check_sort(disturb);
    release_items();
}

/* Takes over the reference to `inner`. */
static Object *wrapped(Object *inner, bool in_tuple)
{
    Object *outer = must_make(in_tuple ? tuple_new(1) : list_new(0));
    if (in_tuple)
        tuple_set(outer, 0, inner);
    else
        expect_status(list_append(outer, inner), CORE_OK);
    object_release(inner);
    return outer;
}

/* Tuples, then lists, then both by turns. */
static void check_deep_release(void)
{
    for (int pattern = 0; pattern < 3; pattern++) {
        check_step("object_release of %d nested containers", DEPTH);
        Object *nest = items[0];
        object_retain(nest);
        for (int depth = 0; depth < DEPTH; depth++)
            nest = wrapped(nest, pattern == 0 || (pattern == 2 && depth % 2));
        object_release(nest);
        expect_number("the innermost item's reference count", object_references(items[0]), 1);
    }
}

static void check_long_containers(void)
{
    /* Not by appends alone, which under an exact growth rule would take for ever. */
    check_step("list_append and list_extend up to %d items", LONG_LIST);
    Object *list = must_make(list_new(0));
    for (ptrdiff_t i = 0; i < APPENDED; i++)
        expect_status(list_append(list, items[i % ITEMS]), CORE_OK);
    for (ptrdiff_t size = APPENDED; size < LONG_LIST; size *= 2)
        expect_status(list_extend(list, list), CORE_OK);
    object_release(must_make(list_pop(list, 0)));
    check_step("list_insert, list_extend and list_delete_slice on %d items", LONG_LIST);
    expect_status(list_insert(list, 0, items[0]), CORE_OK);
    expect_status(list_extend(list, list), CORE_OK);
    expect_status(list_delete_slice(list, 5, 5 + LONG_LIST), CORE_OK);

    check_step("list_pop of %d items into a tuple", LONG_LIST);
    Object *tuple = must_make(tuple_new(LONG_LIST));
    int64_t last_call = heap_traffic().calls + MOST_SHRINKS;
    for (ptrdiff_t i = LONG_LIST - 1; i >= 0; i--) {
        /* A policy that reallocates at every pop is valid, but would take for ever too. */
        bool pops = heap_traffic().calls < last_call;
        Result taken = pops ? list_pop(list, i) : list_get(list, i);
        expect_item(taken, i);
        if (must_make(tuple_get(tuple, i)))
            check_fail("slot %td of a new tuple is not empty", i);
        tuple_set(tuple, i, taken.object);
        if (pops)
            object_release(taken.object);
    }
    expect_item(tuple_get(tuple, LONG_LIST - 1), LONG_LIST - 1);
    object_release(tuple);
    object_release(list);
}

static ptrdiff_t crowd_size(ptrdiff_t place)
{
    return 1 + place % (place % 97 ? 6 : 300);
}

static void count_container(Object *container, void *count)
{
    (void)container;
    ++*(int64_t *)count;
}

/* Lists at odd places and tuples at even ones are made and dropped in random order. */
static void toggle(Object **crowd, ptrdiff_t place)
{
    Object *container = crowd[place];
    if (container) {
        for (ptrdiff_t i = 0; i < crowd_size(place); i++)
            expect_item(place % 2 ? list_get(container, i) : tuple_get(container, i), place + i);
        object_release(container);
        crowd[place] = NULL;
        return;
    }
    crowd[place] = container = must_make(place % 2 ? list_new(0) : tuple_new(crowd_size(place)));
    for (ptrdiff_t i = 0; i < crowd_size(place); i++) {
        if (place % 2)
            expect_status(list_append(container, items[(place + i) % ITEMS]), CORE_OK);
        else
            tuple_set(container, i, items[(place + i) % ITEMS]);
    }
}

static void check_crowd(void)
{
    static Object *crowd[CROWD];
    uint64_t random_state = 0;
    for (int wave = 0; wave < 2; wave++) {
        check_step("making and dropping among %d containers", CROWD);
        for (int i = 0; i < 2 * CROWD; i++)
            toggle(crowd, random_below(&random_state, CROWD));
        int64_t unaccounted = 0;
        if (core_visit)
            core_visit(count_container, &unaccounted);
        for (ptrdiff_t place = 0; place < CROWD; place++) {
            if (crowd[place]) {
                unaccounted--;
                toggle(crowd, place);
            }
        }
        if (core_visit)
            expect_number("the excess of containers visited over those alive", unaccounted, 0);
    }
}

void check_large_cases(void)
{
    make_items();
    check_deep_release();
    check_long_containers();
    check_crowd();
    release_items();
}
