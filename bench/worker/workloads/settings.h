/* A workload's keys. One that it does not take, or that was not given, is 0 or NULL. */
#ifndef WORKLOAD_SETTINGS_H
#define WORKLOAD_SETTINGS_H

#include <stdint.h>

typedef struct {
    int64_t len;
    int64_t live;
    int64_t lists;
    const char *trace; /* for the worker, the decoded form: see replay_steps.h */
} WorkloadSettings;

enum { DEFAULT_SEED = 1 };

#endif
