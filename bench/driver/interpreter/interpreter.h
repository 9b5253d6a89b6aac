/* Real CPython, rebuilt from a variant's `source` with its policy.
 *
 * Each step is cached under what it depends on: the source (origin.h), the built tree (tree.h),
 * the few files that the policy changes (edits.h), and one installation for each layout. */
#pragma once

#include "plan/variant.h"

typedef struct Interpreter Interpreter;

/* Builds what is not cached, and proves that the policy took effect. The result finds the
 * packages that `own_python` does, or none if that is NULL. Call it from one thread. */
Interpreter *interpreter_build(const Variant *variant, const char *own_python, GError **error);
void interpreter_free(Interpreter *interpreter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interpreter, interpreter_free)

/* The path of its executable in the layout for `seed`. It needs no environment. Ask again just
 * before each timed run, which brings it into memory. Thread-safe. */
char *interpreter_link(const Interpreter *interpreter, guint32 seed, GError **error);

/* Changes with anything that changes its code. */
const char *interpreter_fingerprint(const Interpreter *interpreter);

/* A diff for `patch -p1` that gives the variant's source its policy; empty if it has it. */
char *interpreter_patch(const Variant *variant, GError **error);
