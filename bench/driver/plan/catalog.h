/* What a variant can be made from. Help, `list`, validation, sweeps and `tune` all read these
 * tables. Each ends with a row whose name is NULL. */
#pragma once

#include <stdint.h>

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
    TAKES_SOURCE = 1 << 4,
    IS_PROGRAM = 1 << 5,
    STORES_NOTHING = 1 << 7, /* exempt from checks */
} Trait;

typedef struct {
    const char *name;
    const char *about;
    const char *sources; /* files and folders under impl/, separated by spaces */
    unsigned traits;
    const char *policy; /* where it differs from policy.h: macros, less their prefix */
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
    const char *variables; /* how the names start of those that only it reads */
} Allocator;

/* A value that a key takes by name, and what its macro then is. */
typedef struct {
    const char *name;
    const char *macro_value;
    const char *about;
} Choice;

typedef enum {
    KEY_COUNT,
    KEY_CHOICE,
    KEY_GROWTH,
    KEY_ALLOCATOR,
    KEY_TEXT,
    KEY_PATH,
    KEY_COMMAND, /* a path if it has a slash, and otherwise found on PATH */
} KeyType;

typedef struct {
    const char *name; /* `env.NAME` stands for every key that starts with `env.` */
    const char *about;
    KeyType type;
    Trait needs;
    const char *macro;    /* of policy.h, if it sets one */
    const char *fallback; /* that macro's value there */
    int64_t low, high;
    const Choice *choices;
    const char *tried; /* the values that `tune` tries unless it is given others */
} Key;

extern const Base bases[], user_base, program_base;
extern const Allocator allocators[], user_allocator;
extern const Choice growth_rules[];
extern const Key keys[];

#define DEFAULT_BASE "py3.11"
#define POOL_PREFIX "pymalloc+"
