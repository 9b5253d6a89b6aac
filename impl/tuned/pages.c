/* A bit for each page, and a word of bits for each 2 MiB chunk.
 *
 * The first two chunks are home. They fill 4 KiB at a time, so a small program stays small,
 * and they are kept, so it never faults twice. The others are huge pages, one fault each, and
 * go back to the system as soon as they are empty. Taking the lowest free pages keeps the high
 * chunks that way. */
#include "tuned/pages.h"

#include "tuned/heap.h"

#include <sys/mman.h>

/* As much as 32-bit offsets can reach. It costs address space only. */
#ifndef TUNED_HEAP_BYTES
#define TUNED_HEAP_BYTES ((size_t)GRAIN_BYTES << 32)
#endif

enum {
    CHUNK_PAGES = 64,
    CHUNK_BYTES = CHUNK_PAGES * PAGE_BYTES,
    HOME_CHUNKS = 2,
    HOME_PAGES = HOME_CHUNKS * CHUNK_PAGES,
    UNUSED_PAGES = 4, /* keeps home, with our own bookkeeping, under 4 MiB */
};

static uint64_t taken[TUNED_HEAP_BYTES / CHUNK_BYTES];
static char *base;
static size_t page_limit;
static size_t pages_taken;
static size_t lowest_free; /* no page below this is free */
static size_t spare_chunk; /* empty but still resident, or 0 */

char *pages_start(void)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    for (size_t bytes = TUNED_HEAP_BYTES; bytes > (size_t)HOME_CHUNKS * CHUNK_BYTES; bytes /= 2) {
        char *mapping = mmap(NULL, bytes + CHUNK_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (mapping == MAP_FAILED)
            continue; /* the address space may be limited */
        base = mapping + -(uintptr_t)mapping % CHUNK_BYTES;
        madvise(base, bytes, MADV_HUGEPAGE);
        madvise(base, (size_t)HOME_CHUNKS * CHUNK_BYTES, MADV_NOHUGEPAGE);
        page_limit = bytes / PAGE_BYTES - 1; /* a release may read a little past a block */
        lowest_free = UNUSED_PAGES;
        return base;
    }
    return NULL;
}

static size_t page_number(const char *page)
{
    return (size_t)(page - base) / PAGE_BYTES;
}

bool page_is_home(const char *page)
{
    return page_number(page) < HOME_PAGES;
}

/* The first page in from..limit that is taken, or free, as asked; `limit` if there is none. */
static size_t find_page(size_t from, size_t limit, bool want_taken)
{
    for (; from < limit; from += CHUNK_PAGES - from % CHUNK_PAGES) {
        uint64_t word = taken[from / CHUNK_PAGES];
        uint64_t matches = (want_taken ? word : ~word) >> from % CHUNK_PAGES;
        if (matches) {
            from += (size_t)__builtin_ctzll(matches);
            break;
        }
    }
    return from < limit ? from : limit;
}

char *pages_next_taken(const char *page)
{
    size_t found = find_page(page ? page_number(page) : 0, page_limit, true);
    return found < page_limit ? base + found * PAGE_BYTES : NULL;
}

static void flip(size_t first, size_t count)
{
    for (size_t page = first; page < first + count; page++)
        taken[page / CHUNK_PAGES] ^= (uint64_t)1 << page % CHUNK_PAGES;
}

bool pages_take_at(char *start, size_t count)
{
    size_t first = page_number(start);
    if (count > page_limit - first || find_page(first, first + count, true) < first + count)
        return false;
    flip(first, count);
    pages_taken += count;
    if (taken[spare_chunk])
        spare_chunk = 0;
    return true;
}

char *pages_take(size_t count)
{
    size_t first = lowest_free = find_page(lowest_free, page_limit, false);
    while (count <= page_limit - first) {
        if (pages_take_at(base + first * PAGE_BYTES, count))
            return base + first * PAGE_BYTES;
        first = find_page(find_page(first, page_limit, true), page_limit, false);
    }
    return NULL;
}

static void return_spare(void)
{
    if (spare_chunk)
        madvise(base + spare_chunk * CHUNK_BYTES, CHUNK_BYTES, MADV_DONTNEED);
    spare_chunk = 0;
}

/* While the heap is busy one empty chunk is kept, or a loop at a chunk's edge would clear
 * 2 MiB on every turn. */
void pages_give(char *start, size_t count)
{
    size_t first = page_number(start);
    flip(first, count);
    pages_taken -= count;
    if (first < lowest_free)
        lowest_free = first;
    for (size_t chunk = (first + count - 1) / CHUNK_PAGES;
         chunk >= first / CHUNK_PAGES && chunk >= HOME_CHUNKS; chunk--) {
        if (!taken[chunk]) {
            return_spare();
            spare_chunk = chunk;
        }
    }
    if (pages_taken < HOME_PAGES / 2)
        return_spare();
}
