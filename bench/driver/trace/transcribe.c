#include "trace/transcribe.h"

#include "trace/profile.h"

enum { SLOT_BYTES = 8, BATCH = 4096 };

struct Transcriber {
    TracePart *part;
    GHashTable *tuples, *lists, *buffers; /* address -> id + 1 */
    GArray *owners;                       /* by buffer id: its list's id + 1, as last written */
    uint64_t subclass_instances;
};

Transcriber *transcriber_open(TraceWriter *writer, int python_minor)
{
    return BOXED((Transcriber){trace_part_open(writer, python_minor), g_hash_table_new(NULL, NULL),
                               g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                               g_array_new(FALSE, TRUE, sizeof(uint32_t))});
}

// NOLINTBEGIN(performance-no-int-to-ptr): another process's addresses, used only as keys
/* False for an object that was born before recording began. */
static bool find(GHashTable *table, uintptr_t address, bool forget, uint32_t *id)
{
    void *value = NULL;
    if (forget)
        g_hash_table_steal_extended(table, (void *)address, NULL, &value);
    else
        value = g_hash_table_lookup(table, (void *)address);
    *id = GPOINTER_TO_UINT(value) - 1;
    return value;
}

static void remember(GHashTable *table, uintptr_t address, uint32_t id)
{
    g_hash_table_insert(table, (void *)address, GUINT_TO_POINTER(id + 1));
}
// NOLINTEND(performance-no-int-to-ptr)

static void see_list(Transcriber *transcriber, const Sighting *seen)
{
    Event event = {EVENT_LIST_OWNS, .size = seen->size};
    if (!find(transcriber->lists, seen->address, seen->kind == SAW_LIST_DEATH, &event.container))
        return;
    if (seen->other && find(transcriber->buffers, seen->other, false, &event.buffer)) {
        uint32_t *owner = array_entry(transcriber->owners, event.buffer);
        if (*owner != event.container + 1)
            trace_write(transcriber->part, &event);
        *owner = event.container + 1;
    }
    event.kind = seen->kind == SAW_LIST_DEATH ? EVENT_LIST_DEATH : EVENT_LIST_LENGTH;
    if (seen->kind != SAW_LIST_OWNS)
        trace_write(transcriber->part, &event);
}

/* A block whose size is not a whole number of slots is no list's. */
static void see_block(Transcriber *transcriber, const Sighting *seen)
{
    Event event = {seen->kind == SAW_BLOCK ? EVENT_BUFFER_SIZED : EVENT_BUFFER_GROWN,
                   .size = seen->size / SLOT_BYTES};
    bool may_be_buffer = seen->size % SLOT_BYTES == 0;
    if (seen->other && !find(transcriber->buffers, seen->other, true, &event.buffer))
        return;
    if (seen->other)
        event.kind = may_be_buffer ? EVENT_BUFFER_RESIZE : EVENT_BUFFER_FREE;
    if (seen->other || may_be_buffer)
        trace_write(transcriber->part, &event);
    if (may_be_buffer)
        remember(transcriber->buffers, seen->address, event.buffer);
    if (may_be_buffer && !seen->other)
        *(uint32_t *)array_entry(transcriber->owners, event.buffer) = 0;
}

static void see(Transcriber *transcriber, const Sighting *seen)
{
    Event event = {.size = seen->size};
    switch (seen->kind) {
    case SAW_TUPLE:
    case SAW_LIST:
        event.kind = seen->kind == SAW_TUPLE ? EVENT_TUPLE : EVENT_LIST;
        trace_write(transcriber->part, &event);
        remember(seen->kind == SAW_TUPLE ? transcriber->tuples : transcriber->lists, seen->address,
                 event.container);
        break;
    case SAW_TUPLE_RESIZE:
        event.kind = EVENT_TUPLE_RESIZE;
        if (find(transcriber->tuples, seen->other, true, &event.container)) {
            trace_write(transcriber->part, &event);
            remember(transcriber->tuples, seen->address, event.container);
        }
        break;
    case SAW_TUPLE_DEATH:
        event.kind = EVENT_TUPLE_DEATH;
        if (find(transcriber->tuples, seen->address, true, &event.container))
            trace_write(transcriber->part, &event);
        break;
    case SAW_BLOCK_FREE:
        event.kind = EVENT_BUFFER_FREE;
        if (find(transcriber->buffers, seen->address, true, &event.buffer))
            trace_write(transcriber->part, &event);
        break;
    case SAW_BLOCK:
    case SAW_BLOCK_RESIZE: see_block(transcriber, seen); break;
    case SAW_COLLECTION: trace_write(transcriber->part, &(Event){.kind = EVENT_COLLECTION}); break;
    case SAW_SUBCLASS_DEATH: transcriber->subclass_instances++; break;
    default: see_list(transcriber, seen);
    }
}

void transcribe_waiting(Transcriber *transcriber, Ring *ring)
{
    uint64_t first = ring->read;
    uint64_t end = ring->written;
    for (uint64_t next = first; next < end; next++) {
        see(transcriber, &ring->sightings[next % RING_SIGHTINGS]);
        if (next % BATCH == 0)
            ring->read = next;
    }
    ring->read = end;
}

void transcriber_close(Transcriber *transcriber, bool cut_short, double cpu_seconds)
{
    trace_write(transcriber->part,
                &(Event){EVENT_SUBCLASSES, .size = transcriber->subclass_instances});
    if (cut_short)
        trace_write(transcriber->part, &(Event){.kind = EVENT_CUT_SHORT});
    trace_part_close(transcriber->part, cpu_seconds);
    g_hash_table_unref(transcriber->tuples);
    g_hash_table_unref(transcriber->lists);
    g_hash_table_unref(transcriber->buffers);
    g_array_unref(transcriber->owners);
    g_free(transcriber);
}
