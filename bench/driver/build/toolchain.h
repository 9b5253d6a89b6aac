/* The compilers and libraries on this machine. Answers are remembered, and thread-safe. */
#ifndef TOOLCHAIN_H
#define TOOLCHAIN_H

#include "common/command.h"
#include "plan/catalog.h"

/* CC or CXX from the environment, as the start of a command. */
Words *toolchain_compiler(bool for_cxx);
/* The first line of its --version. */
const char *toolchain_version(bool for_cxx);

/* What a command printed, or NULL if it failed. The text lasts as long as the process. */
const char *toolchain_probe(Words *command);
/* `question` is --cflags, --libs or --modversion. NULL if the package is unknown. */
const char *toolchain_pkg_config(const char *package, const char *question);

/* The preprocessed header, which changes when its library does; NULL if it is not installed. */
const char *toolchain_header(const char *header, const char *pkg_config);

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

#endif
