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

#include <sys/mman.h>

enum {
    CHUNK_BYTES = CHUNK_PAGES * PAGE_BYTES,
    PAGE_LIMIT = TUNED_HEAP_BYTES / PAGE_BYTES,
    HOME_CHUNKS = HOME_BYTES / CHUNK_BYTES,
};

_Static_assert(TUNED_HEAP_BYTES >= HOME_BYTES && PAGE_LIMIT <= WINDOW_BYTES / PAGE_BYTES &&
                   PAGE_LIMIT % CHUNK_PAGES == 0,
               "TUNED_HEAP_BYTES is a multiple of 2 MiB, from 4 MiB to 32 GiB");

static char *window;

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
static char *map_first_home(void)
{
    for (uintptr_t start = (uintptr_t)1 << 45; start >= WINDOW_BYTES; start /= 2) {
        window = (char *)start; // NOLINT(performance-no-int-to-ptr)
        if (map_at(window, HOME_BYTES, MADV_NOHUGEPAGE))
            return window;
    }
    return NULL;
}

/* Each home halves one of the widest gaps between those before it. A heap grows until it meets
 * another, where the system refuses the mapping, so heaps need not know of each other. */
char *pages_map_home(size_t number)
{
    if (number == 0)
        return map_first_home();
    char *home = window;
    for (size_t step = WINDOW_BYTES / 2; number; number /= 2, step /= 2)
        home += number % 2 * step;
    return map_at(home, HOME_BYTES, MADV_NOHUGEPAGE) ? home : NULL;
}

void pages_start(Pages *pages, char *home)
{
    size_t room = (WINDOW_BYTES - (uintptr_t)home % WINDOW_BYTES) / PAGE_BYTES;
    pages->home = home;
    pages->limit = room < PAGE_LIMIT ? room : PAGE_LIMIT;
    pages->lowest_free = UNUSED_PAGES;
}

static size_t page_number(const Pages *pages, const char *page)
{
    return (size_t)(page - pages->home) / PAGE_BYTES;
}

/* The first page in from..limit that is taken, or free, as asked; `limit` if there is none. */
static size_t find_page(const Pages *pages, size_t from, size_t limit, bool want_taken)
{
    for (; from < limit; from += CHUNK_PAGES - from % CHUNK_PAGES) {
        uint64_t word = pages->taken[from / CHUNK_PAGES];
        uint64_t matches = (want_taken ? word : ~word) >> from % CHUNK_PAGES;
        if (matches) {
            from += (size_t)__builtin_ctzll(matches);
            break;
        }
    }
    return from < limit ? from : limit;
}

char *pages_next_taken(const Pages *pages, const char *page)
{
    size_t found = find_page(pages, page_number(pages, page), pages->limit, true);
    return found < pages->limit ? pages->home + found * PAGE_BYTES : NULL;
}

/* While the heap is busy one empty chunk is kept, or a loop at a chunk's edge would clear
 * 2 MiB on every turn. */
static void replace_spare(Pages *pages, size_t chunk)
{
    if (pages->spare_chunk)
        munmap(pages->home + pages->spare_chunk * CHUNK_BYTES, CHUNK_BYTES);
    pages->spare_chunk = chunk;
}

static bool is_away_and_empty(const Pages *pages, size_t chunk)
{
    return chunk >= HOME_CHUNKS && !pages->taken[chunk];
}

static bool take_page(Pages *pages, size_t page)
{
    size_t chunk = page / CHUNK_PAGES;
    if (is_away_and_empty(pages, chunk)) {
        if (chunk == pages->spare_chunk)
            pages->spare_chunk = 0;
        else if (!map_at(pages->home + chunk * CHUNK_BYTES, CHUNK_BYTES, MADV_HUGEPAGE))
            return false;
    }
    pages->taken[chunk] |= (uint64_t)1 << page % CHUNK_PAGES;
    pages->in_use++;
    return true;
}

void pages_give(Pages *pages, char *start, size_t count)
{
    size_t first = page_number(pages, start);
    for (size_t page = first + count; page-- > first;) {
        pages->taken[page / CHUNK_PAGES] &= ~((uint64_t)1 << page % CHUNK_PAGES);
        if (is_away_and_empty(pages, page / CHUNK_PAGES))
            replace_spare(pages, page / CHUNK_PAGES);
    }
    if (first < pages->lowest_free)
        pages->lowest_free = first;
    pages->in_use -= count;
    if (pages->in_use < FEW_PAGES)
        replace_spare(pages, 0);
}

static bool take_run(Pages *pages, size_t first, size_t count)
{
    for (size_t done = 0; done < count; done++) {
        if (!take_page(pages, first + done)) {
            pages_give(pages, pages->home + first * PAGE_BYTES, done);
            return false;
        }
    }
    return true;
}

static bool run_is_free(const Pages *pages, size_t first, size_t count)
{
    return count <= pages->limit - first &&
           find_page(pages, first, first + count, true) == first + count;
}

bool pages_take_at(Pages *pages, char *start, size_t count)
{
    return run_is_free(pages, page_number(pages, start), count) &&
           take_run(pages, page_number(pages, start), count);
}

char *pages_take(Pages *pages, size_t count)
{
    size_t first = pages->lowest_free = find_page(pages, pages->lowest_free, pages->limit, false);
    while (first < pages->limit && !run_is_free(pages, first, count))
        first = find_page(pages, find_page(pages, first, pages->limit, true), pages->limit, false);
    return first < pages->limit && take_run(pages, first, count) ? pages->home + first * PAGE_BYTES
                                                                 : NULL;
}
