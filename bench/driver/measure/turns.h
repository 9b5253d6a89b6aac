/* All the sides of a match running at once, and taking turns on the one core. */
#ifndef TURNS_H
#define TURNS_H

#include "measure/match.h"

/* The sides that have not failed. */
guint sides_standing(const Match *match);
bool side_is_running(const Side *side);

/* Starts a process for each, in its layout of this number. */
void turns_begin(Match *match, guint layout);
/* Each does `ops`, in slices. Its first comes straight after `warm_up_ops` untimed, while the
 * caches are still its own. `side_ns_per_op` is about what an op costs the average side. The
 * pieces' times are added to each side's `pieces_ns`; returns how many make a slice. */
int turns_take(Match *match, int64_t warm_up_ops, int64_t ops, double side_ns_per_op);
/* What a running side is charged for the last turns_take. */
double side_charged_ns(const Side *side);
void turns_end(Match *match);

typedef struct {
    double turn_ns_per_op; /* summed over the sides */
    int64_t settled_ops;   /* the age from which speeds no longer changed; whole cycles */
} Pace;

/* Learns how fast the sides are, and how old a process must be before that can be believed. */
Pace run_pilot(Match *match, double deadline);

#endif
