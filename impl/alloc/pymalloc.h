/* A small-object pool in front of the C allocator, with the contract of system.h. */
#ifndef PYMALLOC_H
#define PYMALLOC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void *pool_allocate(size_t bytes);
void *pool_resize(void *block, size_t old_bytes, size_t bytes);
void pool_free(void *block, size_t bytes);
size_t pool_usable_bytes(void *block);

#ifdef __cplusplus
}
#endif

#endif
