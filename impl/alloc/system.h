/* The C allocator, as cores see it. malloc.c or jemalloc.c provides it at link time.
 * Sizes are never 0. Failure is NULL, and a failed resize leaves the block alone. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void *system_allocate(size_t bytes);
void *system_resize(void *block, size_t old_bytes, size_t bytes);
/* `bytes` lies between the size asked for and the block's usable size. */
void system_free(void *block, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
