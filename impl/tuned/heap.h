/* A thread's heap: part of one window of address space, cut into 32 KiB pages.
 *
 * A run of pages starts with a Slab and holds blocks of one size: many small ones, or a single
 * large one. So a block finds its slab by masking its address, and the live objects can be
 * found by walking the slabs, with no link in the objects themselves.
 *
 * Each class has a list of blocks that are ready to be taken, and that their slabs count as in use.
 * While the heap is small it would keep its pages anyway, so a freed block goes straight back on
 * that list. In a large heap it goes to its slab, so that an empty slab is noticed.
 *
 * Because every object lies in the one window, a 32-bit offset can name it. */
#ifndef TUNED_HEAP_H
#define TUNED_HEAP_H

#include "pages.h"
#include "result.h"
#include "threads.h"

#include <stdatomic.h>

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

typedef struct Estate Estate;

typedef struct Slab {
    Block *free_blocks;
    /* Frees until the slab needs attention: it is empty, or a full one has room again. The
     * blocks in use are these plus `uncounted`, so that freeing tests a single number. */
    int32_t countdown;
    int32_t uncounted;
    struct Slab *next, *previous; /* among its class's open slabs: those with room */
    Estate *owner;
    size_t block_bytes;
    uint32_t first_offset;
    uint32_t carved_blocks;
    uint32_t pages;
    uint8_t contents;
    uint8_t class; /* 0 for a single large block */
    bool is_open;
} Slab;

/* The part of a heap that outlives its thread. It lies at home, a little way in. */
struct Estate {
    Block *_Atomic sent_back; /* these three: see threads.c */
    _Atomic bool is_vacant;
    Estate *older;
    char gap[128]; /* other threads write to the line above */
    Slab *open_slabs[2][CLASS_COUNT];
    uint32_t colour;
    Pages pages;
};

/* The part that the fast paths use. */
typedef struct {
    char *base; /* of the window */
    char *home; /* its first 4 KiB are the core's to use */
    uintptr_t
        ready_below; /* blocks whose place is below this are ready at once; 0 in a large heap */
    Block *ready[2][CLASS_COUNT];
    Estate *estate;
} Heap;

extern PER_THREAD Heap tuned_heap;

/* NULL if that home cannot be had. Number 0 comes first. */
Estate *heap_new_estate(size_t number);
/* These make an estate this thread's heap, and give it up. */
void heap_move_in(Estate *estate);
void heap_move_out(void);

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
    Block *block = tuned_heap.ready[contents][class];
    if (LIKELY(block)) {
        tuned_heap.ready[contents][class] = block->next;
        __builtin_prefetch(block->next, 1);
    }
    return block;
}

static inline void push_block(Block **list, Block *block)
{
    block->next = *list;
    *list = block;
}

static inline bool is_anothers(const Slab *slab)
{
    return CORE_THREADS && slab->owner != tuned_heap.estate;
}

/* An address, or with threads its distance from home, so that another's block is far away. */
static inline uintptr_t place_of(const void *block)
{
    return (uintptr_t)block - (CORE_THREADS ? (uintptr_t)tuned_heap.home : 0);
}

static inline bool is_ready_at_once(const void *block)
{
    return place_of(block) < tuned_heap.ready_below;
}

static ALWAYS_INLINE void return_to_slab(void *block)
{
    Slab *slab = slab_of(block);
    if (is_anothers(slab)) {
        threads_send_back(block);
        return;
    }
    push_block(&slab->free_blocks, block);
    if (UNLIKELY(--slab->countdown == 0))
        heap_attend(slab);
}

/* For a caller that knows the class. The list's address is then a constant, and the processor
 * need not hold back the next heap_take until it has worked that out. */
static ALWAYS_INLINE void heap_put(Contents contents, size_t class, void *block)
{
    if (LIKELY(is_ready_at_once(block)))
        push_block(&tuned_heap.ready[contents][class], block);
    else
        return_to_slab(block);
}

static ALWAYS_INLINE void heap_free(void *block)
{
    const Slab *slab = slab_of(block);
    if (LIKELY(is_ready_at_once(block) && slab->class))
        push_block(&tuned_heap.ready[slab->contents][slab->class], block);
    else
        return_to_slab(block);
}

#endif
