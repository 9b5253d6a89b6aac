#include "measure/session.h"

#include "trace/decode.h"

Session session_new(double seconds)
{
    return (Session){
        seconds, DEFAULT_SEED, default_limits(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)decoded_trace_free)};
}

void session_clear(Session *session)
{
    g_hash_table_unref(session->traces);
}

bool session_admit(Session *session, const Task *task, GError **error)
{
    const char *path = task->settings.trace;
    if (!path || g_hash_table_contains(session->traces, path))
        return true;
    DecodedTrace *decoded = trace_decode(path, error);
    if (decoded)
        g_hash_table_insert(session->traces, g_strdup(path), decoded);
    return decoded;
}

GPtrArray *lineup_for(GPtrArray *lineups, GPtrArray *variants, const Task *task)
{
    for (guint i = 0; i < lineups->len; i++) {
        GPtrArray *lineup = lineups->pdata[i];
        const Entrant *first = lineup->pdata[0];
        if (first->variant == variants->pdata[0] &&
            g_strcmp0(first->workload_source, task->source) == 0)
            return lineup;
    }
    GPtrArray *lineup = g_ptr_array_new_with_free_func((GDestroyNotify)entrant_free);
    for (guint i = 0; i < variants->len; i++)
        g_ptr_array_add(lineup, entrant_new(variants->pdata[i], task->source));
    g_ptr_array_add(lineups, lineup);
    return lineup;
}

Comparison *session_measure(const Session *session, GPtrArray *lineup, const Task *task,
                            double seconds, Passes passes)
{
    const DecodedTrace *trace =
        task->settings.trace ? g_hash_table_lookup(session->traces, task->settings.trace) : NULL;
    Trial trial = {task,  trace ? trace->path : NULL, seconds, session->seed, session->limits,
                   passes};
    Comparison *comparison = measure_comparison(lineup, &trial);
    comparison->profile = trace ? json_incref(trace->profile) : NULL;
    return comparison;
}
