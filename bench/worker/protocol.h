/* What the driver and a worker say to each other. Each request gets one reply, and the worker
 * opens with a reply of its own once it is ready. Its complaints go to stderr.
 *
 *     WORKER serve LIBRARY WORKLOAD SEED ADDRESS_SEED [KEY=VALUE...]
 *     WORKER explain LIBRARY
 *     WORKER check LIBRARY quick|full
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
    REQUEST_TURN,    /* on the clock, in `second` pieces, after `third` ops off it */
    REQUEST_AGE,     /* as a turn, but before any, and only to find its longest pause */
    REQUEST_TOTALS,  /* of the turns since it was last asked */
    REQUEST_CHECKSUM,
    REQUEST_COUNTS, /* over one cycle, after another to warm up */
    REQUEST_PAUSES, /* advance, timing every op; PAUSE_BINS floats follow the reply */
    REQUEST_DROP,
    /* check */
    REQUEST_CHECK,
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
    int64_t first, second, third;
} Request;

enum { MOST_PIECES = 128, PAUSE_BINS = 1000 };

/* Lines of `name=value`. A metric is `name=part/whole`: the driver adds up the parts and the
 * wholes of each name, and stores their quotient without knowing what it is. */
typedef struct {
    char text[512];
} Reply;

#endif
