/* The heap as objects use it. Memory checkers cannot see into a heap of our own, so in a watched
 * build every block goes through watch.c, which tells them. Any other build pays nothing. */
#ifndef TUNED_BLOCKS_H
#define TUNED_BLOCKS_H

#include "heap.h"
#include "watch.h"

/* The fast path, for a fine class: NULL just means that block_allocate has work to do. */
static inline void *block_take(Contents contents, size_t class)
{
    return TUNED_WATCH ? NULL : heap_take(contents, class);
}

/* NULL when there is no memory. The block may be larger than asked: see block_bytes. */
static inline void *block_allocate(Contents contents, size_t bytes)
{
    return TUNED_WATCH ? watched_allocate(contents, bytes) : heap_allocate(contents, bytes);
}

static inline size_t block_bytes(const void *block)
{
    return TUNED_WATCH ? watched_bytes(block) : heap_block_bytes(block);
}

static inline bool block_resize_in_place(void *block, size_t bytes)
{
    return !TUNED_WATCH && heap_resize_in_place(block, bytes);
}

static ALWAYS_INLINE void block_free(void *block)
{
    if (TUNED_WATCH)
        watched_free(block);
    else
        heap_free(block);
}

/* A quicker block_free, for an object of a known fine class. */
static ALWAYS_INLINE void block_put(size_t class, void *block)
{
    if (TUNED_WATCH)
        watched_free(block);
    else
        heap_put(OBJECTS, class, block);
}

/* Calls `visit` on each live object. */
static inline void blocks_walk(ObjectVisitor visit, void *context)
{
    (TUNED_WATCH ? watched_walk : heap_walk)(visit, context);
}

#endif
