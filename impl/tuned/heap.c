#include "heap.h"

enum { LINE_BYTES = 64, CARVE_BYTES = 4096, COLOURS = 32, LARGEST_CLASS_BYTES = 16320 };

/* A class allocates from its current slab until that is full. A full slab is on no list until
 * an eighth of it is free again; then it is open, and waits to become current or empty. */
enum { CURRENT, FULL, OPEN };

/* Odd numbers of cache lines, so that the ends of many buffers do not meet in one cache set. */
static const uint16_t coarse_bytes[] = {
    192, 320, 448, 704, 1088, 1600, 2240, 3264, 4672, 6464, 8128, 10816, LARGEST_CLASS_BYTES};
enum { COARSE_CLASSES = sizeof coarse_bytes / sizeof *coarse_bytes };

_Static_assert(sizeof(Slab) <= LINE_BYTES, "blocks start one line in");
_Static_assert(FINE_CLASSES + COARSE_CLASSES <= CLASS_COUNT, "every class has a current slab");

Heap tuned_heap;
static Slab no_slab; /* has no free block, which spares the fast path a test */
static Slab *open_slabs[2][CLASS_COUNT];
static uint8_t class_of_lines[LARGEST_CLASS_BYTES / LINE_BYTES + 1];

bool heap_start(void)
{
    for (int class = 0; class < CLASS_COUNT; class ++)
        tuned_heap.current[OBJECTS][class] = tuned_heap.current[BUFFERS][class] = &no_slab;
    for (size_t lines = 0, coarse = 0; lines < sizeof class_of_lines; lines++) {
        coarse += lines * LINE_BYTES > coarse_bytes[coarse];
        class_of_lines[lines] = (uint8_t)(FINE_CLASSES + coarse);
    }
    tuned_heap.base = pages_start();
    return tuned_heap.base;
}

/* 0 if it is too large for any. */
static size_t class_for(size_t bytes)
{
    if (bytes <= FINE_BYTES)
        return (bytes + GRAIN_BYTES - 1) / GRAIN_BYTES;
    return bytes <= LARGEST_CLASS_BYTES ? class_of_lines[(bytes + LINE_BYTES - 1) / LINE_BYTES] : 0;
}

static char *block_at(const Slab *slab, size_t index)
{
    return (char *)slab + slab->first_offset + index * slab->block_bytes;
}

static void set_countdown(Slab *slab, int32_t frees)
{
    slab->uncounted += slab->countdown - frees;
    slab->countdown = frees;
}

static int32_t blocks_in_use(const Slab *slab)
{
    return slab->countdown + slab->uncounted;
}

static void unlink_open(Slab *slab)
{
    *(slab->previous ? &slab->previous->next : &open_slabs[slab->contents][slab->class]) =
        slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

void heap_attend(Slab *slab)
{
    if (blocks_in_use(slab) > 0) {
        Slab **first = &open_slabs[slab->contents][slab->class];
        set_countdown(slab, blocks_in_use(slab));
        slab->state = OPEN;
        slab->previous = NULL;
        if ((slab->next = *first))
            slab->next->previous = slab;
        *first = slab;
        return;
    }
    if (slab->state == OPEN)
        unlink_open(slab);
    else if (slab->state == CURRENT)
        tuned_heap.current[slab->contents][slab->class] = &no_slab;
    pages_give((char *)slab, slab->pages);
}

/* Chains a few more blocks: no more than 4 KiB, so that the rest stays untouched. */
static bool carve(Slab *slab)
{
    if (slab == &no_slab)
        return false;
    size_t capacity = (PAGE_BYTES - LINE_BYTES) / slab->block_bytes;
    size_t end = slab->carved_blocks + 1 + CARVE_BYTES / slab->block_bytes;
    if (end > capacity)
        end = capacity;
    if (end == slab->carved_blocks)
        return false;
    char *block = block_at(slab, slab->carved_blocks);
    char *last = block_at(slab, end - 1);
    slab->free_blocks = (void *)block;
    slab->carved_blocks = (uint32_t)end;
#pragma GCC unroll 4
    for (size_t step = slab->block_bytes; block < last; block += step)
        ((Block *)(void *)block)->next = (void *)(block + step);
    ((Block *)(void *)last)->next = NULL;
    return true;
}

static Slab *slab_new(Contents contents, size_t class)
{
    Slab *slab = (void *)pages_take(1);
    if (slab) {
        *slab = (Slab){.block_bytes = class < FINE_CLASSES ? class * GRAIN_BYTES
                                                           : coarse_bytes[class - FINE_CLASSES],
                       .first_offset = LINE_BYTES,
                       .pages = 1,
                       .contents = (uint8_t)contents,
                       .class = (uint8_t) class};
        carve(slab);
    }
    return slab;
}

OUT_OF_LINE static bool refill(Contents contents, size_t class)
{
    Slab *full = tuned_heap.current[contents][class];
    if (carve(full))
        return true;
    Slab *slab = open_slabs[contents][class];
    if (slab)
        unlink_open(slab);
    else if (!(slab = slab_new(contents, class)))
        return false;
    if (full != &no_slab) {
        full->state = FULL;
        set_countdown(full, 1 + blocks_in_use(full) / 8);
    }
    /* At home the current slab stays when it empties. Elsewhere it would pin a whole chunk. */
    set_countdown(slab, blocks_in_use(slab) + page_is_home((char *)slab));
    slab->state = CURRENT;
    tuned_heap.current[contents][class] = slab;
    return true;
}

static size_t pages_for(size_t offset, size_t bytes)
{
    return (offset + bytes + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* Successive large blocks start at different lines of their pages, again for the cache's sake. */
OUT_OF_LINE static void *allocate_large(Contents contents, size_t bytes)
{
    static uint32_t colour;
    uint32_t offset = LINE_BYTES * (1 + colour++ % COLOURS);
    size_t pages = pages_for(offset, bytes);
    Slab *slab = (void *)pages_take(pages);
    if (!slab)
        return NULL;
    *slab = (Slab){.countdown = 1,
                   .block_bytes = pages * PAGE_BYTES - offset,
                   .first_offset = offset,
                   .carved_blocks = 1,
                   .pages = (uint32_t)pages,
                   .contents = (uint8_t)contents,
                   .state = FULL};
    return block_at(slab, 0);
}

void *heap_allocate(Contents contents, size_t bytes)
{
    size_t class = class_for(bytes);
    if (!class)
        return allocate_large(contents, bytes);
    void *block = heap_take(contents, class);
    return block || !refill(contents, class) ? block : heap_take(contents, class);
}

bool heap_resize_in_place(void *block, size_t bytes)
{
    Slab *slab = slab_of(block);
    if (slab->class || class_for(bytes))
        return false;
    size_t pages = pages_for(slab->first_offset, bytes);
    if (pages < slab->pages)
        pages_give((char *)slab + pages * PAGE_BYTES, slab->pages - pages);
    else if (!pages_take_at((char *)slab + (size_t)slab->pages * PAGE_BYTES, pages - slab->pages))
        return false;
    slab->pages = (uint32_t)pages;
    slab->block_bytes = pages * PAGE_BYTES - slab->first_offset;
    return true;
}

void heap_walk(ObjectVisitor visit, void *context)
{
    for (char *page = pages_next_taken(NULL); page;) {
        const Slab *slab = (void *)page;
        for (size_t i = 0; slab->contents == OBJECTS && i < slab->carved_blocks; i++) {
            Block *block = (void *)block_at(slab, i);
            if ((uintptr_t)block->next % GRAIN_BYTES)
                visit((Object *)block, context);
        }
        page = pages_next_taken(page + (size_t)slab->pages * PAGE_BYTES);
    }
}
