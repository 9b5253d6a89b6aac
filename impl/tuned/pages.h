/* The pages under the slabs: who has which, and when the system gets them back. */
#ifndef TUNED_PAGES_H
#define TUNED_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PAGE_BYTES = 32768,
    HOME_BYTES = 4 << 20, /* the start of a heap, which is never returned to the system */
    UNUSED_PAGES = 5,     /* at the start of home, for the heap's own bookkeeping */
    USABLE_HOME_PAGES = HOME_BYTES / PAGE_BYTES - UNUSED_PAGES,
    CHUNK_PAGES = 64,
    FEW_PAGES = HOME_BYTES / PAGE_BYTES / 2, /* with fewer in use, nothing is kept beyond home */
};

/* All pages lie in one window of address space, which starts at a multiple of its size. */
#define WINDOW_BYTES ((size_t)32 << 30)
#define MOST_HOMES (WINDOW_BYTES / HOME_BYTES)

#ifndef TUNED_HEAP_BYTES
#define TUNED_HEAP_BYTES WINDOW_BYTES
#endif

/* One heap's pages, numbered from its home. */
typedef struct {
    char *home;
    size_t limit;
    size_t in_use;
    size_t lowest_free; /* no page below this is free */
    size_t spare_chunk; /* empty but still mapped, or 0 */
    uint64_t taken[TUNED_HEAP_BYTES / PAGE_BYTES / CHUNK_PAGES];
} Pages;

/* Maps a home, or returns NULL. Number 0 starts the window, and comes first. */
char *pages_map_home(size_t number);
/* `pages` is all zero. */
void pages_start(Pages *pages, char *home);

/* The lowest run of `count` free pages, or NULL. Their contents are arbitrary. */
char *pages_take(Pages *pages, size_t count);
/* Takes these very pages, if all of them are free and the system has the memory. */
bool pages_take_at(Pages *pages, char *start, size_t count);
void pages_give(Pages *pages, char *start, size_t count);

/* The first taken page from `page` on, or NULL. */
char *pages_next_taken(const Pages *pages, const char *page);

#endif
