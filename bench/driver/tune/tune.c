#include "tune/tune.h"

#include "common/progress.h"
#include "store/folder.h"
#include "tune/advice.h"
#include "tune/counts.h"
#include "tune/search.h"
#include "tune/space.h"

#include <math.h>

enum { RUNNERS_UP = 3, FINAL_RUNS = 16 };

static const double SEARCH_SHARE = 0.85;
static const double SHORTEST_FINAL_SECONDS = 0.02, LONGEST_FINAL_SECONDS = 0.5;

/* Measures the finalists afresh, so that the gain is not the luck of the search. */
static bool conclude(const SearchRequest *search, const Study *study, Variants *finalists,
                     double deadline, const RunRequest *request, GError **error)
{
    const Variant *start = search->start;
    g_ptr_array_insert(&finalists->array, START, variant_new(start->spec, NULL));
    const Variant *best = finalists->at[CHALLENGER];
    bool challenged = !g_str_equal(best->text, start->text);
    if (challenged)
        g_ptr_array_insert(&finalists->array, START_AGAIN, variant_new(start->spec, NULL));
    double share = 0.6 * (deadline - seconds_now() - 0.5) / finalists->len / study->workloads->len;
    double longest = fmax(LONGEST_FINAL_SECONDS, FINAL_RUNS * search->run_seconds);
    Goal *goal = &search->session->goal;
    goal->most_seconds = 2 * (goal->seconds = CLAMP(share, SHORTEST_FINAL_SECONDS, longest));
    note("Measuring the finalists afresh.");

    Comparisons *final = search_measure(search->session, finalists, study->workloads, goal, error);
    if (!final)
        return false;
    g_autoptr(Results) results = results_new();
    json_t *run = run_header(search->session, request->command, NULL, study->workloads->len);
    json_array_append_new(results->runs, run);
    comparisons_free(results->comparisons);
    results->comparisons = final;
    /* A limit below 1 rules the start out, so then the best that fits stands, however fast. */
    Estimate gain = study_mean(study_of(final), CHALLENGER);
    bool wins = challenged && (search->max_memory < 1 || estimate_verdict(gain) == VERDICT_FASTER);
    int index = 0;
    FOR_EACH (comparison, final) {
        comparison_place(comparison, run, index++, study);
        GPtrArray *rows = &comparison->rows->array;
        if (wins)
            g_ptr_array_remove_index(rows, START_AGAIN);
        else if (challenged)
            g_ptr_array_insert(rows, CHALLENGER, g_ptr_array_steal_index(rows, START_AGAIN));
    }
    if (!run_conclude(results, request->out, false, error))
        return false;
    if (!wins)
        advise_keeping(start);
    return !wins || advise_change(study_of(final), start, best, request->out, error);
}

/* Records a program whose policy is to be searched, and makes sure that its variant has a source
 * to rebuild. With no keys named, a program that cannot be recorded has only its allocator
 * searched. */
static Study *prepare_program(Study *study, const char *folder, Limits limits)
{
    Variant **start = &study->variants->at[0];
    bool names_keys = study->sweeps->len > 0;
    if (variant_setting(*start, "python") || (names_keys && !space_has_policy_key(study)))
        return NULL;
    note("Recording the program. It will run many times, with no input and its output discarded.");
    g_autofree char *path = g_build_filename(folder, "program.trace", NULL);
    g_autoptr(GError) problem = NULL;
    Study *recording = counts_record(*start, study->workloads->at[0], path, limits, &problem);
    if (!recording)
        note("There is no trace to prune on: %s", problem->message);
    if ((recording || names_keys) && !variant_setting(*start, "source")) {
        g_autoptr(Variant) typed = *start;
        g_autoptr(Spec) spec = spec_with(typed->spec, "source", "system");
        *start = variant_new(spec, NULL);
    }
    return recording;
}

/* Fails if the start does. For a program this builds its interpreter, and sees how long it runs. */
static bool try_start(SearchRequest *search, const Study *study, GError **error)
{
    g_autoptr(Comparisons) run =
        search_measure(search->session, study->variants, study->workloads, NULL, error);
    if (!run)
        return false;
    FOR_EACH (comparison, run)
        if (row_at(comparison, 0)->failure)
            return BROKEN(error, "%s failed: %s",
                          comparison->is_program ? comparison->workload : search->start->text,
                          row_at(comparison, 0)->failure);
    search->run_seconds = run->at[0]->is_program ? metric_of(run, 0, 0, "wall_ns") / 1e9 : 0;
    return true;
}

static bool read_plan(Study *study, const PlanRequest *plan, GError **error)
{
    study->title = g_strdup("The finalists, measured afresh");
    return study_add_all(study, "variant", plan->variants, error) &&
           study_add_all(study, "workload", plan->workloads, error) &&
           study_add_all(study, "program", plan->programs, error) && study_expand(study, error) &&
           space_admits(study->variants->at[0], study->workloads, error) &&
           space_add_named(study, plan->sweeps, error);
}

bool tune_plan(Session *session, const PlanRequest *plan, Budget budget, const RunRequest *request,
               GError **error)
{
    double started = seconds_now();
    g_autoptr(Study) study = study_new("tune");
    g_autofree char *folder =
        read_plan(study, plan, error) ? folder_create(request->out, error) : NULL;
    if (!folder)
        return false;
    g_autoptr(Study) recording =
        plan->programs ? prepare_program(study, folder, session->limits) : NULL;
    if (!plan->sweeps)
        space_add_default(study);
    SearchRequest search = {session,       study->variants->at[0], study->workloads,
                            study->sweeps, budget.max_memory,      .recording = recording};
    if (!try_start(&search, study, error))
        return false;
    if (plan->programs)
        started = seconds_now(); /* a first build of CPython would leave no time at all */
    search.deadline = started + SEARCH_SHARE * budget.seconds;
    g_autoptr(Variants) finalists = search_settings(&search, RUNNERS_UP, error);
    return finalists && conclude(&search, study, finalists, started + budget.seconds,
                                 &(RunRequest){request->command, folder}, error);
}
