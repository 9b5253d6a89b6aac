/* A variant's core: its sources, what they need, and their objects. */
#pragma once

#include "build/recipe.h"

/* The flags that a worker of this kind is compiled with; with a variant, those of its core. */
Words *core_flags(const Variant *variant, WorkerKind kind);
/* NULL unless that kind of worker has one. A sanitizer brings its own malloc. */
const char *sanitizer_flag(const Variant *variant, WorkerKind kind);

/* Adds the objects of the core and of its allocator, and the flags that link them. */
bool core_compile(const Variant *variant, WorkerKind kind, Words *objects, Words *link_flags,
                  GError **error);

/* False, with what to install, if the variant's base or allocator is not on this machine. */
bool variant_check_installed(const Variant *variant, GError **error);
/* False if the variant has a key that would give the same code under a new name. */
bool variant_check_keys(const Variant *variant, GError **error);
/* variant_for, if the result passes both of those. */
Variant *variant_admitted(const Variant *variant, bool has_threads, GError **error);
