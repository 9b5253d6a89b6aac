#include "run/run.h"

#include "build/core_build.h"
#include "build/fingerprint.h"
#include "build/python.h"
#include "common/parallel.h"
#include "common/progress.h"
#include "measure/core_claim.h"
#include "measure/machine.h"
#include "report/report.h"
#include "store/folder.h"
#include "store/merge.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

/* The shipped studies are known to be small, and to bear a neighbour. A user's are not. */
enum { SHIPPED_AT_ONCE = 2 };

/* A comparison that is yet to be measured. */
typedef struct {
    const Study *study;
    const Workload *workload;
    int index;
} Planned;
DEFINE_LIST(Agenda, agenda, Planned, g_free)

/* The shipped studies go on without what is missing. */
static void skip_what_is_missing(Studies *studies)
{
    for (guint i = 0; i < studies->len; i++) {
        Variants *variants = studies->at[i]->variants;
        for (guint j = 0; j < variants->len; j++) {
            g_autoptr(GError) missing = NULL;
            if (!variant_check_installed(variants->at[j], &missing)) {
                note("Skipping %s in %s: %s", variants->at[j]->text, studies->at[i]->name,
                     missing->message);
                g_ptr_array_remove_index(&variants->array, j--);
            }
        }
        if (variants->len < 2 || (studies->at[i]->programs->len && !toolchain_python(NULL, NULL)))
            g_ptr_array_remove_index(&studies->array, i--);
    }
}

/* One value of a sweep may well be what the build has anyway, but not all. */
static bool check_flags_matter(const Study *study, const char *key, GError **error)
{
    const Variant *idle = NULL;
    FOR_EACH (variant, study->variants) {
        if (variant_setting(variant, key) && !variant_has(variant, IS_PROGRAM)) {
            if (key_changes_worker(variant, key))
                return true;
            idle = variant;
        }
    }
    return !idle || BAD_INPUT(error, "%s: %s changes nothing in the build", idle->text, key);
}

static Agenda *share_of(const Studies *studies, const RunRequest *request)
{
    Agenda *agenda = agenda_new();
    int index = 0;
    FOR_EACH (study, studies)
        for (guint i = 0; i < study->workloads->len; i++, index++)
            if (index % request->shards == request->shard - 1)
                agenda_add(agenda, BOXED((Planned){study, study->workloads->at[i], index}));
    return agenda;
}

/* What was asked for. What that turned out to be is in the fingerprints. */
static char *plan_identity(const Studies *studies, const Goal *goal)
{
    g_autoptr(GString) all = g_string_new(NULL);
    g_string_printf(all, "%g %g %g %" PRIu64, goal->seconds, goal->precision, goal->gate.percent,
                    goal->seed);
    FOR_EACH (study, studies) {
        g_string_append_printf(all, "\n%s", study->name);
        FOR_EACH (variant, study->variants)
            g_string_append_printf(all, "\n%s", variant->text);
        FOR_EACH (workload, study->workloads)
            g_string_append_printf(all, "\n%s", workload->text);
    }
    return fingerprint_text(all->str);
}

json_t *run_header(const Session *session, const char *command, const char *plan, guint planned)
{
    const Goal *goal = &session->goal;
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%FT%T%:z");
    return json_pack(
        "{s:s, s:s, s:s, s:s, s:s, s:f, s:I, s:i, s:i, s:i, s:o*, s:o, s:O}", "id", id, "version",
        CHURNBENCH_VERSION, "date", date, "command", command, "plan", plan ? plan : id, "time",
        goal->seconds, "seed", (json_int_t)goal->seed, "shard", 1, "shards", 1, "planned", planned,
        "gate", /* NULL, if the percent is NAN */
        json_pack("{s:f, s:I}", "percent", goal->gate.percent, "rows", (json_int_t)goal->gate.rows),
        "machine", machine_describe(), "fingerprints", session->fingerprints);
}

void comparison_place(Comparison *comparison, const json_t *run, int index, const Study *study)
{
    comparison->run = g_strdup(run_text(run, "id"));
    comparison->index = index;
    comparison->study = g_strdup(study->name);
    comparison->title = g_strdup(study->title);
    comparison->chart = g_strdup(study->chart);
}

static const Row *first_failed_row(const Comparison *comparison)
{
    FOR_EACH (row, comparison->rows)
        if (row->failure)
            return row;
    return NULL;
}

/* Makes `run` the one that is saved in `folder`, and drops what that has done from the agenda. A
 * comparison with a failed row is measured again, as the cause may have passed. */
static bool resume(const char *folder, json_t *run, Agenda *agenda, GError **error)
{
    g_autoptr(Results) saved = results_new();
    if (!folder_load(saved, folder, error))
        return false;
    json_t *earlier = json_array_size(saved->runs) ? json_array_get(saved->runs, 0) : run;
    if (json_array_size(saved->runs) > 1 || !runs_do_the_same(earlier, run))
        return BAD_INPUT(error, "'%s' holds another run: it was `%s`", folder,
                         run_text(earlier, "command"));
    if (runs_differ_in(earlier, run))
        return BAD_INPUT(error,
                         "%s has changed since '%s' was measured, in its files, flags or "
                         "libraries; name a new folder",
                         runs_differ_in(earlier, run), folder);
    if (!json_equal(json_object_get(earlier, "machine"), json_object_get(run, "machine")))
        return BAD_INPUT(error, "'%s' was measured on another machine, or with another compiler",
                         folder);
    json_object_update_missing(json_object_get(run, "fingerprints"),
                               json_object_get(earlier, "fingerprints"));
    json_object_set(run, "id", json_object_get(earlier, "id"));
    json_object_set(run, "date", json_object_get(earlier, "date"));
    guint planned = agenda->len;
    FOR_EACH (comparison, saved->comparisons)
        for (guint i = agenda->len; i-- > 0;)
            if (agenda->at[i]->index == comparison->index && !first_failed_row(comparison))
                g_ptr_array_remove_index(&agenda->array, i);
    note("Resuming in %s: %u comparisons are done, %u to go.", folder, planned - agenda->len,
         agenda->len);
    return true;
}

/* Workers die with the driver, and finished comparisons are already on disk. */
static void interrupted(int signal_number)
{
    static const char message[] =
        "\nInterrupted. The same command with --resume goes on from here.\n";
    signal(signal_number, SIG_DFL);
    if (write(STDERR_FILENO, message, sizeof message - 1) != 0)
        raise(signal_number);
}

typedef struct {
    const Session *session;
    json_t *run;
    const char *folder;
    GMutex lock;
    GError *error; /* once there is one, nothing more is measured */
} Measuring;

static void measure_planned(void *item, void *context)
{
    const Planned *planned = item;
    Measuring *measuring = context;
    const Session *session = measuring->session;
    if (g_atomic_pointer_get(&measuring->error))
        return;
    progress_step(0, planned->workload->text);
    g_autoptr(Comparison) comparison =
        session_compare(session, planned->study->variants, planned->workload, &session->goal);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&measuring->lock);
    comparison_place(comparison, measuring->run, planned->index, planned->study);
    if (!measuring->error)
        folder_save(measuring->folder, measuring->run, comparison, &measuring->error);
    progress_step(comparison->rows->len, planned->workload->text);
}

/* Comparisons that need one core go `at_once`, each on its own. The others follow, one by one. */
static bool measure_agenda(Measuring *measuring, const Agenda *agenda, int at_once, GError **error)
{
    g_autoptr(GPtrArray) together = g_ptr_array_new();
    g_autoptr(GPtrArray) apart = g_ptr_array_new();
    guint rows = 0;
    FOR_EACH (planned, agenda) {
        bool needs_one_core = !planned->workload->command && planned->workload->threads < 2;
        g_ptr_array_add(at_once > 1 && needs_one_core ? together : apart, planned);
        rows += planned->study->variants->len;
    }
    signal(SIGINT, interrupted);
    progress_begin("Measuring", rows);
    run_on_threads(at_once, together, measure_planned, measuring);
    g_ptr_array_foreach(apart, measure_planned, measuring);
    progress_end();
    if (measuring->error)
        g_propagate_error(error, measuring->error);
    return !measuring->error;
}

/* All is drawn from the file as it was written, so `report` gives the very same. */
bool run_conclude(const Results *results, const char *folder, bool all_tables, GError **error)
{
    g_autoptr(Results) stored = results_new();
    if (!folder_finish(results, folder, error) || !folder_load(stored, folder, error))
        return false;
    results_merge(stored);
    report_print(stored, all_tables);
    if (!report_publish(stored, folder, false, error))
        return false;
    printf("Results are in %s: open report.html.\n", folder);
    FOR_EACH (comparison, stored->comparisons) {
        const Row *row = first_failed_row(comparison);
        if (row)
            return BROKEN(error, "%s failed on %s: %s", row->variant, comparison->workload,
                          row->failure);
    }
    bool passes = true;
    g_free(gate_conclusion(stored, &passes));
    return passes || FAIL(error, EXIT_CHECK_FAILED, "the gate failed");
}

bool run_plan(Session *session, const PlanRequest *plan, const RunRequest *request, GError **error)
{
    g_autoptr(Studies) studies = plan_studies(plan, error);
    if (!studies)
        return false;
    if (plan_is_default(plan))
        skip_what_is_missing(studies);
    Gate *gate = &session->goal.gate;
    gate->rows = 0;
    FOR_EACH (study, studies)
        gate->rows += (size_t)(study->variants->len - 1) * study->workloads->len;
    if (!isnan(gate->percent) && !gate->rows)
        return BAD_INPUT(error, "--fail-above needs a baseline and a variant to compare with it");
    g_autoptr(Agenda) agenda = share_of(studies, request);
    FOR_EACH (planned, agenda)
        if (!session_admit(session, planned->study->variants, planned->workload, error))
            return false;

    FOR_EACH (study, studies)
        if (!check_flags_matter(study, "cflags", error) ||
            !check_flags_matter(study, "libs", error))
            return false;

    g_autofree char *identity = plan_identity(studies, &session->goal);
    g_autoptr(json_t) run = run_header(session, request->command, identity, agenda->len);
    json_object_update_new(
        run, json_pack("{s:I, s:I}", "shard", request->shard, "shards", request->shards));
    g_autofree char *earlier = request->resumes ? folder_to_resume(request->out, run) : NULL;
    if (request->resumes && !earlier)
        note("There is nothing to resume, so this is a new run.");
    g_autofree char *folder = earlier ? g_strdup(earlier) : folder_create(request->out, error);
    if (!folder || (earlier ? !folder_lock(folder, error) : !folder_save(folder, run, NULL, error)))
        return false;
    session_build(session, true);
    int at_once = plan_is_default(plan) ? MIN(SHIPPED_AT_ONCE, physical_core_count()) : 1;
    g_autoptr(Results) results = results_new();
    if ((earlier && !resume(folder, run, agenda, error)) ||
        !measure_agenda(&(Measuring){session, run, folder}, agenda, at_once, error) ||
        !folder_load(results, folder, error))
        return false;
    results_merge(results);
    return run_conclude(results, folder, request->all_tables, error);
}
