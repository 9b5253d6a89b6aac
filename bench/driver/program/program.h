/* A user's command, and what is to be put inside its processes. It only ever runs as typed: the
 * library of launch/preload.c finds the interpreters in it, and they ask for their module. */
#pragma once

#include "common/command.h"
#include "common/limits.h"
#include "launch/channel.h"

/* One of bench/python/'s, and the versions whose insides it knows. */
typedef struct {
    const char *source;
    int oldest, newest;
    const char *without_gil; /* why a free-threaded build cannot have it, or NULL */
} Module;

extern const Module recorder_module, cap_module, counter_module;

typedef struct {
    GStrv command;
    GStrv environment;
    Limits limits; /* which launch.h and trial.h hold it to */
    Channel *channel;
    const Module *module;
    bool needs_module; /* in every Python that does real work */
    bool needs_python; /* a run with no Python in it is a failure */
    char *refusal;     /* why some interpreter got no module */
    char *startup;
    GBytes *preload;
    int channel_file, preload_file, allocator_file;
} Program;

/* `variables` are NAME=VALUE, over the driver's own environment; may be NULL. */
Program *program_new(char *const *command, const Words *variables, Limits limits, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* For the runs that follow. NULL loads none. */
void program_use_module(Program *program, const Module *module);
/* `path` is absolute, with no link in it. */
void program_use_allocator(Program *program, const char *path);

/* Gets ready for a run, and returns its LD_PRELOAD. Each seed puts the libraries, the heap and the
 * stack somewhere else, as the kernel would, but in the same place for every program. Seed 0
 * is for a run that is not timed. */
char *program_prepare(Program *program, guint32 seed);

/* Builds the module for each interpreter that waits for one. To be called often during a run. */
void program_answer(Program *program);

/* The first interpreter that was started, by the path that it was started by; or NULL. */
const char *program_own_python(const Program *program);
