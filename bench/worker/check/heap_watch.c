/* Counts the core's blocks and fails its allocations on demand. With `--wrap=f` the linker
 * sends calls of f to __wrap_f, and calls of __real_f to f. compile/recipe.c lists the names. */
#include "check/check.h"

#include <errno.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

static int64_t live_blocks; /* a mapping counts once for each page */
static int countdown;
static bool failed;

int64_t heap_live_blocks(void)
{
    return live_blocks;
}

void heap_fail_allocation(int nth)
{
    countdown = nth;
    failed = false;
}

bool heap_allocation_failed(void)
{
    countdown = 0;
    return failed;
}

static bool refuse(void)
{
    if (countdown == 0 || --countdown > 0)
        return false;
    errno = ENOMEM;
    return failed = true;
}

static void *counted(void *block, const void *replaced)
{
    live_blocks += block && !replaced;
    return block;
}

static int64_t pages(size_t bytes)
{
    return (int64_t)((bytes + PAGE_BYTES - 1) / PAGE_BYTES);
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define WRAP(type, name, parameters)                                                               \
    CORE_OPTIONAL type __real_##name parameters;                                                   \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define WRAP_ALLOCATION(name, parameters, arguments, replaced)                                     \
    WRAP(void *, name, parameters)                                                                 \
    {                                                                                              \
        return refuse() ? NULL : counted(__real_##name arguments, replaced);                       \
    }

#define WRAP_FREE(name, parameters, arguments)                                                     \
    WRAP(void, name, parameters)                                                                   \
    {                                                                                              \
        live_blocks -= block != NULL;                                                              \
        __real_##name arguments;                                                                   \
    }

WRAP_ALLOCATION(malloc, (size_t bytes), (bytes), NULL)
WRAP_ALLOCATION(calloc, (size_t count, size_t bytes), (count, bytes), NULL)
WRAP_ALLOCATION(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP_ALLOCATION(strdup, (const char *text), (text), NULL)
WRAP_ALLOCATION(realloc, (void *block, size_t bytes), (block, bytes), block)
WRAP_ALLOCATION(reallocarray, (void *block, size_t count, size_t bytes), (block, count, bytes),
                block)
WRAP_ALLOCATION(pool_allocate, (size_t bytes), (bytes), NULL)
WRAP_ALLOCATION(pool_resize, (void *block, size_t old, size_t bytes), (block, old, bytes), block)
WRAP_FREE(free, (void *block), (block))
WRAP_FREE(sdallocx, (void *block, size_t bytes, int flags), (block, bytes, flags))
WRAP_FREE(pool_free, (void *block, size_t bytes), (block, bytes))

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t bytes))
{
    int error = refuse() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    live_blocks += !error;
    return error;
}

WRAP(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset))
{
    void *mapping = refuse() ? MAP_FAILED : __real_mmap(at, bytes, access, flags, file, offset);
    if (mapping != MAP_FAILED && !(flags & MAP_FIXED))
        live_blocks += pages(bytes);
    return mapping;
}

WRAP(int, munmap, (void *mapping, size_t bytes))
{
    live_blocks -= pages(bytes);
    return __real_munmap(mapping, bytes);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
