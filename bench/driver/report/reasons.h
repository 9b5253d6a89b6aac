/* Why a core did what it did in one step of `explain`. */
#pragma once

#include "plan/variant.h"
#include "worker/protocol.h"

/* An operation, and what was seen of it. Figures that the core does not give are NAN. */
typedef struct {
    Request request;
    double old_size, old_capacity;
    double size, capacity;
    double hits, depth, depth_change; /* of a tuple's free list */
    double tuple_bytes, moved_bytes;
} Step;

/* A phrase, which is the caller's; "" if nothing is known. A rule is only quoted where the variant
 * is known to follow it, and where its arithmetic gives the capacity that was seen. */
char *step_reason(const Variant *variant, const Step *step);
