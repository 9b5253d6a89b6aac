/* The Python interpreters on this machine. */
#pragma once

#include "common/command.h"

typedef struct {
    char *description; /* all that the interpreter said of itself, as a cache key */
    char *executable;
    char *version;
    int minor;
    char *include;
    char *link_flags; /* for embedding it; NULL if it has no libpython */
    bool links_statically;
} Python;

/* Refuses, with the reason, what is not a default build of CPython 3.8 or later with its
 * headers. NULL means the distribution's own. The result lasts as long as the process. */
const Python *toolchain_python(const char *program, GError **error);
