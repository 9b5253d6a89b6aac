/* CPython's source, from wherever the user has it, as a folder in the cache. */
#pragma once

#include "plan/variant.h"

/* The folder that the variant's `source` and `rev` come to. Its path changes with its contents.
 * Nothing may write to it, and the user's own files are only read. */
char *origin_folder(const Variant *variant, GError **error);
/* Another such folder: that one with the variant's `patch`, if it has one. */
char *origin_patched(const Variant *variant, const char *folder, GError **error);

typedef struct {
    char whole[32]; /* "3.11.2" */
    char brief[16]; /* "3.11", as in the names of its folders; a free-threaded build adds a t */
} Version;

/* Refuses a folder that is not the source of CPython 3.11 or later. */
bool origin_version(const char *folder, Version *version, GError **error);
