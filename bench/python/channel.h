/* The memory that the driver shares with a module inside a user's Python. Unlike a pipe it
 * needs no descriptor for the program to close or reuse, and it outlives a crash. */
#ifndef PYTHON_CHANNEL_H
#define PYTHON_CHANNEL_H

#include <stdatomic.h>
#include <stdint.h>

/* What the recorder saw, by address. The driver turns these into a trace's events. */
typedef enum {
    SAW_TUPLE,        /* address, size */
    SAW_TUPLE_RESIZE, /* address, size; `other` is its old address */
    SAW_TUPLE_DEATH,
    SAW_LIST,         /* `size` is 1 if it came from calling the type */
    SAW_LIST_OWNS,    /* `other` is its buffer */
    SAW_LIST_LENGTH,  /* the same, with its size, as it is cleared or the program ends */
    SAW_LIST_DEATH,   /* the same; the buffer dies with it */
    SAW_BLOCK,        /* may be a list's buffer, asked for at `size` bytes */
    SAW_BLOCK_RESIZE, /* `other` is its old address, or 0 */
    SAW_BLOCK_FREE,
    SAW_COLLECTION,
    SAW_SUBCLASS_DEATH,
} SightingKind;

typedef struct {
    uint64_t kind : 8;
    uint64_t size : 56;
    uintptr_t address;
    uintptr_t other;
} Sighting;

enum { RING_SIGHTINGS = 1 << 16 };

typedef struct {
    int driver_pid;
    int started;  /* the module is in place */
    int finished; /* the interpreter reached its exit handlers */

    /* For the cap module. */
    int cap;
    int proving; /* show that the cap works, and run nothing */
    int64_t collections;

    /* For the recorder: it writes, and the driver reads. */
    atomic_uint_fast64_t written;
    Sighting ring[RING_SIGHTINGS];
    atomic_uint_fast64_t read; /* far from `written`, so that they share no cache line */
} Channel;

#endif
