/* A worker on one workload, as a subject. */
#pragma once

#include "measure/worker.h"
#include "plan/workload.h"

/* A turn that had a long pause in it, and how to come back to it. */
typedef struct {
    double ns;
    uint64_t seed;
    Request turn; /* with all the ops before it off the clock */
} Pause;

enum { PAUSES_KEPT = 3 };

typedef struct {
    Subject subject;
    const Worker *worker;
    const Workload *workload;
    const char *decoded_trace; /* for `replay`: the file that workers map */
    Limits limits;
    /* While it runs. */
    Process *process;
    uint64_t seed;
    int64_t age_ops;
    Pause pauses[PAUSES_KEPT]; /* the longest first */
} WorkerSubject;

Subject *worker_subject_new(Row *row, const Worker *worker, const Workload *workload,
                            const char *decoded_trace, Limits limits);

/* A fresh process, with the workload set up but not populated. `setting`, which may be NULL, goes
 * after the workload's own. */
Process *worker_subject_spawn(const WorkerSubject *self, const char *executable, uint64_t seed,
                              const char *setting);
/* Passes on the process's failure, if any, to the row. Returns whether the row still stands. */
bool worker_subject_stands(const WorkerSubject *self, const Process *process);
