/* Turns the recorder's sightings, which name addresses, into a trace's events. */
#pragma once

#include "python/channel.h"
#include "trace/profile.h"

typedef struct Transcriber Transcriber;

/* Every event goes to both `writer` and `profile`, which stay the caller's. */
Transcriber *transcriber_new(TraceWriter *writer, Profile *profile, int python_minor);
void transcriber_free(Transcriber *transcriber);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcriber, transcriber_free)

/* Takes all that is in the channel's ring. */
void transcribe_waiting(Transcriber *transcriber, Channel *channel);
void transcribe_end(Transcriber *transcriber, bool cut_short, double cpu_seconds);
