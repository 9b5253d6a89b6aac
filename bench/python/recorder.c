/* Watches a stock interpreter's tuples and lists.
 *
 * Their destructors are replaced by ones that bypass the free lists, so every birth reaches
 * the allocator, which is hooked. A block is not yet an object when it is allocated, so it
 * gets a mark where its type will go, and is looked at again at the next event. */
#define MODULE_CHANNEL_BYTES CHANNEL_BYTES_WITH_RINGS
#include "python/module.h"

#include <pthread.h>
#include <stddef.h>

#if PY_VERSION_HEX >= 0x030f0000
#error "the recorder knows the layouts of CPython 3.8 to 3.14"
#endif

enum { GC_HEADER_BYTES = 16, WAITING = 8, RECENT = 8 };

#define TUPLE_HEADER_BYTES (GC_HEADER_BYTES + offsetof(PyTupleObject, ob_item))
#define UNWRITTEN ((PyTypeObject *)&waiting)

static PyMemAllocatorEx object_allocator;
static PyMemAllocatorEx buffer_allocator;
static inquiry their_list_clear;
static vectorcallfunc their_list_call;

static bool recording;
static Ring *ring; /* taken at the first event, so that a fork that only execs takes none */
static uint64_t written;
static uint64_t writable;

/* Blocks whose type has yet to be written. There can be several, because up to 3.11 a
 * collection may run between a container's allocation and its initialisation. */
static struct {
    PyObject *object;
    size_t bytes;
    bool by_call;
} waiting[WAITING];
static int waiting_count;

/* `list` has been called, so the next block is a list that no free list would have served. */
static bool list_called;

/* A buffer's owner is certain only when the list dies, by when list.clear() may have freed the
 * buffer. So the newest buffer is also looked for among the newest lists. */
static PyListObject *recent_lists[RECENT];
static unsigned lists_born;
static void *newest_buffer;

/* An interpreter with a GIL of its own would run these hooks at the same time as the main one. */
static bool watching(void)
{
#if PY_VERSION_HEX >= 0x030c0000
    if (PyInterpreterState_Head() != PyInterpreterState_Main() &&
        PyInterpreterState_Get() != PyInterpreterState_Main())
        return false;
#endif
    return recording;
}

/* One that already has our id was ours before an exec. */
static bool take_ring(void)
{
    for (int i = 0; i < channel->rings_used; i++)
        atomic_compare_exchange_strong(&channel->rings[i].pid, &(int){getpid()}, RING_ABANDONED);
    for (int i = 0; i < MOST_RINGS; i++) {
        atomic_compare_exchange_strong(&channel->rings_used, &(int){i}, i + 1);
        if (atomic_compare_exchange_strong(&channel->rings[i].pid, &(int){RING_FREE}, getpid())) {
            ring = &channel->rings[i];
            ring->python_minor = PY_MINOR_VERSION;
            ring->start_seconds = (double)clock() / CLOCKS_PER_SEC;
            return true;
        }
    }
    CHANNEL_COMPLAIN(channel, "it runs more than %d Python processes at once", MOST_RINGS);
    return false;
}

/* A forked child is a process of its own, which starts with nothing of its parent's. */
static void leave_ring(void)
{
    ring = NULL;
    written = writable = 0;
    waiting_count = 0;
}

static void report(SightingKind kind, const void *address, const void *other, size_t size)
{
    while (recording && written == writable && (recording = ring || take_ring()) &&
           (writable = ring->read + RING_SIGHTINGS) == written)
        recording = channel_wait(channel);
    if (!recording)
        return;
    ring->sightings[written % RING_SIGHTINGS] =
        (Sighting){kind, size & 0xffffffffffffff, (uintptr_t)address, (uintptr_t)other};
    atomic_store_explicit(&ring->written, ++written, memory_order_release);
}

static PyObject *object_in(void *block)
{
    return (PyObject *)(void *)((char *)block + GC_HEADER_BYTES);
}

static size_t tuple_items(size_t bytes)
{
    return (bytes - TUPLE_HEADER_BYTES) / sizeof(PyObject *);
}

static bool is_tuple(PyObject *object, size_t bytes)
{
    return object->ob_type == &PyTuple_Type && bytes > TUPLE_HEADER_BYTES && Py_SIZE(object) > 0;
}

static void find_newest_buffers_owner(void)
{
    for (int i = 0; i < RECENT; i++)
        if (recent_lists[i] && recent_lists[i]->ob_item == newest_buffer)
            report(SAW_LIST_OWNS, recent_lists[i], newest_buffer, 0);
    newest_buffer = NULL;
}

/* Reports what has taken shape since the last event, and so keeps events in order. A waiting
 * block that is `freed` is forgotten. */
static void catch_up(const PyObject *freed)
{
    if (newest_buffer)
        find_newest_buffers_owner();
    int kept = 0;
    for (int i = 0; i < waiting_count; i++) {
        PyObject *object = waiting[i].object;
        if (is_tuple(object, waiting[i].bytes)) {
            report(SAW_TUPLE, object, NULL, (size_t)Py_SIZE(object));
        } else if (object->ob_type == &PyList_Type &&
                   waiting[i].bytes == GC_HEADER_BYTES + sizeof(PyListObject)) {
            report(SAW_LIST, object, NULL, waiting[i].by_call);
            recent_lists[lists_born++ % RECENT] = (PyListObject *)object;
        } else if (object->ob_type == UNWRITTEN && object != freed) {
            waiting[kept++] = waiting[i];
        }
    }
    waiting_count = kept;
}

static void *object_malloc(void *context, size_t bytes)
{
    (void)context;
    void *block = object_allocator.malloc(object_allocator.ctx, bytes);
    if (!block || bytes <= TUPLE_HEADER_BYTES || bytes % sizeof(PyObject *) || !watching())
        return block;
    catch_up(NULL);
    if (waiting_count == WAITING) /* the oldest is some block that never writes that word */
        memmove(waiting, waiting + 1, (size_t)--waiting_count * sizeof *waiting);
    waiting[waiting_count].object = object_in(block);
    waiting[waiting_count].bytes = bytes;
    waiting[waiting_count++].by_call = list_called;
    list_called = false;
    object_in(block)->ob_type = UNWRITTEN;
    return block;
}

static void *object_calloc(void *context, size_t count, size_t bytes)
{
    (void)context;
    return object_allocator.calloc(object_allocator.ctx, count, bytes);
}

static void *object_realloc(void *context, void *block, size_t bytes)
{
    (void)context;
    bool watched = block && watching();
    if (watched)
        catch_up(object_in(block));
    void *moved = object_allocator.realloc(object_allocator.ctx, block, bytes);
    if (watched && moved && bytes > TUPLE_HEADER_BYTES && is_tuple(object_in(moved), bytes))
        report(SAW_TUPLE_RESIZE, object_in(moved), object_in(block), tuple_items(bytes));
    return moved;
}

static void forget_list(const PyObject *object)
{
    for (int i = 0; i < RECENT; i++)
        if ((const PyObject *)recent_lists[i] == object)
            recent_lists[i] = NULL;
}

static void object_free(void *context, void *block)
{
    (void)context;
    if (block && watching()) {
        catch_up(object_in(block));
        forget_list(object_in(block));
    }
    object_allocator.free(object_allocator.ctx, block);
}

static void *saw_block(SightingKind kind, void *block, void *old, size_t bytes)
{
    if (block && watching()) {
        catch_up(NULL);
        report(kind, block, old, bytes);
        newest_buffer = old ? NULL : block;
    }
    return block;
}

static void *buffer_malloc(void *context, size_t bytes)
{
    (void)context;
    void *block = buffer_allocator.malloc(buffer_allocator.ctx, bytes);
    return bytes % sizeof(PyObject *) ? block : saw_block(SAW_BLOCK, block, NULL, bytes);
}

static void *buffer_calloc(void *context, size_t count, size_t bytes)
{
    (void)context;
    void *block = buffer_allocator.calloc(buffer_allocator.ctx, count, bytes);
    return bytes != sizeof(PyObject *) ? block : saw_block(SAW_BLOCK, block, NULL, count * bytes);
}

static void *buffer_realloc(void *context, void *block, size_t bytes)
{
    (void)context;
    return saw_block(SAW_BLOCK_RESIZE, buffer_allocator.realloc(buffer_allocator.ctx, block, bytes),
                     block, bytes);
}

static void buffer_free(void *context, void *block)
{
    (void)context;
    if (block && watching()) {
        catch_up(NULL);
        report(SAW_BLOCK_FREE, block, NULL, 0);
    }
    buffer_allocator.free(buffer_allocator.ctx, block);
}

static void release_items(PyObject **items, Py_ssize_t count)
{
    while (items && --count >= 0)
        Py_XDECREF(items[count]);
}

static void report_death(SightingKind kind, PyObject *object, const void *buffer)
{
    if (watching()) {
        catch_up(NULL);
        bool exact = PyTuple_CheckExact(object) || PyList_CheckExact(object);
        report(exact ? kind : SAW_SUBCLASS_DEATH, object, buffer, (size_t)Py_SIZE(object));
    }
}

/* The trashcan macros are what keeps a deep nest from overflowing the stack. */
static void tuple_dealloc(PyObject *tuple)
{
    PyObject_GC_UnTrack(tuple);
    Py_TRASHCAN_BEGIN(tuple, tuple_dealloc);
    release_items(((PyTupleObject *)tuple)->ob_item, Py_SIZE(tuple));
    report_death(SAW_TUPLE_DEATH, tuple, NULL);
    Py_TYPE(tuple)->tp_free(tuple);
    Py_TRASHCAN_END;
}

static void list_dealloc(PyObject *list)
{
    PyObject_GC_UnTrack(list);
    Py_TRASHCAN_BEGIN(list, list_dealloc);
    PyObject **items = ((PyListObject *)list)->ob_item;
    release_items(items, Py_SIZE(list));
    report_death(SAW_LIST_DEATH, list, items);
    PyMem_Free(items);
    Py_TYPE(list)->tp_free(list);
    Py_TRASHCAN_END;
}

static void report_length(PyObject *object)
{
    if (PyList_CheckExact(object) && watching()) {
        catch_up(NULL);
        report(SAW_LIST_LENGTH, object, ((PyListObject *)object)->ob_item, (size_t)Py_SIZE(object));
    }
}

/* The collector breaks a cycle by clearing its lists, which would then look empty at death. */
static int list_clear(PyObject *list)
{
    report_length(list);
    return their_list_clear(list);
}

static PyObject *list_call(PyObject *type, PyObject *const *arguments, size_t count,
                           PyObject *names)
{
    list_called = true;
    PyObject *list = their_list_call(type, arguments, count, names);
    list_called = false;
    return list;
}

/* The way of `list(x)` on 3.8, and of `list.__new__`. */
static PyObject *list_alloc(PyTypeObject *type, Py_ssize_t items)
{
    list_called = true;
    return PyType_GenericAlloc(type, items);
}

static bool module_start(void)
{
    if ((their_list_call = PyList_Type.tp_vectorcall))
        PyList_Type.tp_vectorcall = list_call;
    PyList_Type.tp_alloc = list_alloc;
    PyTuple_Type.tp_dealloc = tuple_dealloc;
    PyList_Type.tp_dealloc = list_dealloc;
    their_list_clear = PyList_Type.tp_clear;
    PyList_Type.tp_clear = list_clear;
    bool drained = call_gc_and_forget("collect"); /* empties the free lists */

    PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &object_allocator);
    PyMem_GetAllocator(PYMEM_DOMAIN_MEM, &buffer_allocator);
    PyMem_SetAllocator(PYMEM_DOMAIN_OBJ, &(PyMemAllocatorEx){NULL, object_malloc, object_calloc,
                                                             object_realloc, object_free});
    PyMem_SetAllocator(PYMEM_DOMAIN_MEM, &(PyMemAllocatorEx){NULL, buffer_malloc, buffer_calloc,
                                                             buffer_realloc, buffer_free});
    pthread_atfork(NULL, NULL, leave_ring);
    return recording = drained;
}

static void module_collected(bool was_full)
{
    if (was_full && recording) {
        catch_up(NULL);
        report(SAW_COLLECTION, NULL, NULL, 0);
    }
}

/* Whoever hooked the allocator before us may have put back what they found. */
static void check_hooks(void)
{
    list_called = true;
    PyObject_Free(PyObject_Malloc(TUPLE_HEADER_BYTES + sizeof(PyObject *)));
    if (list_called)
        CHANNEL_COMPLAIN(channel, "something in it removed the recorder's hooks on the allocator");
}

/* The survivors' lengths and buffers. The list that holds them is none of the program's. */
static bool module_finish(void)
{
    if (!recording)
        return true;
    check_hooks();
    recording = false;
    PyObject *survivors = call_gc_and_forget("unfreeze") ? call_gc("get_objects") : NULL;
    recording = true;
    waiting_count = 0;
    for (Py_ssize_t i = 0; survivors && i < PyList_GET_SIZE(survivors); i++)
        report_length(PyList_GET_ITEM(survivors, i));
    recording = false;
    if (ring)
        ring->finished = true;
    Py_XDECREF(survivors);
    return survivors;
}
