/* The Python interpreters on this machine. */
#pragma once

#include "common/command.h"

typedef struct {
    char *description; /* all that the interpreter said of itself, as a cache key */
    char *executable;
    char *version; /* "3.11.2", or "3.14.0t" if it is free-threaded */
    int minor;
    char *include;
    char *link_flags; /* for embedding it; NULL if it has no libpython */
    bool links_statically;
    bool is_free_threaded;
} Python;

#define ALLOCATES_FOR_ITSELF                                                                       \
    "is free-threaded, and takes objects only from its own mimalloc; leave out alloc"

/* Refuses, with the reason, what is not a release build of CPython 3.8 or later with its
 * headers. NULL means the distribution's own. The result lasts as long as the process. */
const Python *toolchain_python(const char *program, GError **error);
