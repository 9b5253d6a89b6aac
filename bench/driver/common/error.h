/* The driver's errors. An error's code is the exit status that it leads to. */
#pragma once

#include "common/lists.h"

typedef enum {
    EXIT_DONE,
    EXIT_CHECK_FAILED,
    EXIT_BAD_INPUT,
    EXIT_BROKEN, /* a build, a worker or the machine */
} ExitStatus;

#define CHURNBENCH_ERROR g_quark_from_static_string("churnbench")

/* Sets `error` and is false, so that `return FAIL(...)` does both. */
#define FAIL(error, status, ...) (g_set_error(error, CHURNBENCH_ERROR, status, __VA_ARGS__), false)
#define BAD_INPUT(error, ...) FAIL(error, EXIT_BAD_INPUT, __VA_ARGS__)
#define BROKEN(error, ...) FAIL(error, EXIT_BROKEN, __VA_ARGS__)

/* The same for a function that returns a pointer. */
#define REFUSED(error, ...) ((void)BAD_INPUT(error, __VA_ARGS__), NULL)

/* Errors from libraries count as the machine's. */
static inline ExitStatus error_status(const GError *error)
{
    return error->domain == CHURNBENCH_ERROR ? (ExitStatus)error->code : EXIT_BROKEN;
}
