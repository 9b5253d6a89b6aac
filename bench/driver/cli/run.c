#include "cli/cli.h"

#include "common/progress.h"
#include "common/text.h"
#include "plan/plan.h"
#include "store/folder.h"
#include "store/store.h"

#include <math.h>
#include <signal.h>

typedef struct {
    const Study *study;
    const Task *task;
    int index;
} Job;

typedef struct {
    int64_t number, count;
} Shard;

static bool parse_shard(const char *text, Shard *shard, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text ? text : "1/1", "/", 2);
    return (g_strv_length(halves) == 2 &&
            text_to_integer("N", halves[1], 1, MOST_SHARDS, &shard->count, NULL) &&
            text_to_integer("I", halves[0], 1, shard->count, &shard->number, NULL)) ||
           BAD_INPUT(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                     MOST_SHARDS, text);
}

/* The shipped studies go on without what is missing. What a user names must be there. */
static bool check_installed(GPtrArray *studies, bool may_skip, GError **error)
{
    for (guint i = 0; i < studies->len; i++) {
        Study *study = studies->pdata[i];
        for (guint j = 0; j < study->variants->len; j++) {
            const Variant *variant = study->variants->pdata[j];
            g_autoptr(GError) missing = NULL;
            if (variant_check_installed(variant, may_skip ? &missing : error))
                continue;
            if (!may_skip)
                return false;
            note("Skipping %s in %s: %s", variant->text, study->name, missing->message);
            g_ptr_array_remove_index(study->variants, j--);
        }
        if (may_skip && study->variants->len < 2)
            g_ptr_array_remove_index(studies, i--);
    }
    return true;
}

static GArray *share_of(GPtrArray *studies, Shard shard)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    int index = 0;
    for (guint i = 0; i < studies->len; i++) {
        const Study *study = studies->pdata[i];
        for (guint task = 0; task < study->tasks->len; task++, index++)
            if (index % shard.count == shard.number - 1)
                g_array_append_vals(jobs, &(Job){study, study->tasks->pdata[task], index}, 1);
    }
    return jobs;
}

/* Replaces `*run` with the header of the run in `folder`, and drops the jobs that it has done. */
static bool resume_in(const char *folder, json_t **run, GArray *jobs, GError **error)
{
    g_autoptr(Results) saved = results_new();
    if (!folder_lock(folder, error) || !folder_load(saved, folder, error))
        return false;
    json_t *header = json_array_get(saved->runs, 0);
    if (json_array_size(saved->runs) > 1 || !runs_do_the_same(header, *run))
        return BAD_INPUT(error, "'%s' holds another run, or files have changed since: it was `%s`",
                         folder, run_text(header, "command"));
    if (!json_equal(json_object_get(header, "machine"), json_object_get(*run, "machine")))
        return BAD_INPUT(error, "'%s' was measured on another machine, or with another compiler",
                         folder);
    json_decref(*run);
    *run = json_incref(header);
    for (guint i = 0; i < saved->comparisons->len; i++)
        for (guint job = jobs->len; job-- > 0;)
            if (((const Comparison *)saved->comparisons->pdata[i])->index ==
                g_array_index(jobs, Job, job).index)
                g_array_remove_index(jobs, job);
    note("Resuming in %s: %u comparisons are done, %u to go.", folder, saved->comparisons->len,
         jobs->len);
    return true;
}

static char *open_folder(const char *wanted, bool resume, json_t **run, GArray *jobs,
                         GError **error)
{
    g_autofree char *earlier = wanted || !resume ? g_strdup(wanted) : folder_find_unfinished(*run);
    if (resume && earlier && folder_holds_run(earlier))
        return resume_in(earlier, run, jobs, error) ? g_steal_pointer(&earlier) : NULL;
    if (resume)
        note("There is nothing to resume, so this is a new run.");
    g_autofree char *folder = folder_create(wanted, error);
    return folder && folder_save(folder, *run, NULL, error) ? g_steal_pointer(&folder) : NULL;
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

static bool measure_jobs(const Session *session, GArray *jobs, json_t *run, const char *folder,
                         GError **error)
{
    signal(SIGINT, interrupted);
    g_autoptr(GPtrArray) lineups = lineups_new();
    double rows = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        rows += lineup_for(lineups, job->study->variants, job->task)->len;
    }
    lineups_prepare(lineups, layouts_for(session->seconds), session->limits, true);

    progress_begin("Measuring", rows);
    for (guint i = 0, just_done = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        progress_step(just_done, job->task->text);
        GPtrArray *lineup = lineup_for(lineups, job->study->variants, job->task);
        g_autoptr(Comparison) comparison =
            session_measure(session, lineup, job->task, session->seconds, PASS_ALL);
        comparison_place(comparison, run, job->index, job->study->name, job->study->title);
        comparison->chart = g_strdup(job->study->chart);
        if (!folder_save(folder, run, comparison, error))
            return false;
        just_done = lineup->len;
    }
    progress_end();
    return true;
}

/* `rows` counts the whole plan's, so that shards together are as strict as one run. */
static bool pass_gate(const Results *results, double percent, size_t rows, GError **error)
{
    int over = 0;
    for (guint i = 0; i < results->comparisons->len; i++) {
        const Comparison *comparison = results->comparisons->pdata[i];
        for (guint row = 1; row < comparison->rows->len; row++) {
            if (surely_above(row_estimate(comparison, row), 1 + percent / 100, rows)) {
                note("%s is %.1f%% slower on %s.", row_at(comparison, row)->label,
                     100 * (row_interval(comparison, row).ratio - 1), comparison->workload);
                over++;
            }
        }
    }
    return !over || FAIL(error, EXIT_CHECK_FAILED,
                         "%d of %zu rows are surely more than %g%% slower than their baseline",
                         over, rows, percent);
}

static size_t rows_with_ratios(GPtrArray *studies)
{
    size_t rows = 0;
    for (guint i = 0; i < studies->len; i++) {
        const Study *study = studies->pdata[i];
        rows += (size_t)(study->variants->len - 1) * study->tasks->len;
    }
    return rows;
}

static bool run(const Command *command, char **words, GError **error)
{
    g_auto(MeasureOptions) options = {0};
    g_auto(GStrv) variants = NULL;
    g_auto(GStrv) study_files = NULL;
    g_auto(GStrv) sweeps = NULL;
    g_auto(GStrv) workloads = NULL;
    g_autofree char *gate = NULL;
    g_autofree char *shard_text = NULL;
    gboolean resume = FALSE;
    const GOptionEntry entries[] = {
        LIST_OPTION("study", &study_files, "FILE", "Run a study file, or a shipped study by name"),
        LIST_OPTION("sweep", &sweeps, "KEY=V1,V2,...",
                    "Multiply the variants, or the workloads, by a key's values"),
        LIST_OPTION("workload", &workloads, "WORKLOAD", "A workload to run (every synthetic one)"),
        TEXT_OPTION("time", &options.time, "SECONDS",
                    "Measuring time for each variant on each workload (0.2)"),
        OUT_OPTION(options),
        TEXT_OPTION("fail-above", &gate, "PERCENT",
                    "Exit 1 if a variant is surely slower than the baseline by more"),
        TEXT_OPTION("shard", &shard_text, "I/N", "Take share I of N; `report` merges the shares"),
        FLAG_OPTION("resume", &resume, "Go on with an interrupted run of the same command"),
        WORKER_OPTIONS(options),
        {0}};
    g_auto(Session) session = session_new(DEFAULT_SECONDS);
    Shard shard;
    double percent = NAN;
    if (!parse_options(command, words, entries, 0, G_MAXUINT, &variants, error) ||
        !measure_options_apply(&options, &session, error) ||
        !parse_shard(shard_text, &shard, error) ||
        (gate && !text_to_number("--fail-above", gate, 0, 1e6, &percent, error)))
        return false;

    PlanRequest request = {variants, study_files, sweeps, workloads};
    g_autoptr(GPtrArray) studies = plan_studies(&request, error);
    if (!studies || !check_installed(studies, plan_is_default(&request), error))
        return false;
    if (gate && !rows_with_ratios(studies))
        return BAD_INPUT(error, "--fail-above needs a baseline and a variant to compare with it");
    g_autoptr(GArray) jobs = share_of(studies, shard);
    for (guint i = 0; i < jobs->len; i++)
        if (!session_admit(&session, g_array_index(jobs, Job, i).task, error))
            return false;

    g_autofree char *plan = plan_identity(studies, session.seconds, session.seed);
    g_autoptr(json_t) header = run_header_new(command, words, &session, plan, jobs->len);
    json_object_update_new(header,
                           json_pack("{s:I, s:I}", "shard", shard.number, "shards", shard.count));
    g_autofree char *folder = open_folder(options.out, resume, &header, jobs, error);
    g_autoptr(Results) results = results_new();
    return folder && measure_jobs(&session, jobs, header, folder, error) &&
           folder_load(results, folder, error) && present_results(results, folder, error) &&
           check_no_row_failed(results, error) &&
           (!gate || pass_gate(results, percent, rows_with_ratios(studies), error));
}

const Command run_command = {
    "run", "[VARIANT...]",
    "Compare variants with the first. With nothing named, run the shipped studies.",
    "  churnbench run py3.11 py3.11,freelist=off --workload tuple-churn\n"
    "  churnbench run py3.11 --sweep maxfreelist=2000,0,16 --workload tuple-burst,live=5000\n"
    "  churnbench run py3.11 ./mine.c --fail-above 5\n",
    run};
