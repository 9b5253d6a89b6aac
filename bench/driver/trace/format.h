/* The trace format: docs/traces.md describes it. Sizes and order only, never a value. */
#pragma once

#include "common/error.h"

#include <stdint.h>

#define TRACE_MAGIC "churntrace\n"
/* The magic, the version, and from version 2 the number of processes. */
enum { TRACE_VERSION = 2, TRACE_HEADER_BYTES = sizeof TRACE_MAGIC + sizeof(guint32) };

/* The numbers are part of the format. */
typedef enum {
    EVENT_PYTHON = 0, /* first of a process; size: the interpreter's minor version */
    EVENT_TUPLE = 1,
    EVENT_TUPLE_RESIZE = 2,
    EVENT_TUPLE_DEATH = 3,
    EVENT_LIST = 4, /* size: 1 if it came from calling `list`, which passes the free list by */
    EVENT_LIST_LENGTH = 5,
    EVENT_LIST_DEATH = 6,
    EVENT_LIST_OWNS = 7,
    EVENT_BUFFER_SIZED = 8, /* asked for outright, at `size` slots */
    EVENT_BUFFER_GROWN = 9, /* grown from nothing */
    EVENT_BUFFER_RESIZE = 10,
    EVENT_BUFFER_FREE = 11,
    EVENT_COLLECTION = 12,
    EVENT_SUBCLASSES = 13, /* size: how many instances were left out */
    EVENT_CUT_SHORT = 14,  /* the process ended without running its exit handlers */
    EVENT_END = 15,        /* last of a process; size: its processor time in microseconds */
} EventKind;

/* Containers share one set of ids, and buffers have another. */
typedef struct {
    EventKind kind;
    uint32_t container;
    uint32_t buffer;
    uint64_t size;
} Event;

typedef enum { UNUSED_ID, LIVE_TUPLE, LIVE_LIST, LIVE_BUFFER } Occupant;

/* How an event involves an id. A birth's is not stored: it is the one most recently freed. */
typedef struct {
    Occupant occupant;
    enum { ID_USED, ID_BORN, ID_DIES } fate;
} Role;

typedef struct {
    Role container, buffer;
    bool has_size;
} EventShape;

extern const EventShape event_shapes[EVENT_END + 1];

/* The ids in use, as writer and reader both keep them. */
typedef struct {
    GByteArray *occupants;
    GArray *freed;
    uint32_t latest; /* stored ids are differences from this */
} Ids;

Ids ids_new(void);
void ids_clear(Ids *ids);
/* Applies a role, choosing the id for a birth. False if `*id` does not hold that occupant. */
bool ids_apply(Ids *ids, Role role, uint32_t *id);

/* A writer streams to a temporary file, and puts it in place only when it is whole. It replaces
 * nothing but a trace or an empty file. */
typedef struct TraceWriter TraceWriter;
TraceWriter *trace_writer_new(const char *path, GError **error);
/* With `spare_old`, a file already there stays, and this one goes beside it as NAME.failed.
 * Returns the path written, which is the writer's, or NULL. */
const char *trace_writer_finish(TraceWriter *writer, bool spare_old, GError **error);
void trace_writer_free(TraceWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceWriter, trace_writer_free)

/* One process's events. Several may be open at once; each joins the trace as it is closed. Errors
 * are kept for trace_writer_finish. */
typedef struct TracePart TracePart;
TracePart *trace_part_open(TraceWriter *writer, int python_minor);
/* Fills in the id of a birth. */
void trace_write(TracePart *part, Event *event);
void trace_part_close(TracePart *part, double cpu_seconds);

/* Streams a trace's events, one process after another, each with valid ids. Damage may show only at
 * the end, so what was delivered counts for nothing unless this returns true. */
typedef void (*EventHandler)(const Event *event, void *context);
bool trace_read(const char *path, EventHandler handle, void *context, GError **error);
/* The minor version of the Python that was recorded, from the first event alone; 0 on error. */
int trace_python_minor(const char *path, GError **error);
