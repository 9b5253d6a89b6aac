/* A variant: a base and its keys, checked and resolved into what the build needs. */
#ifndef VARIANT_H
#define VARIANT_H

#include "common/command.h"
#include "plan/catalog.h"
#include "plan/phrase.h"

typedef struct {
    Phrase *phrase;
    char *text;
    const Base *base;
    unsigned traits; /* the base's; for a user's core, what its source shows */
    char *source;    /* a user's core, or NULL */
    GTree *policy;   /* macro of policy.h, less its prefix -> value */
    const Allocator *allocator;
    char *library;      /* the allocator's: an absolute path, or how its file's name starts */
    Words *environment; /* the whole of its workers' */
} Variant;

typedef struct Key {
    const char *name;
    const char *values;
    const char *about;
    Trait needs;
    const char *macro;
    int64_t low, high;
    bool (*apply)(Variant *variant, const struct Key *key, const char *value, GError **error);
} Key;

/* Ends with a row whose name is NULL. */
extern const Key variant_keys[];

Variant *variant_new(const Phrase *phrase, GError **error);
Variant *variant_parse(const char *text, GError **error);
void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* Whether setting this key would mean anything. */
bool variant_takes(const Variant *variant, const char *key);
/* The value that a key has, given or not, as a user would write it. NULL if it has none. */
char *variant_value(const Variant *variant, const char *key);

const char *variant_macro(const Variant *variant, const char *macro);

#endif
