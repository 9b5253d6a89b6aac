/* What the driver and a worker say to each other. Each request gets one reply, and the worker
 * opens with a reply of its own once it is ready. Its complaints go to stderr.
 *
 *     WORKER serve LIBRARY WORKLOAD LEN LIVE LISTS SEED TRACE
 *     WORKER explain LIBRARY
 *     WORKER check LIBRARY quick|full allocation-failures|no-failures
 *
 * LIBRARY is the one that must be serving malloc. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

/* Not stdin and stdout, which a user's core may well print to. */
enum { REQUEST_FD = 3, REPLY_FD = 4 };

typedef enum {
    /* serve; `first` is a number of ops */
    REQUEST_TRIM, /* return what starting up has freed, or the workload would get it for nothing */
    REQUEST_POPULATE,
    REQUEST_ADVANCE, /* off the clock */
    REQUEST_SLICE,   /* on the clock, in `second` pieces */
    REQUEST_TIME,    /* of the slices since it was last asked */
    REQUEST_CENSUS,  /* of every item, if `first` is 1 */
    REQUEST_PAUSES,  /* advance, timing every op; PAUSE_BINS floats follow the reply */
    REQUEST_DROP,
    /* explain; `first` and `second` are the operation's arguments */
    REQUEST_NEW,
    REQUEST_APPEND,
    REQUEST_INSERT,
    REQUEST_POP,
    REQUEST_EXTEND,
    REQUEST_DELETE_SLICE,
    REQUEST_CLEAR,
    REQUEST_TUPLE,
    REQUEST_FREE,
    REQUEST_COLLECT,
} RequestKind;

typedef struct {
    RequestKind kind;
    int64_t first;
    int64_t second;
} Request;

enum { MOST_PIECES = 64, PAUSE_BINS = 1000 };

typedef struct {
    int64_t cycle_ops;
    int64_t scratch_bytes;
    char allocator[96]; /* the library proven to serve malloc, and its version */
} ReadyReply;

typedef struct {
    double real_ns;
    double cpu_ns;
    int64_t sleeps; /* times that the code itself gave up the processor */
} TimeReply;

/* The counts are totals since the start, and 0 outside a counting build. */
typedef struct {
    uint64_t checksum;
    int64_t used_slots;
    int64_t allocated_slots;
    int64_t tuple_hits;
    int64_t tuple_misses;
    int64_t list_hits;
    int64_t list_misses;
    int64_t allocator_calls;
    int64_t buffer_resizes;
    int64_t bytes_moved;
} CensusReply;

typedef struct {
    int status; /* a CoreStatus */
    int64_t size;
    int64_t capacity; /* -1 if the core cannot tell */
    int64_t hits;     /* of the tuple free list, by this operation */
    int64_t depth;    /* of that length's free list; for a collection, of them all */
    int64_t depth_change;
} ExplainReply;

typedef union {
    ReadyReply ready;
    float pieces_ns[MOST_PIECES];
    TimeReply time;
    CensusReply census;
    ExplainReply explain;
} Reply;

#endif
