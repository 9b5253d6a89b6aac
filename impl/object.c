/* References, and the bookkeeping that CPython does around every container's birth and death.
 * No cycle is ever collected here, but keeping the collector's ring is much of what a tuple
 * costs, and a model without it would overstate what a free list saves. */
#include "object.h"

#include "alloc/memory.h"

#include <assert.h>

typedef struct Link {
    struct Link *next; /* NULL while untracked */
    struct Link *previous;
} Link;

static_assert(POLICY_GC_HEADER_BYTES >= sizeof(Link), "the collector's header holds the link");
static_assert(!(CORE_THREADS && POLICY_POOL), "the pool serves one thread");

enum { DEEPEST_DESTRUCTION = 50 };

struct ThreadState {
    int destruction_depth;
    Link *postponed; /* chained through `previous`, which an untracked link does not need */
};

CoreCounters core_counters = {CORE_COUNTS_FREE_LISTS | CORE_COUNTS_BUFFERS};

static Link tracked = {&tracked, &tracked};
static PER_THREAD ThreadState this_thread;

static Link *link_of(Object *container)
{
    return (Link *)container - 1;
}

static Object *container_of(Link *link)
{
    return (Object *)(link + 1);
}

static void *block_of(Object *container)
{
    return (char *)container - POLICY_GC_HEADER_BYTES;
}

static Object *container_in(char *block)
{
    return block ? (void *)(block + POLICY_GC_HEADER_BYTES) : NULL;
}

CoreStatus core_start(void)
{
    return CORE_OK;
}

CoreStatus core_enter_thread(void)
{
    return CORE_OK;
}

void core_leave_thread(void)
{
    tuple_clear_free_lists();
    list_clear_free_list();
}

void core_clear_free_lists(void)
{
    tuple_clear_free_lists();
    if (POLICY_CLEARS_LIST_HEADERS)
        list_clear_free_list();
}

#if !CORE_THREADS
void core_visit(ObjectVisitor visit, void *context)
{
    for (Link *link = tracked.next; link != &tracked; link = link->next)
        visit(container_of(link), context);
}
#endif

void object_retain(Object *object)
{
    retain(object);
}

void object_release(Object *object)
{
    release(object);
}

ptrdiff_t object_references(const Object *object)
{
    return object->references;
}

ObjectKind object_kind(const Object *object)
{
    return object->type->kind;
}

void object_destroy(Object *object)
{
    object->type->destroy(object);
}

void object_revive(Object *object)
{
    object->references = 1;
}

Object *container_allocate(const Type *type, size_t bytes)
{
    Object *container = container_in(memory_allocate(FOR_OBJECT, POLICY_GC_HEADER_BYTES + bytes));
    if (!container)
        return NULL;
    *link_of(container) = (Link){NULL, NULL};
    container->type = type;
    object_revive(container);
    return container;
}

Object *container_resize(Object *container, size_t old_bytes, size_t bytes)
{
    return container_in(memory_resize(FOR_OBJECT, block_of(container),
                                      POLICY_GC_HEADER_BYTES + old_bytes,
                                      POLICY_GC_HEADER_BYTES + bytes));
}

void container_free(Object *container, size_t bytes)
{
    memory_free(FOR_OBJECT, block_of(container), POLICY_GC_HEADER_BYTES + bytes);
}

void container_track(Object *container)
{
    if (CORE_THREADS)
        return;
    Link *link = link_of(container);
    *link = (Link){.next = &tracked, .previous = tracked.previous};
    link->previous->next = link;
    tracked.previous = link;
    COUNT(tracked_containers, 1);
}

void container_untrack(Object *container)
{
    Link *link = link_of(container);
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->next = NULL;
    COUNT(tracked_containers, -1);
}

bool is_own_destructor(const Object *container, void (*destroy)(Object *))
{
    return container->type->destroy == destroy;
}

ThreadState *thread_state(void)
{
    return &this_thread;
}

bool destruction_begin(ThreadState *thread, Object *container)
{
    if (UNLIKELY(thread->destruction_depth >= DEEPEST_DESTRUCTION)) {
        link_of(container)->previous = thread->postponed;
        thread->postponed = link_of(container);
        return false;
    }
    thread->destruction_depth++;
    return true;
}

OUT_OF_LINE static void destroy_postponed(ThreadState *thread)
{
    while (thread->postponed) {
        Object *container = container_of(thread->postponed);
        thread->postponed = thread->postponed->previous;
        object_destroy(container);
    }
}

/* The depth drops last, so the destructors called from here do not start a loop of their own. */
void destruction_end(ThreadState *thread)
{
    if (UNLIKELY(thread->postponed) && thread->destruction_depth == 1)
        destroy_postponed(thread);
    thread->destruction_depth--;
}
