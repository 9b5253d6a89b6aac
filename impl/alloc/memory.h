/* Where containers get memory: the pool or the C allocator, as the policy says. The contract
 * is that of system.h, and what happens to lists' buffers is counted. */
#ifndef MEMORY_H
#define MEMORY_H

#include "alloc/pymalloc.h"
#include "alloc/system.h"
#include "counters.h"
#include "policy.h"

#include <malloc.h>

/* CPython 2.7 pools objects but leaves list buffers to the C allocator. */
typedef enum { FOR_OBJECT, FOR_BUFFER } MemoryUse;

static inline bool pooled(MemoryUse use)
{
    return POLICY_POOL && (use == FOR_OBJECT || POLICY_POOL_SERVES_BUFFERS);
}

static inline void *memory_allocate(MemoryUse use, size_t bytes)
{
    COUNT(buffer_resizes, use == FOR_BUFFER);
    return pooled(use) ? pool_allocate(bytes) : system_allocate(bytes);
}

/* With a NULL block, allocates. */
static inline void *memory_resize(MemoryUse use, void *block, size_t old_bytes, size_t bytes)
{
    if (!block)
        return memory_allocate(use, bytes);
    void *resized = (pooled(use) ? pool_resize : system_resize)(block, old_bytes, bytes);
    COUNT(buffer_resizes, use == FOR_BUFFER);
    if (resized && resized != block)
        COUNT(bytes_moved, old_bytes < bytes ? old_bytes : bytes);
    return resized;
}

static inline void memory_free(MemoryUse use, void *block, size_t bytes)
{
    (pooled(use) ? pool_free : system_free)(block, bytes);
}

static inline size_t memory_usable_bytes(MemoryUse use, void *block)
{
    return pooled(use) ? pool_usable_bytes(block) : malloc_usable_size(block);
}

#endif
