/* A variant of a whole program: its keys, turned into orders for the program's processes. */
#pragma once

#include "interpreter/interpreter.h"
#include "program/trial.h"

typedef struct {
    const Variant *variant;
    Program *program;
    const Interpreter *interpreter; /* if it has a `source` */
    const Module *timed_module;     /* NULL if the timed runs need none */
} Side;

/* What any of `all` the variants needs inside its processes costs a little, so each side gets it.
 * With a `source`, this runs the program once, to see which interpreter it is to stand in for. */
Side *side_new(const Variant *variant, const Variants *all, char *const *command, Limits limits,
               GError **error);
void side_free(Side *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Side, side_free)

Trial *side_trial(Side *side, GError **error);
/* What its trial showed it to run on, for a row's `setup`. */
json_t *side_describe(const Side *side);
/* Whether they differ in an executable that cannot be linked again in other layouts. */
bool sides_are_separate_builds(const Variants *variants);

/* A run to be timed. Only a rebuilt interpreter has layouts. */
Launch *side_launch(Side *side, int layout, Conditions conditions, GError **error);
