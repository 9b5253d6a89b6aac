#include "heap.h"

enum { LINE_BYTES = 64, CARVE_BYTES = 4096, COLOURS = 32, ESTATE_OFFSET = 4096 };
enum { STAGGER_BYTES = 5 * LINE_BYTES, LARGEST_CLASS_BYTES = 16320 };

/* Odd numbers of cache lines, so that the ends of many buffers do not meet in one cache set. */
static const uint16_t coarse_bytes[] = {
    192, 320, 448, 704, 1088, 1600, 2240, 3264, 4672, 6464, 8128, 10816, LARGEST_CLASS_BYTES};
enum { COARSE_CLASSES = sizeof coarse_bytes / sizeof *coarse_bytes };

_Static_assert(sizeof(Slab) <= LINE_BYTES, "blocks start one line in");
_Static_assert(FINE_CLASSES + COARSE_CLASSES <= CLASS_COUNT, "every class has its lists");
_Static_assert(2 * (FINE_CLASSES + COARSE_CLASSES) < FEW_PAGES,
               "ready blocks alone never keep a heap large");

_Static_assert(ESTATE_OFFSET + sizeof(Estate) <= (size_t)UNUSED_PAGES * PAGE_BYTES, "it fits");

PER_THREAD Heap tuned_heap;
static uint8_t class_of_lines[LARGEST_CLASS_BYTES / LINE_BYTES + 1];

static Pages *own_pages(void)
{
    return &tuned_heap.estate->pages;
}

static Slab **first_open(Contents contents, size_t class)
{
    return &tuned_heap.estate->open_slabs[contents][class];
}

static bool heap_is_small(void)
{
    return tuned_heap.ready_below;
}

static void become_small(void)
{
    tuned_heap.ready_below = place_of(tuned_heap.home) + HOME_BYTES;
}

static void become_large(void)
{
    tuned_heap.ready_below = 0;
}

static void tabulate_classes(void)
{
    for (size_t lines = 0, coarse = 0; lines < sizeof class_of_lines; lines++) {
        coarse += lines * LINE_BYTES > coarse_bytes[coarse];
        class_of_lines[lines] = (uint8_t)(FINE_CLASSES + coarse);
    }
}

Estate *heap_new_estate(size_t number)
{
    if (number == 0)
        tabulate_classes();
    char *home = pages_map_home(number);
    Estate *estate = home ? (void *)(home + ESTATE_OFFSET) : NULL;
    if (estate)
        pages_start(&estate->pages, home);
    return estate;
}

void heap_move_in(Estate *estate)
{
    char *home = estate->pages.home;
    tuned_heap = (Heap){home - (uintptr_t)home % WINDOW_BYTES, home, .estate = estate};
    if (estate->pages.in_use < FEW_PAGES)
        become_small();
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

static int32_t blocks_in_use(const Slab *slab)
{
    return slab->countdown + slab->uncounted;
}

static void set_countdown(Slab *slab, int32_t in_use, int32_t frees)
{
    slab->countdown = frees;
    slab->uncounted = in_use - frees;
}

static void open_slab(Slab *slab)
{
    Slab **first = first_open(slab->contents, slab->class);
    slab->is_open = true;
    slab->previous = NULL;
    if ((slab->next = *first))
        slab->next->previous = slab;
    *first = slab;
}

static void close_slab(Slab *slab)
{
    slab->is_open = false;
    *(slab->previous ? &slab->previous->next : first_open(slab->contents, slab->class)) =
        slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static void return_ready_blocks(void)
{
    for (Contents contents = OBJECTS; contents <= BUFFERS; contents++)
        for (size_t class = 0; class < CLASS_COUNT; class ++)
            for (void *block; (block = heap_take(contents, class));)
                return_to_slab(block);
}

void heap_move_out(void)
{
    return_ready_blocks();
}

/* Pages from beyond home may leave a spare chunk, which goes only once few pages are in use. So
 * the heap is large until then, or ready blocks could keep that from ever happening. */
static void give_pages(char *start, size_t count)
{
    pages_give(own_pages(), start, count);
    if (heap_is_small() && place_of(start) + count * PAGE_BYTES > tuned_heap.ready_below) {
        become_large();
        return_ready_blocks();
    }
    if (!heap_is_small() && own_pages()->in_use < FEW_PAGES) {
        become_small();
        return_ready_blocks(); /* one of them could pin a whole chunk */
    }
}

void heap_attend(Slab *slab)
{
    if (blocks_in_use(slab) > 0) {
        set_countdown(slab, blocks_in_use(slab), blocks_in_use(slab));
        open_slab(slab);
        return;
    }
    if (slab->is_open)
        close_slab(slab);
    give_pages((char *)slab, slab->pages);
}

/* Before the heap outgrows home, it looks for slabs that hold only ready blocks. */
static Slab *take_pages(size_t count)
{
    if (heap_is_small() && own_pages()->in_use + count > USABLE_HOME_PAGES) {
        return_ready_blocks();
        if (own_pages()->in_use + count >= FEW_PAGES)
            become_large();
    }
    return (void *)pages_take(own_pages(), count);
}

static size_t capacity_of(const Slab *slab)
{
    return (PAGE_BYTES - LINE_BYTES) / slab->block_bytes;
}

/* Chains the blocks from..to ahead of the free ones. */
static void chain(Slab *slab, size_t from, size_t to)
{
    if (from == to)
        return;
    char *block = block_at(slab, from);
    char *last = block_at(slab, to - 1);
    ((Block *)(void *)last)->next = slab->free_blocks;
    slab->free_blocks = (void *)block;
#pragma GCC unroll 4
    for (size_t step = slab->block_bytes; block < last; block += step)
        ((Block *)(void *)block)->next = (void *)(block + step);
}

/* Cuts about 4 KiB more into blocks, so that the rest stays untouched.
 *
 * Each class starts at another place in its first 4 KiB. A program's first objects are often its
 * busiest, and processors mistake a load for a store whose address ends in the same 12 bits. */
static void carve(Slab *slab)
{
    size_t from = slab->carved_blocks;
    size_t to = from + 1 + CARVE_BYTES / slab->block_bytes;
    if (to > capacity_of(slab))
        to = capacity_of(slab);
    size_t first =
        from ? from : (size_t)slab->class * STAGGER_BYTES % CARVE_BYTES / slab->block_bytes;
    chain(slab, from, first);
    chain(slab, first, to);
    slab->carved_blocks = (uint32_t)to;
}

static Slab *slab_new(Contents contents, size_t class)
{
    Slab *slab = take_pages(1);
    if (slab) {
        *slab = (Slab){.owner = tuned_heap.estate,
                       .block_bytes = class < FINE_CLASSES ? class * GRAIN_BYTES
                                                           : coarse_bytes[class - FINE_CLASSES],
                       .first_offset = LINE_BYTES,
                       .pages = 1,
                       .contents = (uint8_t)contents,
                       .class = (uint8_t) class};
        open_slab(slab);
    }
    return slab;
}

/* Makes all the free blocks of one slab ready, and takes the first. If that leaves the slab full,
 * it is closed until an eighth of it is free again. */
OUT_OF_LINE static void *refill(Contents contents, size_t class)
{
    threads_collect();
    if (CORE_THREADS && tuned_heap.ready[contents][class])
        return heap_take(contents, class);
    Slab *slab = *first_open(contents, class);
    while (slab && heap_is_small() && !is_ready_at_once(slab))
        slab = slab->next; /* left from a larger heap, and best left to empty */
    if (!slab && !(slab = slab_new(contents, class)))
        return NULL;
    if ((slab->carved_blocks - (size_t)blocks_in_use(slab)) * slab->block_bytes < CARVE_BYTES / 2)
        carve(slab);
    tuned_heap.ready[contents][class] = slab->free_blocks;
    slab->free_blocks = NULL;

    int32_t in_use = (int32_t)slab->carved_blocks;
    if (slab->carved_blocks == capacity_of(slab))
        close_slab(slab);
    set_countdown(slab, in_use, slab->is_open ? in_use : 1 + in_use / 8);
    return heap_take(contents, class);
}

static size_t pages_for(size_t offset, size_t bytes)
{
    return (offset + bytes + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* Successive large blocks start at different lines of their pages, again for the cache's sake. */
OUT_OF_LINE static void *allocate_large(Contents contents, size_t bytes)
{
    threads_collect();
    uint32_t offset = LINE_BYTES * (1 + tuned_heap.estate->colour++ % COLOURS);
    size_t pages = pages_for(offset, bytes);
    Slab *slab = take_pages(pages);
    if (!slab)
        return NULL;
    *slab = (Slab){.countdown = 1,
                   .owner = tuned_heap.estate,
                   .block_bytes = pages * PAGE_BYTES - offset,
                   .first_offset = offset,
                   .carved_blocks = 1,
                   .pages = (uint32_t)pages,
                   .contents = (uint8_t)contents};
    return block_at(slab, 0);
}

void *heap_allocate(Contents contents, size_t bytes)
{
    size_t class = class_for(bytes);
    if (!class)
        return allocate_large(contents, bytes);
    void *block = heap_take(contents, class);
    return block ? block : refill(contents, class);
}

bool heap_resize_in_place(void *block, size_t bytes)
{
    Slab *slab = slab_of(block);
    if (slab->class || is_anothers(slab) || class_for(bytes))
        return false;
    size_t pages = pages_for(slab->first_offset, bytes);
    if (pages < slab->pages)
        give_pages((char *)slab + pages * PAGE_BYTES, slab->pages - pages);
    else if (!pages_take_at(own_pages(), (char *)slab + (size_t)slab->pages * PAGE_BYTES,
                            pages - slab->pages))
        return false;
    slab->pages = (uint32_t)pages;
    slab->block_bytes = pages * PAGE_BYTES - slab->first_offset;
    return true;
}

void heap_walk(ObjectVisitor visit, void *context)
{
    for (char *page = pages_next_taken(own_pages(), tuned_heap.home); page;) {
        const Slab *slab = (void *)page;
        for (size_t i = 0; slab->contents == OBJECTS && i < slab->carved_blocks; i++) {
            Block *block = (void *)block_at(slab, i);
            if ((uintptr_t)block->next % GRAIN_BYTES)
                visit((Object *)block, context);
        }
        page = pages_next_taken(own_pages(), page + (size_t)slab->pages * PAGE_BYTES);
    }
}
