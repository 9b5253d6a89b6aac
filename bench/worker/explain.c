/* Applies single operations to one list and to stacks of tuples, and reports the effect. */
#include "check/heap_watch.h"
#include "counters.h"
#include "worker/worker.h"
#include "workloads/stage.h"

#include <search.h>
#include <stdlib.h>

/* The live tuples of one length, newest on top. */
typedef struct Pile {
    int64_t len;
    Object *tuple;
    struct Pile *below;
} Pile;

static Object *list;
static void *piles;
static int64_t tuple_bytes; /* allocated for the newest */

static int by_length(const void *left, const void *right)
{
    int64_t difference = ((const Pile *)left)->len - ((const Pile *)right)->len;
    return (difference > 0) - (difference < 0);
}

static Pile *pile_node(Pile contents)
{
    Pile *node = malloc(sizeof *node);
    if (!node)
        workload_fail(CORE_NO_MEMORY);
    *node = contents;
    return node;
}

static Pile *pile_for(int64_t len)
{
    Pile **found = tfind(&(Pile){.len = len}, &piles, by_length);
    if (!found && !(found = tsearch(pile_node((Pile){.len = len}), &piles, by_length)))
        workload_fail(CORE_NO_MEMORY);
    return *found;
}

static CoreStatus make_tuple(int64_t len)
{
    int64_t before = heap_traffic().allocated_bytes;
    Result made = tuple_new(len);
    tuple_bytes = heap_traffic().allocated_bytes - before;
    if (made.status == CORE_OK) {
        Pile *pile = pile_for(len);
        pile->below = pile_node((Pile){len, made.object, pile->below});
    }
    return made.status;
}

static CoreStatus free_tuple(int64_t len)
{
    Pile *pile = pile_for(len);
    Pile *top = pile->below;
    if (!top)
        return CORE_NOT_FOUND;
    object_release(top->tuple);
    pile->below = top->below;
    free(top);
    return CORE_OK;
}

static CoreStatus release_if_made(Result result)
{
    if (result.status == CORE_OK)
        object_release(result.object);
    return result.status;
}

static CoreStatus extend(int64_t count)
{
    Object *source = filled_list(count);
    CoreStatus status = list_extend(list, source);
    object_release(source);
    return status;
}

static bool counts(unsigned kind)
{
    return &core_counters && core_counters.kinds & kind;
}

static CoreStatus apply(Request request)
{
    switch (request.kind) {
    case REQUEST_NEW:
        object_release(list);
        list = filled_list(request.first);
        return CORE_OK;
    case REQUEST_APPEND: return list_append(list, item(0));
    case REQUEST_INSERT: return list_insert(list, request.first, item(0));
    case REQUEST_POP:
        return release_if_made(
            list_pop(list, request.first + (request.first < 0 ? list_size(list) : 0)));
    case REQUEST_EXTEND: return extend(request.first);
    case REQUEST_DELETE_SLICE: return list_delete_slice(list, request.first, request.second);
    case REQUEST_CLEAR: list_clear(list); return CORE_OK;
    case REQUEST_TUPLE: return make_tuple(request.first);
    case REQUEST_FREE: return free_tuple(request.first);
    default: core_clear_free_lists(); return CORE_OK;
    }
}

typedef struct {
    int64_t hits;
    int64_t depth; /* of that length's free list; for a collection, of them all */
} FreeListState;

static FreeListState free_list_state(Request request)
{
    FreeListState state = {0};
    bool of_one_length = request.kind == REQUEST_TUPLE || request.kind == REQUEST_FREE;
    if (!counts(CORE_COUNTS_FREE_LISTS) || !(of_one_length || request.kind == REQUEST_COLLECT))
        return state;
    ptrdiff_t last = of_one_length ? length_bin(request.first) : COUNTED_LENGTHS - 1;
    for (ptrdiff_t bin = of_one_length ? last : 0; bin <= last; bin++) {
        state.hits += core_counters.tuple_hits[bin];
        state.depth += core_counters.tuples_kept[bin];
    }
    return state;
}

static void describe_list(Reply *reply)
{
    reply_add(reply, "size=%td", list_size(list));
    if (list_capacity)
        reply_add(reply, "capacity=%td", list_capacity(list));
}

void serve_explain(char **arguments)
{
    Reply reply = worker_start(arguments[0]);
    stage_make_items();
    list = made(list_new(0));
    describe_list(&reply);
    for (;;) {
        worker_send(&reply, sizeof reply);
        Request request = worker_receive();
        FreeListState before = free_list_state(request);
        int64_t moved_bytes = counts(CORE_COUNTS_BUFFERS) ? core_counters.bytes_moved : 0;
        CoreStatus status = apply(request);
        FreeListState after = free_list_state(request);
        reply = (Reply){0};
        reply_add(&reply, "status=%d", (int)status);
        describe_list(&reply);
        if (counts(CORE_COUNTS_BUFFERS))
            reply_add(&reply, "moved_bytes=%ld", core_counters.bytes_moved - moved_bytes);
        if (counts(CORE_COUNTS_FREE_LISTS))
            reply_add(&reply, "hits=%ld\ndepth=%ld\ndepth_change=%ld\ntuple_bytes=%ld",
                      after.hits - before.hits, after.depth, after.depth - before.depth,
                      tuple_bytes);
    }
}
