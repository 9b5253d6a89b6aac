/* Did the driver's orders reach every process that did real work? A program can drop its
 * environment, or start Python with -I, so this is judged from outside, by what each has loaded. */
#pragma once

#include "program/program.h"

typedef struct Reach Reach;

Reach *reach_new(const Program *program);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

/* To be called every few milliseconds of a run, with tree.h's array. */
void reach_look(Reach *reach, const GArray *tree);

/* Once the run has ended. Fails, and says why, unless all that the program needs was in place. */
bool reach_check(Reach *reach, GError **error);
/* Whether even the preloaded library, which nothing may need, was everywhere. */
bool reach_was_total(const Reach *reach);
/* All the processor time that was seen, which is a little less than there was. */
double reach_cpu_seconds(const Reach *reach);
