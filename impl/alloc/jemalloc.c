/* jemalloc, through the calls that make use of a size the caller already knows. */
#include "alloc/system.h"

#include <jemalloc/jemalloc.h>

/* Smaller blocks sit in slabs of one size class and cannot grow where they are. */
enum { SMALLEST_EXTENT_BYTES = 16384 };

void *system_allocate(size_t bytes)
{
    return malloc(bytes);
}

void *system_resize(void *block, size_t old_bytes, size_t bytes)
{
    if (old_bytes >= SMALLEST_EXTENT_BYTES && bytes > old_bytes &&
        xallocx(block, bytes, 0, 0) >= bytes)
        return block;
    return realloc(block, bytes);
}

void system_free(void *block, size_t bytes)
{
    sdallocx(block, bytes, 0);
}
