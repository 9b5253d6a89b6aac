/* A user's Python program, run unmodified with one of bench/python/'s modules inside it. */
#pragma once

#include "build/python.h"
#include "python/channel.h"

typedef struct {
    char **command; /* the interpreter, then its arguments; borrowed */
    const Python *python;
    GStrv environment;
    Channel *channel;
    GPid pid; /* while it runs */
    int wait_status;
    double cpu_seconds;
    double wall_seconds;
} Program;

/* Builds `module` for the interpreter, or refuses one outside 3.`oldest` to 3.`newest`. */
Program *program_new(char **command, const char *module, int oldest, int newest, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* With its streams the user's own, or with no input and no output but stderr on `log`. */
enum { USERS_STREAMS = -1 };
bool program_start(Program *program, char **command, int log, GError **error);
/* Whether it has ended, in which case its status and times are set. */
bool program_ended(Program *program, bool wait);
