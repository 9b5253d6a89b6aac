/* A task: a workload with its keys, as the driver knows it. */
#ifndef TASK_H
#define TASK_H

#include "plan/phrase.h"
#include "workloads/settings.h"

typedef struct {
    const char *name;
    const char *about;
    WorkloadSettings defaults;
} WorkloadKind;

/* Ends with a row whose name is NULL. */
extern const WorkloadKind workload_kinds[];

typedef struct {
    Phrase *phrase;
    char *text;
    const char *source; /* a user's workload, or NULL */
    WorkloadSettings settings;
} Task;

Task *task_new(const Phrase *phrase, GError **error);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

bool is_workload_key(const char *key);
bool workload_takes(const char *name, const char *key);
/* "len=3,live=5000" */
char *workload_defaults_text(const WorkloadKind *kind);

#endif
