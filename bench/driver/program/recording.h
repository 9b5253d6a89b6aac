/* One run of a user's program, with the recorder in each of its Python processes. The program has
 * the user's own streams, terminal and signals. */
#pragma once

#include "trace/format.h"

/* How `record` opens its complaint when this fails. */
#define NO_TRACE "there is no trace: "

/* Gives `writer` a part for each process, and waits until the last has ended. Fails if the trace
 * would not be the whole program's. */
bool record_program(char *const *command, TraceWriter *writer, int *wait_status, GError **error);
