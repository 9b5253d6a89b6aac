/* The pages under the slabs: who has which, and when the system gets them back. */
#ifndef TUNED_PAGES_H
#define TUNED_PAGES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    PAGE_BYTES = 32768,
    HOME_BYTES = 4 << 20, /* the start of the window, which is never returned to the system */
    UNUSED_PAGES = 4,     /* keeps home, with our own bookkeeping, under 4 MiB */
    USABLE_HOME_PAGES = HOME_BYTES / PAGE_BYTES - UNUSED_PAGES,
    FEW_PAGES = HOME_BYTES / PAGE_BYTES / 2, /* with fewer in use, nothing is kept beyond home */
};

/* All pages lie in one window of address space, which starts at a multiple of its size. */
#define WINDOW_BYTES ((size_t)32 << 30)

/* Returns the window's start, or NULL. Its first page is the caller's, and is not handed out. */
char *pages_start(void);

/* The lowest run of `count` free pages, or NULL. Their contents are arbitrary. */
char *pages_take(size_t count);
/* Takes these very pages, if all of them are free and the system has the memory. */
bool pages_take_at(char *start, size_t count);
void pages_give(char *start, size_t count);

size_t pages_in_use(void);
/* The first taken page from `page` on, or NULL. NULL starts at the beginning. */
char *pages_next_taken(const char *page);

#endif
