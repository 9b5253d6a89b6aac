/* Progress and notes, on stderr: one line that updates on a terminal, plain lines elsewhere. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Seconds on a clock that only goes forward. */
double seconds_now(void);

/* Starts a phase of `total` units of work. Nothing is shown for a NULL phase. */
void progress_begin(const char *phase, double total);
/* Says what is being worked on now that `done` more units are finished. Thread-safe. */
void progress_step(double done, const char *what);
void progress_end(void);

/* A line of its own, which stays. */
G_GNUC_PRINTF(1, 2) void note(const char *format, ...);
