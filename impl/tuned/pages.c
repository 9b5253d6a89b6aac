/* A bit for each page, and a word of bits for each 2 MiB chunk.
 *
 * The first two chunks are home. They fill 4 KiB at a time, so a small program stays small,
 * and they are kept, so it never faults twice. The others are huge pages, mapped when they are
 * first needed and unmapped as soon as they are empty. Taking the lowest free pages keeps the
 * high chunks that way.
 *
 * The window is not reserved, which would count against a limit on address space. It lies
 * terabytes from where Linux puts anything unasked. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): libc's switch for madvise
#endif

#include "pages.h"

#include <stdint.h>
#include <sys/mman.h>

#ifndef TUNED_HEAP_BYTES
#define TUNED_HEAP_BYTES WINDOW_BYTES
#endif

enum {
    CHUNK_PAGES = 64,
    CHUNK_BYTES = CHUNK_PAGES * PAGE_BYTES,
    PAGE_LIMIT = TUNED_HEAP_BYTES / PAGE_BYTES,
    HOME_CHUNKS = HOME_BYTES / CHUNK_BYTES,
};

_Static_assert(TUNED_HEAP_BYTES >= HOME_BYTES && PAGE_LIMIT <= WINDOW_BYTES / PAGE_BYTES &&
                   PAGE_LIMIT % CHUNK_PAGES == 0,
               "TUNED_HEAP_BYTES is a multiple of 2 MiB, from 4 MiB to 32 GiB");

static uint64_t taken[PAGE_LIMIT / CHUNK_PAGES];
static char *window;
static size_t pages_taken;
static size_t lowest_free = UNUSED_PAGES; /* no page below this is free */
static size_t spare_chunk;                /* empty but still mapped, or 0 */

/* The address is only a hint to mmap, so nothing that is there can be replaced. */
static bool map_at(char *start, size_t bytes, int advice)
{
    char *mapping = mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == start)
        madvise(start, bytes, advice);
    else if (mapping != MAP_FAILED)
        munmap(mapping, bytes);
    return mapping == start;
}

/* Lower windows serve smaller address spaces, and further copies of this core. */
char *pages_start(void)
{
    for (uintptr_t start = (uintptr_t)1 << 45; start >= WINDOW_BYTES; start /= 2) {
        window = (char *)start; // NOLINT(performance-no-int-to-ptr)
        if (map_at(window, HOME_BYTES, MADV_NOHUGEPAGE))
            return window;
    }
    return NULL;
}

static size_t page_number(const char *page)
{
    return (size_t)(page - window) / PAGE_BYTES;
}

size_t pages_in_use(void)
{
    return pages_taken;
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
    size_t found = find_page(page ? page_number(page) : 0, PAGE_LIMIT, true);
    return found < PAGE_LIMIT ? window + found * PAGE_BYTES : NULL;
}

/* While the heap is busy one empty chunk is kept, or a loop at a chunk's edge would clear
 * 2 MiB on every turn. */
static void replace_spare(size_t chunk)
{
    if (spare_chunk)
        munmap(window + spare_chunk * CHUNK_BYTES, CHUNK_BYTES);
    spare_chunk = chunk;
}

static bool is_away_and_empty(size_t chunk)
{
    return chunk >= HOME_CHUNKS && !taken[chunk];
}

static bool take_page(size_t page)
{
    size_t chunk = page / CHUNK_PAGES;
    if (is_away_and_empty(chunk)) {
        if (chunk == spare_chunk)
            spare_chunk = 0;
        else if (!map_at(window + chunk * CHUNK_BYTES, CHUNK_BYTES, MADV_HUGEPAGE))
            return false;
    }
    taken[chunk] |= (uint64_t)1 << page % CHUNK_PAGES;
    pages_taken++;
    return true;
}

void pages_give(char *start, size_t count)
{
    size_t first = page_number(start);
    for (size_t page = first + count; page-- > first;) {
        taken[page / CHUNK_PAGES] &= ~((uint64_t)1 << page % CHUNK_PAGES);
        if (is_away_and_empty(page / CHUNK_PAGES))
            replace_spare(page / CHUNK_PAGES);
    }
    if (first < lowest_free)
        lowest_free = first;
    pages_taken -= count;
    if (pages_taken < FEW_PAGES)
        replace_spare(0);
}

static bool take_run(size_t first, size_t count)
{
    for (size_t done = 0; done < count; done++) {
        if (!take_page(first + done)) {
            pages_give(window + first * PAGE_BYTES, done);
            return false;
        }
    }
    return true;
}

static bool run_is_free(size_t first, size_t count)
{
    return count <= PAGE_LIMIT - first && find_page(first, first + count, true) == first + count;
}

bool pages_take_at(char *start, size_t count)
{
    return run_is_free(page_number(start), count) && take_run(page_number(start), count);
}

char *pages_take(size_t count)
{
    size_t first = lowest_free = find_page(lowest_free, PAGE_LIMIT, false);
    while (first < PAGE_LIMIT && !run_is_free(first, count))
        first = find_page(find_page(first, PAGE_LIMIT, true), PAGE_LIMIT, false);
    return first < PAGE_LIMIT && take_run(first, count) ? window + first * PAGE_BYTES : NULL;
}
