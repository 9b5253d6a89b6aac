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

/* Take the arguments that follow the mode: see protocol.h. */
_Noreturn void serve_workload(char **arguments);
_Noreturn void serve_explain(char **arguments);
_Noreturn void check_core(char **arguments);

#endif
