/* Any malloc: glibc's, or that of the library linked ahead of it. */
#include "alloc/system.h"

#include <stdlib.h>

void *system_allocate(size_t bytes)
{
    return malloc(bytes);
}

void *system_resize(void *block, size_t old_bytes, size_t bytes)
{
    (void)old_bytes;
    return realloc(block, bytes);
}

void system_free(void *block, size_t bytes)
{
    (void)bytes;
    free(block);
}
