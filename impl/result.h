/* The two ways to make a Result, and the argument rules that every core shares. */
#ifndef RESULT_H
#define RESULT_H

#include "core.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

static inline Result success(Object *object)
{
    Result result = {object, CORE_OK};
    return result;
}

static inline Result failure(CoreStatus status)
{
    Result result = {NULL, status};
    return result;
}

static inline Result allocated(Object *object)
{
    return object ? success(object) : failure(CORE_NO_MEMORY);
}

static inline CoreStatus check_size(ptrdiff_t size)
{
    if (size < 0)
        return CORE_NEGATIVE_SIZE;
    return size > CORE_MAX_SIZE ? CORE_TOO_LARGE : CORE_OK;
}

/* One unsigned comparison catches negative indices too. */
static inline bool in_range(ptrdiff_t index, ptrdiff_t size)
{
    return (size_t)index < (size_t)size;
}

static inline ptrdiff_t clamp(ptrdiff_t value, ptrdiff_t low, ptrdiff_t high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static inline ptrdiff_t insertion_point(ptrdiff_t index, ptrdiff_t size)
{
    return clamp(index < 0 ? index + size : index, 0, size);
}

#endif
