/* Turns one process's sightings, which name addresses, into a trace's events. */
#pragma once

#include "launch/channel.h"
#include "trace/format.h"

typedef struct Transcriber Transcriber;

/* `writer` stays the caller's. */
Transcriber *transcriber_open(TraceWriter *writer, int python_minor);
/* Takes all that is in the ring. */
void transcribe_waiting(Transcriber *transcriber, Ring *ring);
/* Adds the process to the trace, and frees the transcriber. */
void transcriber_close(Transcriber *transcriber, bool cut_short, double cpu_seconds);
