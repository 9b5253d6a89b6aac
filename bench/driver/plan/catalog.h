/* The tables of what a variant can be made from. Each ends with a row whose name is NULL. */
#ifndef CATALOG_H
#define CATALOG_H

#include <stdbool.h>

/* Something that may not be installed: a header that shows it is, and its Debian package. */
typedef struct {
    const char *header;
    const char *package;
} Dependency;

typedef enum {
    TAKES_POLICY = 1 << 0, /* the free-list and growth keys */
    TAKES_ALLOC = 1 << 1,
    TAKES_POOL = 1 << 2, /* `pymalloc` as its allocator */
    TAKES_PYTHON = 1 << 3,
    COUNTS_MEMORY = 1 << 4,     /* allocator calls and bytes moved */
    COUNTS_FREE_LISTS = 1 << 5, /* hits and misses */
    SURVIVES_NO_MEMORY = 1 << 6,
    STORES_NOTHING = 1 << 7, /* exempt from checks */
} Trait;

typedef struct {
    const char *name;
    const char *about;
    const char *sources; /* under impl/, separated by spaces */
    unsigned traits;
    const char *policy; /* macros of policy.h, less their prefix, that differ from the row above */
    Dependency needs;
    const char *pkg_config;  /* the package that gives its flags */
    const char *environment; /* a variable that its worker needs */
} Base;

typedef struct {
    const char *name;
    const char *library; /* how its file's name starts */
    const char *link_flag;
    const char *source; /* under impl/ */
    Dependency needs;
} Allocator;

typedef struct {
    const char *name;
    const char *about;
    const char *policy;
} NamedRule;

extern const Base bases[];
extern const Base user_base;
extern const Allocator allocators[];
extern const Allocator user_allocator;
extern const NamedRule growth_rules[];

#define DEFAULT_BASE "py3.11"

#endif
