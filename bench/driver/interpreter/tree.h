/* A tree: CPython's source, configured and built. It is slow to make, so variants share it, and
 * compile their own few files and link against its objects. */
#pragma once

#include "plan/variant.h"

/* The folder of `source` with these edits, built with the variant's `configure`, `cc`, `cflags`,
 * `libs` and macros. `title` is for messages. */
char *tree_build(const Variant *variant, const char *source, json_t *edits, const char *title,
                 GError **error);

/* A folder with these edits and, beside each .c file among them, its object. */
char *tree_compile(const char *tree, json_t *edits, GError **error);

/* Links the interpreter, with its functions and data in an order that `seed` decides. An object
 * in `objects` stands in for the tree's own. */
bool tree_link(const char *tree, const char *objects, guint32 seed, const char *output,
               GError **error);
