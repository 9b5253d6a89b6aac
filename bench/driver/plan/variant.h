/* A variant: a base and its keys, checked and resolved into what the build needs. */
#pragma once

#include "plan/catalog.h"
#include "plan/spec.h"

typedef struct {
    Spec *spec;
    char *text;
    const Base *base;
    json_t *macros; /* name -> text: all that it sets, over the defaults in policy.h */
    const Allocator *allocator;
    char *library;      /* the allocator's: an absolute path, or how its file's name starts */
    Words *environment; /* NAME=VALUE: what it sets itself */
    bool has_threads;   /* it is built to serve several */
} Variant;

/* A spec with no head is a variant of a whole program. */
Variant *variant_new(const Spec *spec, GError **error);
/* Of a core. */
Variant *variant_parse(const char *text, GError **error);
/* A copy, for a workload with or without threads. A preset then takes glibc in place of its pool;
 * what cannot serve them is refused. */
Variant *variant_for(const Variant *variant, bool has_threads, GError **error);
/* Whether small objects come from pymalloc, whatever allocator lies beneath. */
bool variant_uses_pool(const Variant *variant);

void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)
DEFINE_LIST(Variants, variants, Variant, variant_free)

static inline bool variant_has(const Variant *variant, unsigned traits)
{
    return (variant->base->traits & traits) == traits;
}

/* As typed, or NULL. */
static inline const char *variant_setting(const Variant *variant, const char *key)
{
    return spec_get(variant->spec, key);
}

/* The value that a key has, given or not, as a user would write it. NULL if it has none. */
const char *variant_value(const Variant *variant, const Key *key);
/* Why this one of its settings has no effect, given the others; or NULL. */
const char *variant_why_idle(const Variant *variant, const char *key);

/* NULL if there is no such key. */
const Key *key_named(const char *name);
/* "a count", "on or off" */
char *key_values_text(const Key *key);
/* The part of a value that is a path, or NULL. */
const char *key_path_in(const Key *key, const char *value);

bool is_source_file(const char *path);

/* A short, unique label for each, which says only what sets it apart from the others. */
Words *variant_labels(const Variants *variants);
