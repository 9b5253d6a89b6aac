/* The one interface to a container core: references, items, tuples and lists.
 *
 * Ownership. A function named *_new, and list_pop, hand the caller a reference, which it
 * gives up with object_release. A container takes a reference of its own to whatever it
 * stores. The *_get functions lend: the item lives as long as its container holds it.
 *
 * Failure. A call that returns anything but CORE_OK has changed nothing and leaked nothing.
 *
 * Threads. An object, with all that it holds, belongs to one thread at a time, so counts need no
 * atomics. It may be handed to another thread, and die there. See core_enter_thread.
 *
 * A core never collects cycles. */
#ifndef CORE_H
#define CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 1 in the build for a workload with several threads. State that is marked PER_THREAD then has a
 * copy for each, and in any other build it costs nothing. */
#ifndef CORE_THREADS
#define CORE_THREADS 0
#endif
enum { CORE_MOST_THREADS = 256 };
#if CORE_THREADS
#define PER_THREAD __thread
#else
#define PER_THREAD
#endif

typedef struct Object Object;

typedef enum { KIND_INT, KIND_STRING, KIND_TUPLE, KIND_LIST } ObjectKind;

typedef enum {
    CORE_OK,
    CORE_NO_MEMORY,     /* an allocation failed */
    CORE_NEGATIVE_SIZE, /* the caller's mistake: CPython's SystemError */
    CORE_TOO_LARGE,     /* no block could hold that many items */
    CORE_BAD_INDEX,
    CORE_NOT_FOUND,
    CORE_MODIFIED, /* the list changed while it was being sorted */
} CoreStatus;

/* `object` is NULL unless `status` is CORE_OK. The pair comes back in two registers. */
typedef struct {
    Object *object;
    CoreStatus status;
} Result;

/* Every core refuses a tuple or list longer than this with CORE_TOO_LARGE. */
#define CORE_MAX_SIZE (PTRDIFF_MAX / 16)

/* Called once, before anything else. */
CoreStatus core_start(void);
/* Empties the free lists, if there are any, as a full collection does. */
void core_clear_free_lists(void);

void object_retain(Object *object);
/* Frees the object with its last reference. Nesting of any depth must not overflow the stack. */
void object_release(Object *object);
ptrdiff_t object_references(const Object *object);
ObjectKind object_kind(const Object *object);

Result int_new(int64_t value);
int64_t int_value(const Object *integer);
Result string_new(const char *text);
const char *string_text(const Object *string);

/* The slots of a new tuple or list are empty: getting one gives CORE_OK and NULL. */
Result tuple_new(ptrdiff_t size);
ptrdiff_t tuple_size(const Object *tuple);
Result tuple_get(const Object *tuple, ptrdiff_t index);
/* Fills a slot that exists and is empty. Like PyTuple_SET_ITEM, it checks neither. */
void tuple_set(Object *tuple, ptrdiff_t index, Object *item);

/* Get, set and pop take 0 <= index < size. Apart from get, set and release, the list
 * functions expect every slot to be filled. */
Result list_new(ptrdiff_t size);
ptrdiff_t list_size(const Object *list);
Result list_get(const Object *list, ptrdiff_t index);
CoreStatus list_set(Object *list, ptrdiff_t index, Object *item);
CoreStatus list_append(Object *list, Object *item);
/* A negative index counts from the end; one still out of range is clamped. */
CoreStatus list_insert(Object *list, ptrdiff_t index, Object *item);
Result list_pop(Object *list, ptrdiff_t index);
/* Removes the first item equal to `item`, which is an integer or a string. */
CoreStatus list_remove(Object *list, Object *item);
/* Appends the items of the list `other`, which may be `list` itself. */
CoreStatus list_extend(Object *list, Object *other);
/* Deletes the items from `low` up to `high`, both clamped to 0..size. */
CoreStatus list_delete_slice(Object *list, ptrdiff_t low, ptrdiff_t high);
void list_clear(Object *list);

/* A core may leave out anything below. These are weak: callers test the address first. */
#define CORE_OPTIONAL __attribute__((weak))

/* Defined as true by a core that aborts or exits when memory runs out, in place of returning
 * CORE_NO_MEMORY. The conformance suite then fails none of its allocations. */
CORE_OPTIONAL extern const bool core_aborts_without_memory;

/* A core that serves several threads defines the first of these. With CORE_THREADS, each thread but
 * core_start's calls it before anything else, and the second, if there is one, after. A thread's
 * objects may outlive it. */
CORE_OPTIONAL CoreStatus core_enter_thread(void);
CORE_OPTIONAL void core_leave_thread(void);

/* The slots in the list's buffer, or -1 while it is being sorted. */
CORE_OPTIONAL ptrdiff_t list_capacity(const Object *list);

/* As list_new, but the header never comes off a free list: what Python's list(x) does. */
CORE_OPTIONAL Result list_new_afresh(ptrdiff_t size);

/* Resizes a tuple that has items and one owner, whose reference passes to the result. The
 * new size is at least 1. Added slots are empty; those cut off are emptied even on failure. */
CORE_OPTIONAL Result tuple_resize(Object *tuple, ptrdiff_t size);

/* A stable sort. The list looks empty to `less`; if `less` adds to it, the additions are
 * dropped, the items still end up sorted, and the status is CORE_MODIFIED. */
typedef bool (*ObjectLess)(Object *left, Object *right, void *context);
CORE_OPTIONAL CoreStatus list_sort(Object *list, ObjectLess less, void *context);

/* Calls `visit`, which must not change anything, on each live list and non-empty tuple. Our
 * cores leave it out when they serve threads. */
typedef void (*ObjectVisitor)(Object *container, void *context);
CORE_OPTIONAL void core_visit(ObjectVisitor visit, void *context);

/* What a core counts for itself. Calls of malloc and its kin are counted without its help. */
enum {
    CORE_COUNTS_FREE_LISTS = 1, /* the hits, the misses and tuples_kept */
    CORE_COUNTS_BUFFERS = 2,    /* buffer_resizes and bytes_moved */
    CORE_COUNTS_OWN_ALLOCATOR =
        4, /* allocator_calls and allocated_bytes, which stand for malloc's */
};

/* Totals since the start. Tuples longer than COUNTED_LENGTHS - 1 are counted in the last bin. */
enum { COUNTED_LENGTHS = 258 };
typedef struct {
    unsigned kinds;          /* those of the above that it keeps; the rest are not reported */
    int64_t allocator_calls; /* allocate, resize and free */
    int64_t allocated_bytes; /* asked for; a resize asks for its new size */
    int64_t buffer_resizes;  /* of list buffers, the first allocation included */
    int64_t bytes_moved;     /* by a resize that changed address, or to open or close a gap */
    int64_t tracked_containers;
    int64_t empty_tuple_hits;
    int64_t tuple_hits[COUNTED_LENGTHS];
    int64_t tuple_misses[COUNTED_LENGTHS];
    int64_t tuples_kept[COUNTED_LENGTHS]; /* the depth of each free list now */
    int64_t list_hits;
    int64_t list_misses;
} CoreCounters;

/* A core that counts defines this, with its `kinds`, and adds to it with counters.h. */
CORE_OPTIONAL extern CoreCounters core_counters;

#ifdef __cplusplus
}
#endif

#endif
