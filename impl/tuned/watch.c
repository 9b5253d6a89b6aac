/* Three things show a checker what happens inside the heap. Hidden bytes on both sides of a block
 * catch an overflow. A freed block waits, hidden, before the heap gets it back, which catches a
 * use after free. And each block owns a witness from malloc, so that when the block leaks the
 * witness does, and when malloc fails the block does. */
#include "watch.h"

#include <stdlib.h>

#if TUNED_SANITIZED
#include <sanitizer/asan_interface.h>
#define HIDE(start, bytes) ASAN_POISON_MEMORY_REGION(start, bytes)
#define SHOW(start, bytes) ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#define SHOW_UNSET(start, bytes) ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#elif TUNED_WATCH
#include <valgrind/memcheck.h>
#define HIDE(start, bytes) VALGRIND_MAKE_MEM_NOACCESS(start, bytes)
#define SHOW(start, bytes) VALGRIND_MAKE_MEM_DEFINED(start, bytes)
#define SHOW_UNSET(start, bytes) VALGRIND_MAKE_MEM_UNDEFINED(start, bytes)
#else
#define HIDE(start, bytes) ((void)(start), (void)(bytes))
#define SHOW HIDE
#define SHOW_UNSET HIDE
#endif

enum { TAIL_BYTES = 16, QUARANTINE_BYTES = 8 << 20, LIVE = 1 };

typedef struct {
    void *witness;
    size_t bytes;
} Record;

/* What the heap hands out. The block follows. */
typedef struct __attribute__((may_alias)) Guard {
    union { /* the word by which the heap's walk tells the living: see Block */
        uintptr_t state;
        struct Guard *next_freed;
    };
    Record hidden;
} Guard;

static PER_THREAD Guard *oldest_freed, *newest_freed;
static PER_THREAD size_t quarantined_bytes;

static Guard *guard_of(const void *block)
{
    return (Guard *)block - 1;
}

static size_t bytes_after_state(const Guard *guard)
{
    return heap_block_bytes(guard) - sizeof guard->state;
}

static Record record_of(const void *block)
{
    Record *hidden = &guard_of(block)->hidden;
    SHOW(hidden, sizeof *hidden);
    Record record = *hidden;
    HIDE(hidden, sizeof *hidden);
    return record;
}

void *watched_allocate(Contents contents, size_t bytes)
{
    void *witness = malloc(1);
    Guard *guard = witness ? heap_allocate(contents, sizeof *guard + bytes + TAIL_BYTES) : NULL;
    if (!guard) {
        free(witness);
        return NULL;
    }
    *guard = (Guard){.state = LIVE, .hidden = {witness, bytes}};
    HIDE(&guard->hidden, bytes_after_state(guard));
    SHOW_UNSET(guard + 1, bytes);
    return guard + 1;
}

size_t watched_bytes(const void *block)
{
    return record_of(block).bytes;
}

void watched_free(void *block)
{
    free(record_of(block).witness);
    Guard *guard = guard_of(block);
    HIDE(&guard->hidden, bytes_after_state(guard));
    guard->next_freed = NULL;
    *(oldest_freed ? &newest_freed->next_freed : &oldest_freed) = guard;
    newest_freed = guard;
    quarantined_bytes += heap_block_bytes(guard);

    while (quarantined_bytes > QUARANTINE_BYTES && oldest_freed != newest_freed) {
        guard = oldest_freed;
        oldest_freed = guard->next_freed;
        quarantined_bytes -= heap_block_bytes(guard);
        SHOW(&guard->hidden, bytes_after_state(guard));
        heap_free(guard);
    }
}

typedef struct {
    ObjectVisitor visit;
    void *context;
} WatchedWalk;

static void visit_guarded(Object *guard, void *context)
{
    const WatchedWalk *walk = context;
    walk->visit((Object *)((Guard *)guard + 1), walk->context);
}

void watched_walk(ObjectVisitor visit, void *context)
{
    heap_walk(visit_guarded, &(WatchedWalk){visit, context});
}
