/* A program's own malloc is also that of every library that it loads, so this file defines malloc
 * and passes each call on. Other functions are reached with the linker's `--wrap=f`, which sends
 * calls of f to __wrap_f, and calls of __real_f to f; the driver's recipe lists those. */
#include "check/heap_watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

static _Atomic int64_t calls, allocated_bytes, live_blocks, refusals;
static _Thread_local int depth; /* of allocators that call allocators */
static _Thread_local int countdown;
static _Thread_local bool failed;

HeapTraffic heap_traffic(void)
{
    return (HeapTraffic){calls, allocated_bytes, live_blocks, refusals};
}

void heap_fail_allocation(int nth)
{
    countdown = nth;
    failed = false;
}

bool heap_allocation_failed(void)
{
    return failed;
}

static bool refuse(void)
{
    if (countdown == 0 || --countdown > 0)
        return false;
    refusals++;
    errno = ENOMEM;
    return failed = true;
}

static void count_blocks(int64_t change)
{
    if (depth == 0)
        live_blocks += change;
}

static void count_call(size_t bytes, int64_t change_in_blocks)
{
    if (depth == 0) {
        calls++;
        allocated_bytes += (int64_t)bytes;
    }
    count_blocks(change_in_blocks);
}

static int64_t pages(size_t bytes)
{
    return (int64_t)((bytes + PAGE_BYTES - 1) / PAGE_BYTES);
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names

/* These two open the definition of a stand-in for `name`, which calls the real one as
 * real_NAME()(...). A sanitizer may be in this same executable, with its own name for it. */
#define INTERPOSED(type, name, parameters)                                                         \
    CORE_OPTIONAL type __interceptor_##name parameters;                                            \
    static type(*real_##name(void)) parameters                                                     \
    {                                                                                              \
        static void *_Atomic next;                                                                 \
        if (__interceptor_##name)                                                                  \
            return __interceptor_##name;                                                           \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #name);                                                        \
        return __extension__(type(*) parameters) next;                                             \
    }                                                                                              \
    type name parameters

#define WRAPPED(type, name, parameters)                                                            \
    CORE_OPTIONAL type __real_##name parameters;                                                   \
    static type(*real_##name(void)) parameters                                                     \
    {                                                                                              \
        return __real_##name;                                                                      \
    }                                                                                              \
    type __wrap_##name parameters

#define ALLOCATION(HOW, type, name, parameters, arguments, asked_bytes, replaced)                  \
    HOW(type, name, parameters)                                                                    \
    {                                                                                              \
        depth++;                                                                                   \
        void *made = refuse() ? NULL : real_##name() arguments;                                    \
        depth--;                                                                                   \
        count_call(asked_bytes, made && !(replaced));                                              \
        return made;                                                                               \
    }

#define RELEASE(HOW, name, parameters, arguments)                                                  \
    HOW(void, name, parameters)                                                                    \
    {                                                                                              \
        depth++;                                                                                   \
        real_##name() arguments;                                                                   \
        depth--;                                                                                   \
        if (block)                                                                                 \
            count_call(0, -1);                                                                     \
    }

/* Looking a function up may free dlerror's last message, so free is looked up before there is one.
 */
RELEASE(INTERPOSED, free, (void *block), (block))
__attribute__((constructor(101))) static void look_up_free(void)
{
    real_free();
}

ALLOCATION(INTERPOSED, void *, malloc, (size_t bytes), (bytes), bytes, false)
ALLOCATION(INTERPOSED, void *, calloc, (size_t count, size_t bytes), (count, bytes), count *bytes,
           false)
ALLOCATION(INTERPOSED, void *, aligned_alloc, (size_t unit, size_t bytes), (unit, bytes), bytes,
           false)
ALLOCATION(INTERPOSED, void *, memalign, (size_t unit, size_t bytes), (unit, bytes), bytes, false)
ALLOCATION(INTERPOSED, char *, strdup, (const char *text), (text), __builtin_strlen(text) + 1,
           false)
ALLOCATION(INTERPOSED, void *, realloc, (void *block, size_t bytes), (block, bytes), bytes, block)
ALLOCATION(INTERPOSED, void *, reallocarray, (void *block, size_t count, size_t bytes),
           (block, count, bytes), count *bytes, block)

INTERPOSED(int, posix_memalign, (void **block, size_t unit, size_t bytes))
{
    depth++;
    int error = refuse() ? ENOMEM : real_posix_memalign()(block, unit, bytes);
    depth--;
    count_call(bytes, !error);
    return error;
}

ALLOCATION(WRAPPED, void *, pool_allocate, (size_t bytes), (bytes), bytes, false)
ALLOCATION(WRAPPED, void *, pool_resize, (void *block, size_t old, size_t bytes),
           (block, old, bytes), bytes, block)
RELEASE(WRAPPED, pool_free, (void *block, size_t bytes), (block, bytes))
RELEASE(WRAPPED, sdallocx, (void *block, size_t bytes, int flags), (block, bytes, flags))

/* jemalloc's try at growing in place. If it fails, the realloc that follows is the call. */
WRAPPED(size_t, xallocx, (void *block, size_t bytes, size_t extra, int flags))
{
    size_t reached_bytes = real_xallocx()(block, bytes, extra, flags);
    if (reached_bytes >= bytes)
        count_call(bytes, 0);
    return reached_bytes;
}

WRAPPED(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset))
{
    void *mapping = refuse() ? MAP_FAILED : real_mmap()(at, bytes, access, flags, file, offset);
    if (mapping != MAP_FAILED && !(flags & MAP_FIXED))
        count_blocks(pages(bytes));
    return mapping;
}

WRAPPED(int, munmap, (void *mapping, size_t bytes))
{
    count_blocks(-pages(bytes));
    return real_munmap()(mapping, bytes);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
