/* The keeper stands between the driver and one run of a user's program:
 *
 *     keeper OPTIONS LD_PRELOAD COMMAND...
 *
 * It starts the command stopped, as a process group of its own, and sends the group's id on
 * KEEPER_REPORTS. When the command and all its descendants have ended, it sends an Ending. Any
 * signal that ends the keeper ends them first.
 *
 * It is a small program of its own because a process's peak memory starts from its parent's. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

enum { KEEPER_REPORTS = 3, KEEPER_FOOTPRINT = 4 };

/* The letters of OPTIONS. */
#define KEEPER_FIXED_ADDRESSES "a"
#define KEEPER_WATCH "w"

typedef struct {
    int wait_status;     /* the command's own */
    struct rusage usage; /* of them all */
} Ending;

/* With KEEPER_WATCH, it writes to KEEPER_FOOTPRINT all that the program might share with another
 * run of itself. Each entry is one of these letters, some text, and a NUL. */
typedef enum {
    FOOTPRINT_FILE = 'f',    /* an absolute path that it writes, makes, removes or locks */
    FOOTPRINT_SOCKET = 's',  /* the same, that it binds or connects to */
    FOOTPRINT_CERTAIN = 'c', /* what it does, in words, that rules out taking turns */
} FootprintKind;

/* From now on, watches every process that this one starts. */
void footprint_watch(void);
