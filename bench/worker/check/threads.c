/* This file is not instrumented, so it hands things over only by calls that ThreadSanitizer sees.
 */
#include "check/threads.h"

#include "check/expect.h"
#include "check/heap_watch.h"

#include <pthread.h>

enum { THREADS = 3, LAPS = 4, PARCELS = 300, LONG_LIST = 6000, FIRST_VALUE = 1000 };

/* Each thread fills a shelf on one lap, and its neighbour empties it on the next. */
static Object *shelves[2][THREADS][PARCELS];
static pthread_barrier_t lap_end;

static Object *obtained(Result result)
{
    expect_status(result.status, CORE_OK);
    return result.object;
}

static bool is_list(int parcel)
{
    return parcel % 2;
}

static ptrdiff_t size_of(int parcel)
{
    return parcel < 2 ? LONG_LIST : parcel / 2 % 41;
}

static void store(Object *container, int parcel, ptrdiff_t index)
{
    Object *item = obtained(index % 5 == 4 ? tuple_new(0) : int_new(FIRST_VALUE + index));
    if (is_list(parcel))
        expect_status(list_append(container, item), CORE_OK);
    else
        tuple_set(container, index, item);
    object_release(item);
}

static void fill(Object **shelf)
{
    for (int parcel = 0; parcel < PARCELS; parcel++) {
        shelf[parcel] = obtained(is_list(parcel) ? list_new(0) : tuple_new(size_of(parcel)));
        for (ptrdiff_t i = 0; i < size_of(parcel); i++)
            store(shelf[parcel], parcel, i);
    }
}

/* Lists first grow to twice their size, out of a buffer that another thread allocated. */
static void empty(Object **shelf)
{
    for (int parcel = 0; parcel < PARCELS && shelf[parcel]; parcel++) {
        ptrdiff_t size = size_of(parcel) * (is_list(parcel) ? 2 : 1);
        for (ptrdiff_t i = size_of(parcel); i < size; i++)
            store(shelf[parcel], parcel, i);
        for (ptrdiff_t i = 0; i < size; i++) {
            Object *item = obtained((is_list(parcel) ? list_get : tuple_get)(shelf[parcel], i));
            expect_number("an item's kind", object_kind(item), i % 5 == 4 ? KIND_TUPLE : KIND_INT);
            if (i % 5 != 4)
                expect_number("an integer", int_value(item), FIRST_VALUE + i);
        }
        object_release(shelf[parcel]);
        shelf[parcel] = NULL;
    }
}

static void *take_part(void *place)
{
    int number = *(int *)place;
    expect_status(core_enter_thread(), CORE_OK);
    for (int lap = 0; lap < LAPS; lap++) {
        fill(shelves[lap % 2][number]);
        empty(shelves[1 - lap % 2][(number + 1) % THREADS]);
        pthread_barrier_wait(&lap_end);
    }
    if (core_leave_thread)
        core_leave_thread();
    return NULL;
}

static void run_wave(void)
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        if (pthread_create(&threads[i], NULL, take_part, &numbers[i]) != 0)
            check_fail("cannot start a thread");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        empty(shelves[(LAPS - 1) % 2][i]);
    core_clear_free_lists();
}

/* A core may keep blocks for later, but a leak takes more with every wave. */
void check_threads(int waves)
{
    check_step("handing containers from thread to thread");
    pthread_barrier_init(&lap_end, NULL, THREADS);
    int64_t blocks = INT64_MIN;
    int gains = 0;
    for (int wave = 0; wave < waves; wave++) {
        run_wave();
        gains += heap_traffic().live_blocks > blocks;
        blocks = heap_traffic().live_blocks;
    }
    if (waves > 1 && gains == waves)
        check_fail("leaks: more blocks are left each time that threads have come and gone");
}
