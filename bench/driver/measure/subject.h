/* A subject: something that can be started on a layout, given turns, and stopped. The engine
 * knows no more of workers and programs than this. */
#pragma once

#include "common/limits.h"
#include "store/results.h"

/* What each subject does in one stretch of a round. */
typedef struct {
    int64_t ops; /* on the clock, over all the turns */
    int64_t turns;
    double turn_ns;      /* about what one takes */
    int64_t age_ops;     /* off the clock, before the first turn */
    int64_t lead_in_ops; /* off the clock, before every turn */
    bool is_alone;       /* no other subject runs between its turns */
    bool is_trial;       /* it only sets the pace, and counts towards no metric */
} Work;

/* The times of one stretch, as they were seen. */
typedef struct {
    double ns; /* what it is charged */
    double cpu_ns;
    double steady_ns;             /* less the spikes in it; `ns` if those cannot be told */
    double peak_bytes;            /* of a program; 0 for a worker */
    double parts_ns[ROUND_PARTS]; /* `steady_ns` again, by part; all 0 for a program */
} Sample;

/* Where the time of turn `number` goes. */
static inline double *sample_part(Sample *sample, const Work *work, int64_t number)
{
    return &sample->parts_ns[number * ROUND_PARTS / MAX(work->turns, ROUND_PARTS)];
}

/* What a round is run for. The seeds of one round's attempts differ only modulo ATTEMPTS. */
typedef enum { ATTEMPT_FIRST, ATTEMPT_OLD, ATTEMPT_RETRY, ATTEMPT_PILOT, ATTEMPTS } Attempt;

typedef struct Subject Subject;

/* A subject that cannot go on fails its row, and is then only stopped. */
struct Subject {
    Row *row;
    const char *code; /* the same for subjects whose layouts of one number would be the same file */
    /* Makes a layout ready. Called on several threads at once; may be NULL. */
    void (*prepare)(Subject *subject, int layout);
    void (*start)(Subject *subject, int layout, uint64_t seed);
    /* Takes turn `number`, from 0. Returns true if it needs another; if not, fills in `sample`. */
    bool (*turn)(Subject *subject, const Work *work, int64_t number, Sample *sample);
    void (*stop)(Subject *subject);
    void (*free)(Subject *subject);
    bool sits_out;                 /* of the rounds to come */
    bool is_retired[MOST_LAYOUTS]; /* the layout of that round, for which a spare now stands in */
    double longest_pause_ns;       /* in any turn so far */
};

static inline void subject_free(Subject *subject)
{
    subject->free(subject);
}

DEFINE_LIST(Subjects, subjects, Subject, subject_free)

/* What the passes before the timing learnt of a workload. */
typedef struct {
    int64_t cycle_ops;
    double working_set_bytes; /* the largest of any subject */
    /* For a whole program, which has one op a round and no age: how long that takes. Otherwise 0.
     */
    double run_ns;
    bool takes_turns; /* false if each turn is a whole run, so that there is no more to see alone */
    int fewest_rounds;
} Shape;
