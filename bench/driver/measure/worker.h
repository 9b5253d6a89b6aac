/* A variant's workers: built, quickly checked, and ready to be measured. */
#pragma once

#include "build/recipe.h"
#include "measure/process.h"

typedef struct {
    Variant *variant;
    char *workload_source; /* a user's workload linked into it, or NULL */
    Recipe *recipe;        /* of the timed worker */
    char *first_layout;    /* for the passes that are not timed */
    char *inspector;
    char *allocator;   /* as proven by the worker */
    char *fingerprint; /* of its code, flags, libraries and environment */
    char *failure;
} Worker;

/* Takes `variant` over. */
Worker *worker_new(Variant *variant, const char *workload_source);
void worker_free(Worker *worker);
DEFINE_LIST(Workers, workers, Worker, worker_free)

/* Builds and checks those that are new, in parallel. One that fails gets its reason, and compiler
 * errors go to stderr. */
void workers_build(const Workers *workers, Limits limits, bool show_progress);

/* How it was built, for a row's `setup`. */
json_t *worker_describe(const Worker *worker);

/* Starts one of a variant's executables in a mode of protocol.h; `arguments` follow the library. */
Process *worker_start(const Variant *variant, const char *executable, const char *mode,
                      const char *const *arguments, Limits limits);
/* Starts the conformance suite, which REQUEST_CHECK then runs. */
Process *worker_start_check(const Variant *variant, const char *inspector, WorkerKind kind,
                            bool full, Limits limits);
