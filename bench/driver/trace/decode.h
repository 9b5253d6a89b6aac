/* From a trace to the steps that workers replay: see workloads/replay_steps.h. */
#pragma once

#include "common/error.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    FILE *steps; /* in the cache's file system, but nameless, so it cannot be left behind */
    char *path;  /* by which workers open it */
    json_t *profile;
} DecodedTrace;

DecodedTrace *trace_decode(const char *path, GError **error);
void decoded_trace_free(DecodedTrace *decoded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DecodedTrace, decoded_trace_free)
