/* CPython's small-object allocator, rebuilt from its observed behaviour.
 *
 * Requests up to 512 bytes are rounded up to a class, 16 bytes apart. A pool holds blocks of
 * one class, and an arena, mapped from the system, holds 64 pools. A pool whose blocks are
 * all free goes back to its arena, for any class; an arena whose pools are all free goes back
 * to the system. New pools come from the fullest arena, which lets the others drain. */
#include "alloc/pymalloc.h"

#include "alloc/system.h"
#include "policy.h"
#include "result.h"

#include <assert.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>

enum {
    CLASS_BYTES = 16,
    LARGEST_BYTES = 512,
    POOL_HEADER_BYTES = 48,
    POOLS_PER_ARENA = POLICY_POOL_ARENA_BYTES / POLICY_POOL_BYTES,
    LEAF_POOLS = 1 << 22,
};

typedef struct Block {
    struct Block *next;
} Block;

typedef struct Pool {
    Block *free_blocks;    /* NULL only when the pool is full */
    LIST_ENTRY(Pool) link; /* among its class's open pools, or its arena's idle ones */
    struct Arena *arena;
    uint32_t used_blocks;
    uint32_t block_bytes;
    uint32_t carved_bytes; /* blocks are cut one at a time, so unused pages stay untouched */
} Pool;

typedef struct Arena {
    char *mapping;
    char *uncarved;
    int pools;
    int free_pools;
    LIST_HEAD(, Pool) idle_pools;
    LIST_ENTRY(Arena) link;
} Arena;

static_assert(sizeof(Pool) <= POOL_HEADER_BYTES, "the header sits ahead of the blocks");
static_assert(POOLS_PER_ARENA <= 64, "one bit of `room` for each count of free pools");

static LIST_HEAD(, Pool) open_pools[LARGEST_BYTES / CLASS_BYTES];

/* Arenas with n free pools are in entry n - 1, and bit n - 1 of `room` says there are some. */
static LIST_HEAD(, Arena) arenas_with_room[POOLS_PER_ARENA];
static uint64_t room;

/* A flag for each pool-sized stretch of the address space. A size cannot tell whose a block
 * is, because the C allocator keeps its blocks however far they shrink. */
static bool *ownership[((uint64_t)1 << 48) / POLICY_POOL_BYTES / LEAF_POOLS];

static bool owns(const void *block)
{
    uintptr_t number = (uintptr_t)block / POLICY_POOL_BYTES;
    const bool *leaf = ownership[number / LEAF_POOLS];
    return leaf && leaf[number % LEAF_POOLS];
}

static void *map_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static bool provide_leaf(const char *address)
{
    bool **leaf = &ownership[(uintptr_t)address / POLICY_POOL_BYTES / LEAF_POOLS];
    if (!*leaf)
        *leaf = map_pages(LEAF_POOLS);
    return *leaf;
}

static char *first_pool(const Arena *arena)
{
    return arena->mapping + -(uintptr_t)arena->mapping % POLICY_POOL_BYTES;
}

static void mark_pools(const Arena *arena, bool owned)
{
    uintptr_t number = (uintptr_t)first_pool(arena) / POLICY_POOL_BYTES;
    for (int i = 0; i < arena->pools; i++, number++)
        ownership[number / LEAF_POOLS][number % LEAF_POOLS] = owned;
}

static uint64_t room_bit(int free_pools)
{
    return (uint64_t)1 << (unsigned)(free_pools - 1) % POOLS_PER_ARENA;
}

static void set_free_pools(Arena *arena, int count)
{
    if (arena->free_pools > 0) {
        LIST_REMOVE(arena, link);
        if (LIST_EMPTY(&arenas_with_room[arena->free_pools - 1]))
            room &= ~room_bit(arena->free_pools);
    }
    arena->free_pools = count;
    if (count > 0) {
        LIST_INSERT_HEAD(&arenas_with_room[count - 1], arena, link);
        room |= room_bit(count);
    }
}

static void discard_arena(Arena *arena)
{
    if (arena->mapping)
        munmap(arena->mapping, POLICY_POOL_ARENA_BYTES);
    system_free(arena, sizeof *arena);
}

static bool add_arena(void)
{
    Arena *arena = system_allocate(sizeof *arena);
    if (!arena)
        return false;
    *arena = (Arena){.mapping = map_pages(POLICY_POOL_ARENA_BYTES)};
    if (!arena->mapping || !provide_leaf(arena->mapping) ||
        !provide_leaf(arena->mapping + POLICY_POOL_ARENA_BYTES - 1)) {
        discard_arena(arena);
        return false;
    }
    /* Pools are aligned so that a block can find its own. That may cost the arena one. */
    arena->uncarved = first_pool(arena);
    arena->pools = POOLS_PER_ARENA - (arena->uncarved != arena->mapping);
    mark_pools(arena, true);
    set_free_pools(arena, arena->pools);
    return true;
}

static size_t class_of(size_t bytes)
{
    return (bytes - 1) / CLASS_BYTES;
}

static Pool *pool_of(void *block)
{
    return (void *)((char *)block - (uintptr_t)block % POLICY_POOL_BYTES);
}

static bool carve_block(Pool *pool)
{
    if (pool->carved_bytes + pool->block_bytes > POLICY_POOL_BYTES)
        return false;
    pool->free_blocks = (void *)((char *)pool + pool->carved_bytes);
    pool->free_blocks->next = NULL;
    pool->carved_bytes += pool->block_bytes;
    return true;
}

OUT_OF_LINE static Pool *open_pool(size_t class)
{
    if (!room && !add_arena())
        return NULL;
    Arena *arena = LIST_FIRST(&arenas_with_room[__builtin_ctzll(room)]);
    set_free_pools(arena, arena->free_pools - 1);

    uint32_t block_bytes = (uint32_t)(class + 1) * CLASS_BYTES;
    Pool *pool = LIST_FIRST(&arena->idle_pools);
    if (pool) {
        LIST_REMOVE(pool, link);
    } else {
        pool = (void *)arena->uncarved;
        arena->uncarved += POLICY_POOL_BYTES;
    }
    /* A pool that served this class before still has its blocks chained. */
    if (pool->block_bytes != block_bytes) {
        *pool =
            (Pool){.arena = arena, .block_bytes = block_bytes, .carved_bytes = POOL_HEADER_BYTES};
        carve_block(pool);
    }
    LIST_INSERT_HEAD(&open_pools[class], pool, link);
    return pool;
}

OUT_OF_LINE static void close_pool(Pool *pool)
{
    Arena *arena = pool->arena;
    LIST_REMOVE(pool, link);
    LIST_INSERT_HEAD(&arena->idle_pools, pool, link);

    /* From 3.9 an empty arena stays unless another has as much room. Without that, a loop
     * at an arena's edge maps and unmaps one on every turn. */
    int free_pools = arena->free_pools + 1;
    bool roomiest = room >> (free_pools - 1) == 0;
    if (free_pools < arena->pools || (POLICY_POOL_KEEPS_LAST_ARENA && roomiest)) {
        set_free_pools(arena, free_pools);
        return;
    }
    set_free_pools(arena, 0);
    mark_pools(arena, false);
    discard_arena(arena);
}

void *pool_allocate(size_t bytes)
{
    if (bytes > LARGEST_BYTES)
        return system_allocate(bytes);
    Pool *pool = LIST_FIRST(&open_pools[class_of(bytes)]);
    if (UNLIKELY(!pool) && !(pool = open_pool(class_of(bytes))))
        return NULL;
    Block *block = pool->free_blocks;
    pool->used_blocks++;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an open pool has a free block
    pool->free_blocks = block->next;
    if (UNLIKELY(!pool->free_blocks) && !carve_block(pool))
        LIST_REMOVE(pool, link);
    return block;
}

void pool_free(void *block, size_t bytes)
{
    if (!owns(block)) {
        system_free(block, bytes);
        return;
    }
    Pool *pool = pool_of(block);
    Block *freed = block;
    freed->next = pool->free_blocks;
    pool->free_blocks = freed;
    pool->used_blocks--;
    if (UNLIKELY(!freed->next))
        LIST_INSERT_HEAD(&open_pools[class_of(pool->block_bytes)], pool, link);
    else if (UNLIKELY(!pool->used_blocks))
        close_pool(pool);
}

void *pool_resize(void *block, size_t old_bytes, size_t bytes)
{
    if (!owns(block))
        return system_resize(block, old_bytes, bytes);
    /* Moving to a smaller class pays only when it saves a quarter of the block. */
    size_t block_bytes = pool_of(block)->block_bytes;
    if (bytes <= block_bytes && 4 * bytes > 3 * block_bytes)
        return block;
    void *moved = pool_allocate(bytes);
    if (moved) {
        memcpy(moved, block, bytes < block_bytes ? bytes : block_bytes);
        pool_free(block, old_bytes);
    }
    return moved;
}

size_t pool_usable_bytes(void *block)
{
    return owns(block) ? pool_of(block)->block_bytes : malloc_usable_size(block);
}
