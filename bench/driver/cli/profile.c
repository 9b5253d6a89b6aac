#include "cli/cli.h"

#include "measure/core_claim.h"
#include "measure/perf.h"
#include "report/report.h"
#include "report/side_by_side.h"
#include "trace/decode.h"

#include <math.h>

/* Of --time, for each variant. Timing is paired, and needs less than sampling does. */
static const double TIMING_SHARE = 0.2;
static const double COUNTING_SHARE = 0.2;

static bool sample_row(const Session *session, const Comparison *comparison, guint index,
                       const Workload *workload, Sampled *sampled, GError **error)
{
    Row *row = row_at(comparison, index);
    const DecodedTrace *trace =
        workload->trace ? g_hash_table_lookup(session->traces, workload->trace) : NULL;
    /* Two variants that are the same share one worker. */
    const Worker *worker = session->workers->at[MIN(index, session->workers->len - 1)];
    g_autoptr(Subjects) subjects = subjects_new();
    const WorkerSubject *subject = (WorkerSubject *)subjects_add(
        subjects,
        worker_subject_new(row, worker, workload, trace ? trace->path : NULL, session->limits));
    double ns = row_ns_per_op(comparison, index);
    Goal goal = session->goal;
    G_GNUC_UNUSED g_auto(CoreClaim) claim = core_claim(workload->threads);
    return (sampled->shares = perf_sample(subject, goal.seed, ns, goal.seconds, error)) &&
           (sampled->counts =
                perf_count(subject, goal.seed, ns, COUNTING_SHARE * goal.seconds, error));
}

static bool profile(const Command *command, char **words, GError **error)
{
    g_auto(PlanRequest) plan = {0};
    g_auto(MeasureOptions) options = {0};
    const GOptionEntry entries[] = {
        LIST_OPTION("workload", &plan.workloads, "WORKLOAD", "The workload to run"),
        TEXT_OPTION("time", &options.time, "SECONDS", "Sampling time for each variant (1)"),
        TEXT_OPTION("seed", &options.seed, "N", "Fixes the workload's random choices (1)"),
        {0}};
    g_auto(Session) session = session_new(1);
    if (!parse_options(command, words, entries, 2, 2, &plan.variants, error) ||
        !measure_options_apply(&options, &session, error))
        return false;
    if (!plan.workloads || plan.workloads[1])
        return BAD_INPUT(error, "name one workload, as in `--workload list-many`");
    g_autoptr(Studies) studies = plan_studies(&plan, error);
    if (!studies)
        return false;
    const Variants *variants = studies->at[0]->variants;
    const Workload *workload = studies->at[0]->workloads->at[0];
    if (!perf_check(error) || !session_admit(&session, variants, workload, error))
        return false;
    session_build(&session, true);

    Goal goal = goal_new(TIMING_SHARE * session.goal.seconds, NAN, NAN, session.goal.seed);
    goal.skips_pauses = true;
    g_autoptr(Comparison) comparison = session_compare(&session, variants, workload, &goal);
    FOR_EACH (row, comparison->rows)
        if (row->failure)
            return BROKEN(error, "%s failed on %s: %s", row->variant, workload->text, row->failure);
    g_auto(Sampled) first = {0};
    g_auto(Sampled) second = {0};
    if (!sample_row(&session, comparison, 0, workload, &first, error) ||
        !sample_row(&session, comparison, 1, workload, &second, error))
        return false;
    print_side_by_side(comparison, first, second);
    report_print_answer((StudyView){&comparison, 1, 2});
    return true;
}

const Command profile_command = {
    "profile", "VARIANT VARIANT --workload WORKLOAD",
    "Show where two variants spend their time, function by function.",
    "  churnbench profile py3.11 py3.11,freelist=off --workload tuple-churn\n"
    "  churnbench profile old.c new.c --workload list-many --time 5\n",
    profile};
