/* The tuned core's heap: one window of address space, cut into 32 KiB pages.
 *
 * A run of pages starts with a Slab and holds blocks of one size: many small ones, or a single
 * large one. So a block finds its slab by masking its address, and the live objects can be
 * found by walking the slabs, with no link in the objects themselves.
 *
 * Because every object lies in the one window, a 32-bit offset can name it. */
#ifndef TUNED_HEAP_H
#define TUNED_HEAP_H

#include "pages.h"
#include "result.h"

enum {
    GRAIN_BYTES = 8,   /* of addresses and small sizes */
    FINE_CLASSES = 17, /* class n holds n grains; larger classes come from a table */
    FINE_BYTES = (FINE_CLASSES - 1) * GRAIN_BYTES,
    CLASS_COUNT = 32,
};

/* Objects and buffers never share a slab: a buffer's first word could pass for a header. */
typedef enum { OBJECTS, BUFFERS } Contents;

/* The first word of a free block is a pointer, whose low bits are 0. Those of a live object's
 * first word must not be. */
typedef struct __attribute__((may_alias)) Block {
    struct Block *next;
} Block;

typedef struct Slab {
    Block *free_blocks;
    /* Frees until the slab needs attention: it is empty, or a full one has room again. The
     * blocks in use are these plus `uncounted`, so that freeing tests a single number. */
    int32_t countdown;
    int32_t uncounted;
    struct Slab *next, *previous; /* among its class's slabs with room */
    size_t block_bytes;
    uint32_t first_offset;
    uint32_t carved_blocks;
    uint32_t pages;
    uint8_t contents;
    uint8_t class; /* 0 for a single large block */
    uint8_t state;
} Slab;

typedef struct {
    char *base;
    Slab *current[2][CLASS_COUNT]; /* where each class allocates; never NULL */
} Heap;

extern Heap tuned_heap;

/* The first page is not handed out: `base` is the core's to use. */
bool heap_start(void);

/* NULL when the heap is full. The block may be larger than asked: see heap_block_bytes. */
void *heap_allocate(Contents contents, size_t bytes);
/* Makes a block `bytes` long or a little more without moving it, if that can be done. */
bool heap_resize_in_place(void *block, size_t bytes);
void heap_attend(Slab *slab);

/* Calls `visit` on each live object. */
void heap_walk(ObjectVisitor visit, void *context);

static inline Slab *slab_of(const void *block)
{
    return (Slab *)(void *)((char *)block - (uintptr_t)block % PAGE_BYTES);
}

static inline size_t heap_block_bytes(const void *block)
{
    return slab_of(block)->block_bytes;
}

/* The fast path: NULL just means that heap_allocate has work to do. */
static inline void *heap_take(Contents contents, size_t class)
{
    Slab *slab = tuned_heap.current[contents][class];
    Block *block = slab->free_blocks;
    if (UNLIKELY(!block))
        return NULL;
    slab->free_blocks = block->next;
    __builtin_prefetch(block->next, 1);
    slab->countdown++;
    return block;
}

static ALWAYS_INLINE void heap_free(void *pointer)
{
    Slab *slab = slab_of(pointer);
    Block *block = pointer;
    block->next = slab->free_blocks;
    slab->free_blocks = block;
    if (UNLIKELY(--slab->countdown == 0))
        heap_attend(slab);
}

#endif
