/* A trace once the driver has decoded it: a header, then steps that are valid in order and
 * leave nothing alive, then one more that may be read but is never taken. Workers map the file.
 * It lasts for one run, so it has no version. */
#ifndef REPLAY_STEPS_H
#define REPLAY_STEPS_H

#include <stdint.h>

typedef enum {
    STEP_TUPLE,        /* make one of `count` items */
    STEP_TUPLE_RESIZE, /* to `count` items */
    STEP_LIST,         /* make one of `count` items */
    STEP_LIST_AFRESH,  /* the same, as `list(x)` does: not from the free list */
    STEP_APPEND,       /* `count` items, one at a time */
    STEP_EXTEND,       /* by `count` items at once */
    STEP_TRUNCATE,     /* to `count` items */
    STEP_DROP,
    STEP_COLLECT, /* a full collection: empty the free lists */
} StepKind;

enum { STEP_KINDS = 16, STEP_COUNT_LIMIT = 1 << 28 };

typedef struct {
    uint32_t place;
    uint32_t action; /* kind and count in one number, so that one comparison tells both */
} ReplayStep;

static inline uint32_t step_action(StepKind kind, int64_t count)
{
    return (uint32_t)count * STEP_KINDS + kind;
}

static inline StepKind step_kind(uint32_t action)
{
    return action % STEP_KINDS;
}

static inline int64_t step_count(uint32_t action)
{
    return action / STEP_KINDS;
}

typedef struct {
    int64_t steps;
    int64_t places;
} ReplayHeader;

#endif
