/* The parts from which a worker's main is put together. Each exits if it cannot go on. */
#ifndef WORKER_H
#define WORKER_H

#include "worker/protocol.h"

#include <stddef.h>

/* Proves that `library`, a path or the start of a file name, serves malloc; then starts the
 * core. The reply names the allocator. */
Reply worker_start(const char *library);

/* Exits quietly when the driver has closed the pipe. */
Request worker_receive(void);
void worker_send(const void *message, size_t bytes);

/* Adds a line, `name=value`. */
__attribute__((format(printf, 2, 3))) void reply_add(Reply *reply, const char *format, ...);
void reply_add_metric(Reply *reply, const char *name, int64_t part, int64_t whole);

/* The staged workload's exact counts, as metrics. */
void count_cycle(Reply *reply, int64_t cycle_ops);

/* Take the arguments that follow the mode: see protocol.h. */
_Noreturn void serve_workload(char **arguments);
_Noreturn void serve_explain(char **arguments);
_Noreturn void check_core(char **arguments);

#endif
