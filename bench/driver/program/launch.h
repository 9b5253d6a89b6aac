/* One run of a user's program that the driver can stop and continue, under launch/keeper.c. It has
 * no input, and its output is discarded. Freeing it ends every process that is left. */
#pragma once

#include "launch/keeper.h"
#include "program/program.h"

#include <sched.h>

typedef struct {
    guint32 seed;           /* of Python's hashes, and of addresses */
    bool fixes_addresses;   /* by the seed alone */
    bool is_watched;        /* so that it leaves a footprint */
    const cpu_set_t *cores; /* NULL for the driver's own */
} Conditions;

typedef struct {
    Program *program;
    Conditions conditions;
    GPid keeper, group;
    int reports, log, footprint;
    double resumed_at;   /* 0 while it is stopped */
    double wall_seconds; /* that it was not stopped for */
    bool has_ended;
    Ending ending;
} Launch;

/* It starts out stopped. */
Launch *launch_new(Program *program, Conditions conditions, GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* Lets it run until it ends, or for so long; it is then still running. Fails at its timeout. */
bool launch_run(Launch *launch, double seconds, GError **error);
void launch_pause(Launch *launch);

/* Once it has ended. */
double launch_cpu_seconds(const Launch *launch);
/* The most that any one of its processes held. */
double launch_peak_bytes(const Launch *launch);
/* The last line that it wrote to stderr, which may be empty. */
char *launch_last_words(const Launch *launch);
/* The entries of launch/keeper.h, each starting with its letter. */
Words *launch_footprint(const Launch *launch);
