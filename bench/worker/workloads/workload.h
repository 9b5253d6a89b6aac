/* What a workload is, and what it may use.
 *
 * A workload keeps every container that it owns in `held`. From there the worker takes the
 * checksum, counts spare slots and drops everything at the end, the same way for all.
 *
 * A workload never lets a core's answers steer it: `floor` stores nothing, and every variant
 * must be given the very same operations.
 *
 * A workload that declares the parameter `threads` runs a copy on each thread: all three functions
 * are called there, and everything below is that thread's own. Mark its variables PER_THREAD. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "core.h"
#include "workloads/crew.h"

#include <pthread.h>
#include <threads.h>

/* A thread of its own would share one core, in a build that is not made for it. */
__attribute__((error("a workload must not start threads; declare the parameter `threads`"))) int
workload_starts_a_thread(void);
#define pthread_create(...) workload_starts_a_thread()
#define thrd_create(...) workload_starts_a_thread()
#ifdef _OPENMP
#error "a workload must not start threads; declare the parameter `threads`"
#endif

/* The commonest parameters; 0 or NULL if the workload has none of that name. */
typedef struct {
    int64_t len, live, lists;
    const char *trace; /* in the decoded form: see replay_steps.h */
} WorkloadSettings;

/* Any parameter that the workload declares; for a choice, its place among them, from 0. */
int64_t parameter(const char *name);

typedef struct {
    int64_t cycle_ops; /* after this many operations the work repeats, or is more of the same */
    int64_t held;      /* entries needed in `held` */
} WorkloadShape;

typedef struct {
    /* Draws all random choices and resets the workload's position. Makes no container. */
    WorkloadShape (*set_up)(const WorkloadSettings *settings);
    /* Makes the containers that exist before the first operation. May be NULL. */
    void (*populate)(void);
    /* Does the next `ops` operations, going on from where the last call stopped. */
    void (*advance)(int64_t ops);
} Workload;

/* The name under which a user's file defines its workload. */
CORE_OPTIONAL extern const Workload custom_workload;
/* Declares its parameters, as in PARAMETERS("depth=8 width=4:0..64"): see parameters.h. */
#define PARAMETERS(declared) const char custom_parameters[] = declared
CORE_OPTIONAL extern const char custom_parameters[];

/* NULL at first; an entry that is not NULL owns a reference. */
extern PER_THREAD Object **held;

/* Integers made before timing. There are several so that one reference count does not chain
 * all operations together. */
enum { ITEM_COUNT = 16 };
extern PER_THREAD Object *item_pool[ITEM_COUNT];

/* Zeroed memory from outside the heap under test, left out of the memory figures. */
void *scratch(int64_t count, size_t bytes_each);

/* From 0 up to, but not including, `limit`; fixed by the run's seed. */
uint32_t draw(int64_t limit);

/* Draws a value from low..high of a band chosen by weight. The weights add up to 100. */
typedef struct {
    uint32_t percent, low, high;
} Band;
uint32_t draw_from(const Band *bands);

/* A branch predictor learns a repeating script by heart, even one of 30,000 steps, and then an
 * old process outruns a young one. So a script holds rolls of a die, and on each lap a roll
 * means another face: `faces[(uint8_t)(roll + lap)]`. */
enum { SCRIPT_STEPS = 8192, DIE_FACES = 256 };
/* Fills DIE_FACES faces in the bands' proportions, in random order. */
void draw_die(uint8_t *faces, const Band *bands);

_Noreturn void workload_fail(CoreStatus status);

static inline void must(CoreStatus status)
{
    if (__builtin_expect(status != CORE_OK, 0))
        workload_fail(status);
}

static inline Object *made(Result result)
{
    must(result.status);
    return result.object;
}

static inline Object *item(int64_t number)
{
    return item_pool[number & (ITEM_COUNT - 1)];
}

static inline int64_t smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static inline int64_t next_in_ring(int64_t position, int64_t size)
{
    return position + 1 == size ? 0 : position + 1;
}

/* A loop around one call is so short that its own branch takes a fifth of the time, and more or
 * less as the processor happens to fall into step. So such loops are unrolled. */
static inline Object *filled_tuple(int64_t len, int64_t first_item)
{
    Object *tuple = made(tuple_new(len));
#pragma GCC unroll 4
    for (int64_t i = 0; i < len; i++)
        tuple_set(tuple, i, item(first_item + i));
    return tuple;
}

static inline Object *filled_list(int64_t len)
{
    Object *list = made(list_new(len));
#pragma GCC unroll 4
    for (int64_t i = 0; i < len; i++)
        must(list_set(list, i, item(i)));
    return list;
}

static inline void append_items(Object *list, int64_t count, int64_t first_item)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        must(list_append(list, item(first_item + i)));
}

static inline Object *appended_list(int64_t len, int64_t first_item)
{
    Object *list = made(list_new(0));
    append_items(list, len, first_item);
    return list;
}

#endif
