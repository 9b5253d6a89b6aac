/* A workload as the driver knows it: one of ours, a user's file, or a whole program. */
#pragma once

#include "plan/spec.h"

typedef struct {
    const char *name;
    const char *about;
    const char *parameters; /* see workloads/parameters.h */
} WorkloadKind;

/* Ends with a row whose name is NULL. */
extern const WorkloadKind workload_kinds[];

typedef struct {
    char *text;
    Spec *spec;         /* NULL for a program */
    const char *source; /* a user's file, or NULL */
    const char *trace;  /* or NULL */
    GStrv command;      /* a program's words, or NULL */
    int threads;
} Workload;

Workload *workload_new(const Spec *spec, GError **error);
Workload *workload_of_program(char **command);
void workload_free(Workload *workload);
DEFINE_LIST(Workloads, workloads, Workload, workload_free)

/* Whether the workload with this name or path has such a parameter. */
bool workload_takes(const char *head, const char *key);
/* "len=3,live=5000" */
char *parameters_text(const char *declared);
