/* Tuples, and their free lists.
 *
 * A tuple is one block: the header, then its items. It never changes length, so a dead tuple
 * is exactly the block that the next one of that length needs, with type and size already
 * written. Each length therefore has a stack of dead tuples. The stacks need no memory of
 * their own: a dead tuple has no items, so its first slot points to the one beneath it.
 *
 * A stack holds at most POLICY_MAXFREELIST tuples. That bounds what a burst leaves behind,
 * and means that a larger burst sends the rest to the allocator every time. */
#include "counters.h"
#include "object.h"

#include <assert.h>
#include <string.h>

static_assert(POLICY_MAXFREELIST >= 0, "a cap is a count");
static_assert(POLICY_MAXREUSESIZE <= POLICY_MAXSAVESIZE, "only kept tuples can be reused");

typedef struct {
    Object head;
    Object *words[]; /* from 3.14 a cached hash, then the items */
} Tuple;

/* Indexed by length. Entry 0 is unused, since there is only one empty tuple. */
static PER_THREAD Object *tuple_free_list[POLICY_MAXSAVESIZE + 1];
static PER_THREAD int tuple_free_count[POLICY_MAXSAVESIZE + 1];

static void tuple_destroy(Object *tuple);
static const Type tuple_type = {KIND_TUPLE, tuple_destroy};

/* This reference is never given up, so it is never destroyed. With threads it is immortal: its
 * count stays 0, and no thread writes to it. */
static Object empty_tuple = {.references = !CORE_THREADS, .type = &tuple_type};

static Object **items_of(const Object *tuple)
{
    return ((Tuple *)tuple)->words + POLICY_TUPLE_HASH_WORDS;
}

static size_t tuple_bytes(ptrdiff_t size)
{
    return sizeof(Tuple) + (size_t)(POLICY_TUPLE_HASH_WORDS + size) * sizeof(Object *);
}

static Object *free_list_pop(ptrdiff_t size)
{
    Object *tuple = tuple_free_list[size];
    if (tuple) {
        tuple_free_list[size] = items_of(tuple)[0];
        tuple_free_count[size]--;
        COUNT(tuples_kept[size], -1);
    }
    return tuple;
}

static bool free_list_push(Object *tuple)
{
    ptrdiff_t size = tuple->size;
    if (!POLICY_FREELIST || size > POLICY_MAXSAVESIZE ||
        tuple_free_count[size] >= POLICY_MAXFREELIST)
        return false;
    items_of(tuple)[0] = tuple_free_list[size];
    tuple_free_list[size] = tuple;
    tuple_free_count[size]++;
    COUNT(tuples_kept[size], 1);
    return true;
}

void tuple_clear_free_lists(void)
{
    for (ptrdiff_t size = 1; size <= POLICY_MAXSAVESIZE; size++)
        while (tuple_free_list[size])
            container_free(free_list_pop(size), tuple_bytes(size));
}

static Object *tuple_obtain(ptrdiff_t size)
{
    Object *tuple = POLICY_FREELIST && size <= POLICY_MAXREUSESIZE ? free_list_pop(size) : NULL;
    if (tuple) {
        COUNT(tuple_hits[size], 1);
        object_revive(tuple);
        return tuple;
    }
    COUNT(tuple_misses[length_bin(size)], 1);
    tuple = container_allocate(&tuple_type, tuple_bytes(size));
    if (tuple)
        tuple->size = size;
    return tuple;
}

Result tuple_new(ptrdiff_t size)
{
    if (size == 0) {
        COUNT(empty_tuple_hits, 1);
        retain(&empty_tuple);
        return success(&empty_tuple);
    }
    if (UNLIKELY(check_size(size)))
        return failure(check_size(size));
    Object *tuple = tuple_obtain(size);
    if (UNLIKELY(!tuple))
        return failure(CORE_NO_MEMORY);
    memset(((Tuple *)tuple)->words, 0, tuple_bytes(size) - sizeof(Tuple));
    container_track(tuple);
    return success(tuple);
}

static void tuple_destroy(Object *tuple)
{
    container_untrack(tuple);
    ThreadState *guard = is_own_destructor(tuple, tuple_destroy) ? thread_state() : NULL;
    if (guard && !destruction_begin(guard, tuple))
        return;
    release_all(items_of(tuple), tuple->size);
    if (!free_list_push(tuple))
        container_free(tuple, tuple_bytes(tuple->size));
    if (guard)
        destruction_end(guard);
}

Result tuple_resize(Object *tuple, ptrdiff_t size)
{
    if (check_size(size))
        return failure(check_size(size));
    ptrdiff_t old_size = tuple->size;
    for (ptrdiff_t i = size; i < old_size; i++) {
        release(items_of(tuple)[i]);
        items_of(tuple)[i] = NULL;
    }

    container_untrack(tuple); /* its neighbours point at a block that may move */
    Object *resized = container_resize(tuple, tuple_bytes(old_size), tuple_bytes(size));
    container_track(resized ? resized : tuple);
    if (!resized)
        return failure(CORE_NO_MEMORY);
    resized->size = size;
    for (ptrdiff_t i = old_size; i < size; i++)
        items_of(resized)[i] = NULL;
    return success(resized);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return tuple->size;
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple->size) ? success(items_of(tuple)[index]) : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    retain(item);
    items_of(tuple)[index] = item;
}
