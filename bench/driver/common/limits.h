/* What a worker or a user's program may take before it is ended. */
#pragma once

typedef struct {
    double timeout_seconds; /* for any one request, or one run of a program */
    double memory_bytes;    /* resident */
} Limits;
