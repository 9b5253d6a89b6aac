/* What the comparisons of one command share: its limits, each variant built once, and each trace
 * decoded once. */
#pragma once

#include "measure/worker.h"
#include "plan/workload.h"
#include "run/timing.h"

#define DEFAULT_SECONDS 0.2

typedef struct {
    Goal goal;
    Limits limits;
    Workers *workers;
    GHashTable *traces;   /* path -> DecodedTrace */
    json_t *fingerprints; /* of all that has been built or decoded, by its text */
} Session;

Session session_new(double seconds);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* Refuses what could not be measured, and decodes the workload's trace if it has one. */
bool session_admit(Session *session, const Variants *variants, const Workload *workload,
                   GError **error);
/* Builds all that has been admitted. */
void session_build(Session *session, bool show_progress);

/* A row for each variant, once they are built. One that fails gets its reason, and the others go
 * on. With no goal nothing is timed, and the rows have only their memory and counts. The caller
 * fills in where the comparison belongs. */
Comparison *session_compare(const Session *session, const Variants *variants,
                            const Workload *workload, const Goal *goal);
