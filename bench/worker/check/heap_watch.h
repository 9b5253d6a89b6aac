/* The heap as a core uses it, seen without the core's help: every call of malloc and its kin, of
 * C++'s new and delete, and of the model's pool, by the core or by a library that it links. What
 * one of these allocators asks of another is its own business, and is not counted. */
#ifndef HEAP_WATCH_H
#define HEAP_WATCH_H

#include "core.h"

/* Totals since the start. */
typedef struct {
    int64_t calls;           /* to allocate, resize or free */
    int64_t allocated_bytes; /* asked for; a resize asks for its new size */
    int64_t live_blocks;     /* a mapping counts once for each page */
    int64_t refusals;
} HeapTraffic;

/* Absent from a timed worker. */
CORE_OPTIONAL HeapTraffic heap_traffic(void);

/* Makes this thread's `nth` allocation from now fail, counting from 1; 0 fails none. */
void heap_fail_allocation(int nth);
/* Whether it has failed since. */
bool heap_allocation_failed(void);

#endif
