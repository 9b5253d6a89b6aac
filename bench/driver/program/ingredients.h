/* What the keys of a whole program's variant name, found without running the program. */
#pragma once

#include "interpreter/interpreter.h"

/* Refuses keys that cannot be applied, and builds the variant's interpreter if it has one. Returns
 * the fingerprint of all that its runs depend on. */
char *ingredients_admit(const Variant *variant, char *const *typed, GError **error);

/* The command, with `exe` as its first word if that is given. */
GStrv ingredient_command(const Variant *variant, char *const *typed);
/* The cap that a stock interpreter is to be given; -1 if there is none. */
int64_t ingredient_cap(const Variant *variant);
/* Absolute paths: of the allocator's own file, and of the interpreter that `name` leads to. */
char *ingredient_allocator(const Variant *variant, GError **error);
char *ingredient_python(const char *name, GError **error);
/* For a variant with a `source`. `own_python` is as for interpreter_build. */
const Interpreter *ingredient_interpreter(const Variant *variant, const char *own_python,
                                          GError **error);
