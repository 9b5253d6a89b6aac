/* One source file into one object. The compiler, and not the file's text, says what went in. */
#pragma once

#include "common/command.h"

typedef struct {
    const char *path;
    const char *compiler; /* a command line; NULL for CC or CXX */
    const Words *flags;
    const json_t *macros; /* may be NULL */
    const char *impl;     /* the folder of core.h; NULL for ours */
    bool is_users;
    bool has_users_flags;
} Source;

bool is_cxx_file(const char *path);
/* The source files that `names`, separated by spaces, stand for within `path`; or with NULL, that
 * `path` itself does. A folder stands for those directly in it. */
Words *sources_in(const char *path, const char *names);

/* The object's path in the cache. Its name covers the source as preprocessed, so a header that
 * changes makes another, and a macro that the file never reads does not. */
char *compile_source(const Source *source, GError **error);

/* Whether the macro's value, or its being defined, can change the preprocessed source. */
bool source_reads_macro(const Source *source, const char *macro);

/* The source as preprocessed. */
char *preprocess_source(const Source *source, GError **error);
