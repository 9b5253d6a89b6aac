/* The search behind `tune`: one key at a time, each value raced against the best so far. */
#pragma once

#include "run/session.h"

typedef struct {
    Session *session;
    const Variant *start;
    const Workloads *workloads;
    const Sweeps *space;
    double max_memory; /* a ratio to the start's peak, on every workload */
    double deadline;   /* by seconds_now */
} SearchRequest;

/* The best that was found, which may be the start, and then up to `others` different ones that no
 * other beat on both time and memory. */
Variants *search_settings(const SearchRequest *request, guint others, GError **error);

/* Builds `variants` and compares them on every workload; with no goal, untimed. */
Comparisons *search_measure(const SearchRequest *request, const Variants *variants,
                            const Goal *goal);
