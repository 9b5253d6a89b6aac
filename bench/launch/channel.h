/* The memory that the driver shares with every process of a user's program. Unlike a pipe it needs
 * no descriptor for the program to close or reuse, and it outlives a crash, a fork and setuid. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHANNEL_VARIABLE "CHURNBENCH_CHANNEL"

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

enum { RING_FREE = 0, RING_ABANDONED = -1 };
enum {
    RING_SIGHTINGS = 1 << 16,
    MOST_RINGS = 256,
    MOST_PYTHONS = 32,
    KEPT_STARTS = 256,
    WAIT_MICROSECONDS = 200
};

/* One process writes, and the driver reads. The driver frees it when the process has gone. */
typedef struct {
    atomic_int pid;       /* or RING_FREE, or RING_ABANDONED */
    int python_minor;     /* set before anything is written */
    double start_seconds; /* the same: the processor time that it had used by then */
    atomic_bool finished; /* the interpreter reached its exit handlers */
    atomic_uint_fast64_t written;
    Sighting sightings[RING_SIGHTINGS];
    atomic_uint_fast64_t read; /* far from `written`, so that they share no cache line */
} Ring;

/* An interpreter that has started. The first process to run it waits for the driver's answer. */
typedef struct {
    _Atomic enum { PYTHON_UNSEEN, PYTHON_ASKS, PYTHON_ANSWERED, PYTHON_MUST_STOP } state;
    char file[PATH_MAX];
    char launched_as[PATH_MAX]; /* a virtual environment's link, say */
    char module[PATH_MAX];      /* the answer; empty if there is none for it */
} SeenPython;

/* What the driver wants of one run. An empty path asks for nothing. */
typedef struct {
    int driver_pid;
    bool proving;    /* this run is not timed, so show that the orders took effect */
    bool proves_cap; /* it runs nothing of the user's, so it may fill the free lists */
    int heap_gap;    /* bytes to leave before the heap */
    int cap;         /* on the tuple free lists, for cap.c */
    bool unpooled;   /* objects must come from malloc, not from pymalloc */
    bool relaunches; /* each interpreter starts over, as `python` or else as itself */
    char python[PATH_MAX];
    char startup[PATH_MAX];   /* the folder of sitecustomize.py, if a module is to be loaded */
    char allocator[PATH_MAX]; /* must serve malloc */
} Orders;

/* What came of them. */
typedef struct {
    atomic_int preloads;                   /* processes that loaded preload.c */
    atomic_int modules;                    /* and a module */
    atomic_int latest_starts[KEPT_STARTS]; /* the pids of those, by their number */
    atomic_long collections;
    atomic_bool has_problem;
    char problem[PATH_MAX];
} Outcome;

typedef struct {
    Orders orders;
    Outcome outcome;
    atomic_int python_count;
    SeenPython pythons[MOST_PYTHONS];
    atomic_int rings_used; /* none beyond these has ever been taken */
    Ring rings[];          /* MOST_RINGS, which only the recorder maps */
} Channel;

#define CHANNEL_BYTES_WITH_RINGS (sizeof(Channel) + MOST_RINGS * sizeof(Ring))

/* The rest is for the program's side. NULL if the driver is out of reach. */
static inline Channel *channel_open(size_t bytes)
{
    const char *path = getenv(CHANNEL_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return shared == MAP_FAILED ? NULL : shared;
}

/* Sleeps a moment, and says whether the driver is still there to wait for. */
static inline bool channel_wait(const Channel *channel)
{
    int their_errno = errno;
    usleep(WAIT_MICROSECONDS);
    bool is_there = kill(channel->orders.driver_pid, 0) == 0 || errno == EPERM;
    errno = their_errno;
    return is_there;
}

/* The first complaint stands, and makes the driver fail the run. */
#define CHANNEL_COMPLAIN(channel, ...)                                                             \
    (void)(atomic_exchange(&(channel)->outcome.has_problem, true) ||                               \
           snprintf((channel)->outcome.problem, PATH_MAX, __VA_ARGS__))
