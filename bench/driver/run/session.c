#include "run/session.h"

#include "build/core_build.h"
#include "build/fingerprint.h"
#include "common/secrets.h"
#include "measure/core_claim.h"
#include "measure/passes.h"
#include "measure/program_subject.h"
#include "trace/decode.h"
#include "workloads/parameters.h"

#include <math.h>

Session session_new(double seconds)
{
    return (Session){
        goal_new(seconds, NAN, NAN, DEFAULT_SEED), default_limits(), workers_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)decoded_trace_free),
        json_object()};
}

void session_clear(Session *session)
{
    workers_free(session->workers);
    g_hash_table_unref(session->traces);
    json_decref(session->fingerprints);
}

/* Our workloads share a worker; a user's workload is linked in, and so needs its own. */
static Worker *worker_for(const Session *session, const Variant *variant, const Workload *workload)
{
    FOR_EACH (worker, session->workers)
        if (g_str_equal(worker->variant->text, variant->text) &&
            g_strcmp0(worker->workload_source, workload->source) == 0 &&
            worker->variant->has_threads == (workload->threads > 1))
            return worker;
    return NULL;
}

/* Names are stored, so two that differ only in a secret become one, whose fingerprint covers both.
 */
static void note_fingerprint(Session *session, const char *name, const char *fingerprint)
{
    g_autofree char *masked = secrets_masked(name);
    g_autofree char *both = g_strconcat(fingerprint, text_at(session->fingerprints, masked), NULL);
    g_autofree char *joint = fingerprint ? fingerprint_text(both) : NULL;
    set_text(session->fingerprints, masked, g_str_equal(masked, name) ? fingerprint : joint);
}

bool session_admit(Session *session, const Variants *variants, const Workload *workload,
                   GError **error)
{
    FOR_EACH (variant, variants) {
        if (workload->command) {
            g_autofree char *fingerprint = program_admit(variant, workload, error);
            g_autofree char *name = g_strconcat(variant->text, " on ", workload->text, NULL);
            if (!fingerprint)
                return false;
            note_fingerprint(session, name, fingerprint);
        } else if (!worker_for(session, variant, workload)) {
            Variant *built = variant_admitted(variant, workload->threads > 1, error);
            if (!built)
                return false;
            workers_add(session->workers, worker_new(built, workload->source));
        }
    }
    if (!workload->trace || g_hash_table_contains(session->traces, workload->trace))
        return true;
    DecodedTrace *decoded = trace_decode(workload->trace, error);
    if (decoded)
        g_hash_table_insert(session->traces, g_strdup(workload->trace), decoded);
    note_fingerprint(session, workload->trace, fingerprint_file(workload->trace));
    return decoded;
}

void session_build(Session *session, bool show_progress)
{
    workers_build(session->workers, session->limits, show_progress);
    FOR_EACH (worker, session->workers) {
        const Variant *variant = worker->variant;
        g_autofree char *what =
            g_strconcat(variant->text, variant->has_threads ? " with threads" : "", NULL);
        g_autofree char *name = g_strjoin(" on ", what, worker->workload_source, NULL);
        note_fingerprint(session, name, worker->fingerprint);
    }
}

static void compare_workers(const Session *session, Comparison *comparison,
                            const Variants *variants, const Workload *workload, const Goal *goal)
{
    const DecodedTrace *trace =
        workload->trace ? g_hash_table_lookup(session->traces, workload->trace) : NULL;
    comparison->profile = trace ? json_incref(trace->profile) : NULL;
    g_autoptr(Subjects) subjects = subjects_new();
    for (guint i = 0; i < variants->len; i++) {
        const Worker *worker = worker_for(session, variants->at[i], workload);
        json_object_update_new(row_at(comparison, i)->setup, worker_describe(worker));
        subjects_add(subjects, worker_subject_new(row_at(comparison, i), worker, workload,
                                                  trace ? trace->path : NULL, session->limits));
    }
    g_auto(CoreClaim) claim = core_claim(workload->threads);
    comparison->core = claim.core;
    comparison->threads = workload->threads;
    comparison->cores = claim.count;
    if (claim.count < workload->threads)
        comparison->remark =
            g_strdup_printf("%d threads had to share %d %s, so this does not show how they scale.",
                            workload->threads, claim.count, claim.count == 1 ? "core" : "cores");
    uint64_t seed = session->goal.seed;
    Shape shape = measure_memory(subjects, seed, &comparison->rss_cycles);
    FOR_EACH (subject, subjects)
        if (!subject->row->failure)
            measure_counts((WorkerSubject *)subject, seed);
    if (goal)
        measure_time(comparison, subjects, shape, goal);
    for (guint i = 0; goal && !goal->skips_pauses && i < subjects->len; i++)
        if (!row_at(comparison, i)->failure)
            measure_pauses((WorkerSubject *)subjects->at[i], seed, shape,
                           row_ns_per_op(comparison, i));
}

static void compare_programs(const Session *session, Comparison *comparison,
                             const Variants *variants, const Workload *workload, const Goal *goal)
{
    Shape shape = {0};
    g_autoptr(Subjects) subjects =
        program_subjects(comparison, variants, workload, session->limits, &shape);
    g_auto(CoreClaim) claim = core_claim(1);
    comparison->core = claim.core;
    comparison->is_program = true;
    if (goal)
        measure_time(comparison, subjects, shape, goal);
    program_remark_on_times(comparison, subjects);
}

Comparison *session_compare(const Session *session, const Variants *variants,
                            const Workload *workload, const Goal *goal)
{
    Comparison *comparison = comparison_new(workload->text);
    g_autoptr(Words) labels = variant_labels(variants);
    for (guint i = 0; i < variants->len; i++)
        rows_add(comparison->rows, row_new(variants->at[i]->text, word_at(labels, i)));
    (workload->command ? compare_programs : compare_workers)(session, comparison, variants,
                                                             workload, goal);
    return comparison;
}
