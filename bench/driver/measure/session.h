/* What the comparisons of one command share: its settings, and each trace decoded once. */
#ifndef SESSION_H
#define SESSION_H

#include "measure/comparison.h"

#define DEFAULT_SECONDS 0.2

typedef struct {
    double seconds;
    uint64_t seed;
    Limits limits;
    GHashTable *traces; /* path -> DecodedTrace */
} Session;

Session session_new(double seconds);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* Decodes the task's trace, if it has one. Every task must be admitted before it is measured. */
bool session_admit(Session *session, const Task *task, GError **error);

/* The line-up of `variants` for this task, found in `lineups` or added there, unprepared. Our
 * workloads share one; a user's workload is linked in, and so needs its own. */
GPtrArray *lineup_for(GPtrArray *lineups, GPtrArray *variants, const Task *task);

Comparison *session_measure(const Session *session, GPtrArray *lineup, const Task *task,
                            double seconds, Passes passes);

#endif
