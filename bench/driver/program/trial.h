/* A first run of a program, alone and watched. It fills the file cache, proves that the driver's
 * orders took effect, and shows how the program may be timed. It is never timed itself. */
#pragma once

#include "program/launch.h"

typedef struct {
    int wait_status;
    char *last_words;
    double seconds, cpu_seconds;
    double collections; /* NAN if they could not be counted */
    double tree_bytes;  /* the most that several processes held at once; 0 if there was but one */
    double peak_bytes;  /* that, or the most of any one */
    bool waits;         /* for a part of its time, none of it is ready to run */
    bool uses_cores;    /* more than one at once */
    bool hides_time;    /* it has children whose processor time is never reported */
    bool takes_preload; /* in every process that matters */
    Words *footprint;
} Trial;

/* Fails if the orders did not take effect, but not because the program failed. */
Trial *trial_run(Program *program, GError **error);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)
DEFINE_LIST(Trials, trials, Trial, trial_free)

/* What two runs at once could spoil, such as "writes /home/me/out.csv"; or NULL. `other` is another
 * trial of the same command, and tells which of its temporary files have new names each time. */
char *trial_conflict(const Trial *trial, const Trial *other);
