/* Growth rules: the capacity that a list gets when it outgrows its buffer. Pure arithmetic,
 * shared by the model's list and a rebuilt CPython's, which apply a rule, and by the trace
 * decoder, which inverts one. So it includes nothing of ours. */
#ifndef GROWTH_H
#define GROWTH_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    ptrdiff_t size;     /* before the operation */
    ptrdiff_t capacity; /* before the operation */
    ptrdiff_t needed;   /* the size after it */
    double factor;      /* for GROWTH_FACTOR and GROWTH_PY39; 0 leaves the latter as it is */
    ptrdiff_t constant; /* for GROWTH_PY39, with a factor */
    ptrdiff_t first;    /* the least capacity of a buffer; 0 leaves it to the rule */
} GrowthRequest;

typedef enum {
    GROWTH_EXACT,
    GROWTH_FACTOR,
    GROWTH_PY27,
    GROWTH_PY39,
    GROWTH_JAVA,
    GROWTH_GO,
    GROWTH_RUST,
    GROWTH_FOLLY,
    GROWTH_V8,
    GROWTH_RUBY,
} GrowthRule;

static inline ptrdiff_t at_least(ptrdiff_t floor, ptrdiff_t value)
{
    return value < floor ? floor : value;
}

static inline ptrdiff_t at_most(ptrdiff_t ceiling, ptrdiff_t value)
{
    return value > ceiling ? ceiling : value;
}

static inline ptrdiff_t round_up(ptrdiff_t value, ptrdiff_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* A runtime would write a factor such as 1.125 or 1.5 with shifts, and so it must come out here.
 * Floating point would cost a short list more than the faster growth saves. */
static inline ptrdiff_t scaled(ptrdiff_t value, double factor)
{
    ptrdiff_t eighths = (ptrdiff_t)(8 * factor);
    return (double)eighths == 8 * factor ? value * (eighths / 8) + (value * (eighths % 8) >> 3)
                                         : (ptrdiff_t)((double)value * factor);
}

/* An eighth and 6 extra, unless told otherwise, in multiples of 4. A jump larger than that
 * headroom suggests one bulk extend and not a run of appends, so it gets none. */
static inline ptrdiff_t growth_py39(GrowthRequest list)
{
    ptrdiff_t roomy = list.factor > 0 ? scaled(list.needed, list.factor) + list.constant
                                      : scaled(list.needed, 1.125) + 6;
    roomy &= ~(ptrdiff_t)3;
    return list.needed - list.size > roomy - list.needed ? round_up(list.needed, 4) : roomy;
}

/* Go hands a slice the whole of the block that it lands in. These are its allocator's size
 * classes in 8-byte slots; larger blocks are whole 8 KiB pages. */
static inline ptrdiff_t go_block_slots(ptrdiff_t slots)
{
    static const short classes[] = {
        1,    2,    3,    4,    6,    8,    10,   12,   14,   16,   18,   20,   22,   24,
        26,   28,   30,   32,   36,   40,   44,   48,   52,   56,   60,   64,   72,   80,
        88,   96,   112,  128,  144,  160,  176,  192,  224,  256,  288,  336,  384,  400,
        432,  512,  608,  672,  768,  816,  848,  864,  1024, 1184, 1216, 1280, 1360, 1536,
        1696, 1792, 2048, 2304, 2384, 2560, 2720, 3072, 3408, 3584, 4096};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (classes[i] >= slots)
            return classes[i];
    return round_up(slots, 1024);
}

static inline ptrdiff_t growth_go(GrowthRequest list)
{
    if (list.needed > 2 * list.capacity)
        return go_block_slots(list.needed);
    if (list.capacity < 256)
        return go_block_slots(2 * list.capacity);
    ptrdiff_t capacity = list.capacity;
    while (capacity < list.needed)
        capacity += (capacity + 768) / 4;
    return go_block_slots(capacity);
}

/* Half as much again between 4 KiB and 128 KiB, double outside. */
static inline ptrdiff_t growth_folly(GrowthRequest list)
{
    if (list.capacity < 512 || list.capacity > 16384)
        return at_least(8, 2 * list.capacity);
    return (3 * list.capacity + 1) / 2;
}

/* Ruby's first three items sit inside the array object. */
static inline ptrdiff_t growth_ruby(GrowthRequest list)
{
    return list.needed <= 3 ? 3 : list.needed + at_least(16, list.capacity / 2);
}

static inline ptrdiff_t growth_proposal(GrowthRule rule, GrowthRequest list)
{
    switch (rule) {
    case GROWTH_EXACT: break;
    case GROWTH_FACTOR: return list.capacity ? scaled(list.capacity, list.factor) : 4;
    case GROWTH_PY27: return list.needed + list.needed / 8 + (list.needed < 9 ? 3 : 6);
    case GROWTH_PY39: return growth_py39(list);
    case GROWTH_JAVA: return list.capacity ? list.capacity + list.capacity / 2 : 10;
    case GROWTH_GO: return growth_go(list);
    case GROWTH_RUST: return at_least(4, 2 * list.capacity);
    case GROWTH_FOLLY: return growth_folly(list);
    case GROWTH_V8: return list.needed + list.needed / 2 + 16;
    case GROWTH_RUBY: return growth_ruby(list);
    }
    return list.needed;
}

/* The capacity after growing to `needed` items. */
static inline ptrdiff_t growth_next_capacity(GrowthRule rule, GrowthRequest list)
{
    if (list.needed <= list.first)
        return list.first;
    return at_least(list.needed, growth_proposal(rule, list));
}

static inline bool is_cpython_rule(GrowthRule rule)
{
    return rule == GROWTH_PY27 || rule == GROWTH_PY39;
}

/* CPython reuses its growth formula, and so does a CPython with another factor: from 2 on, that
 * stays on the threshold and reallocates at every pop. The other runtimes' rules say nothing of
 * shrinking, and keep half the size spare at most. */
static inline ptrdiff_t shrink_proposal(GrowthRule rule, GrowthRequest list)
{
    if (is_cpython_rule(rule) || rule == GROWTH_EXACT)
        return at_least(list.needed, growth_proposal(rule, list));
    GrowthRequest empty = {0, 0, 1, list.factor, 0, 0};
    return at_most(list.capacity,
                   at_least(growth_proposal(rule, empty), list.needed + list.needed / 2));
}

/* The capacity after shrinking to `needed` items. */
static inline ptrdiff_t growth_shrunk_capacity(GrowthRule rule, GrowthRequest list)
{
    if (list.needed == 0)
        return 0;
    ptrdiff_t capacity = shrink_proposal(rule, list);
    return capacity < list.first ? at_most(list.capacity, list.first) : capacity;
}

/* CPython asks the allocator even when a shrunk capacity comes out the same. */
static inline bool growth_asks_again(GrowthRule rule, ptrdiff_t first)
{
    return !first && is_cpython_rule(rule);
}

#endif
