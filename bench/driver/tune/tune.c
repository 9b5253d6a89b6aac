#include "tune/tune.h"

#include "build/core_build.h"
#include "common/progress.h"
#include "common/secrets.h"
#include "common/text.h"
#include "store/folder.h"
#include "tune/search.h"

#include <math.h>

enum { RUNNERS_UP = 3 };

static const double SEARCH_SHARE = 0.85;
static const double LONGEST_FINAL_SECONDS = 0.5;

/* The final's rows. The start runs twice, to stand second if nothing proves better. */
enum { START, CHALLENGER, START_AGAIN };

static bool check_values(const Variant *start, const Sweep *sweep, GError **error)
{
    for (guint i = 0; i < sweep->values->len; i++) {
        g_autoptr(Spec) spec = spec_with(start->spec, sweep->key, word_at(sweep->values, i));
        g_autoptr(Variant) variant = variant_new(spec, error);
        if (!variant || !variant_check_installed(variant, error) ||
            !variant_check_keys(variant, error))
            return false;
    }
    return true;
}

/* Every key with values to try that the start takes. */
static void add_default_space(Sweeps *space, const Variant *start, bool with_allocator)
{
    for (const Key *key = keys; key->name; key++) {
        g_autofree char *text = g_strconcat(key->name, "=", key->tried, NULL);
        g_autoptr(Sweep) sweep = key->tried ? sweep_parse(text, NULL) : NULL;
        if (sweep && variant_has(start, key->needs) &&
            (key->type == KEY_ALLOCATOR ? with_allocator : check_values(start, sweep, NULL)))
            sweeps_add(space, g_steal_pointer(&sweep));
    }
}

/* What the other keys are worth depends most on the allocator. The sort is stable. */
static int allocator_first(const void *left, const void *right)
{
    return g_str_equal((*(Sweep *const *)right)->key, "alloc") -
           g_str_equal((*(Sweep *const *)left)->key, "alloc");
}

/* Fills the study's sweeps. A trace holds only containers, but an allocator serves the whole
 * process: one that wins the replay can lose in the program. */
static bool choose_space(Study *study, char **named, GError **error)
{
    const Variant *start = study->variants->at[0];
    guint traces = 0;
    FOR_EACH (workload, study->workloads)
        traces += workload->trace != NULL;
    if (!study_add_all(study, "sweep", named, error))
        return false;
    FOR_EACH (sweep, study->sweeps) {
        if (g_str_equal(sweep->key, "alloc") && traces == study->workloads->len)
            return BAD_INPUT(error,
                             "a trace holds only containers, so it cannot choose the process's "
                             "allocator; try `churnbench verify --sweep alloc=... -- COMMAND`");
        if (!check_values(start, sweep, error))
            return false;
    }
    if (!named)
        add_default_space(study->sweeps, start, traces == 0);
    g_ptr_array_sort(&study->sweeps->array, allocator_first);
    return true;
}

static void print_recommendation(StudyView final, const Variant *start, const Variant *best)
{
    Interval time = estimate_interval(study_mean(final, CHALLENGER), 0.95);
    double memory = 0;
    double added_bytes = -INFINITY;
    for (guint i = 0; i < final.count; i++) {
        double before = row_metric(row_at(final.comparisons[i], START), PEAK_RSS);
        double after = row_metric(row_at(final.comparisons[i], CHALLENGER), PEAK_RSS);
        memory = fmax(memory, after / fmax(before, 4096));
        added_bytes = fmax(added_bytes, after - before);
    }
    g_autofree char *added = text_bytes(added_bytes);
    g_autofree char *pasteable = text_shell_command((char *[]){best->text, NULL});
    g_autofree char *text =
        g_strdup_printf("Recommendation: %s\n  time: %.3f of %s's (%.3f to %.3f), measured "
                        "afresh\n  peak memory: at "
                        "most %.2f times, %s%s\nAs constants, ahead of impl/policy.h:",
                        pasteable, time.ratio, start->text, time.low, time.high, memory,
                        added_bytes < 0 ? "" : "+", added);
    g_autofree char *masked = secrets_masked(text);
    puts(masked);
    FOR_EACH_TEXT (macro, value, best->macros)
        printf("  #define %s %s\n", macro, value);
    if (best->allocator != allocators)
        printf("  /* and link with %s */\n",
               best->allocator->link_flag ? best->allocator->link_flag : best->library);
}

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
    Goal *goal = &search->session->goal;
    goal->most_seconds = 2 * (goal->seconds = CLAMP(share, 0.02, LONGEST_FINAL_SECONDS));
    note("Measuring %u finalists afresh.", finalists->len - 1);

    g_autoptr(Results) results = results_new();
    json_t *run = run_header(search->session, request->command, NULL, study->workloads->len);
    json_array_append_new(results->runs, run);
    comparisons_free(results->comparisons);
    results->comparisons = search_measure(search, finalists, goal);
    /* A limit below 1 rules the start out, so then the best that fits stands, however fast. */
    Estimate gain = study_mean(study_of(results->comparisons), CHALLENGER);
    bool wins = challenged && (search->max_memory < 1 || estimate_verdict(gain) == VERDICT_FASTER);
    int index = 0;
    FOR_EACH (comparison, results->comparisons) {
        comparison_place(comparison, run, index++, study);
        GPtrArray *rows = &comparison->rows->array;
        if (wins)
            g_ptr_array_remove_index(rows, START_AGAIN);
        else if (challenged)
            g_ptr_array_insert(rows, CHALLENGER, g_ptr_array_steal_index(rows, START_AGAIN));
    }
    if (!run_conclude(results, request->out, error))
        return false;
    putchar('\n');
    g_autofree char *kept = secrets_masked(start->text);
    if (wins)
        print_recommendation(study_of(results->comparisons), start, best);
    else
        printf("Recommendation: keep what you have. Nothing tried is surely faster than %s.\n",
               kept);
    return true;
}

bool tune_plan(Session *session, const PlanRequest *plan, double max_memory,
               const RunRequest *request, GError **error)
{
    double deadline = seconds_now() + session->goal.seconds;
    g_autoptr(Study) study = study_new("tune");
    study->title = g_strdup("The finalists, measured afresh");
    if (!study_add_all(study, "variant", plan->variants, error) ||
        !study_add_all(study, "workload", plan->workloads, error) || !study_expand(study, error))
        return false;
    FOR_EACH (workload, study->workloads)
        if (!session_admit(session, study->variants, workload, error))
            return false;
    SearchRequest search = {
        session,          study->variants->at[0],
        study->workloads, study->sweeps,
        max_memory,       deadline - (1 - SEARCH_SHARE) * session->goal.seconds};
    g_autofree char *folder =
        choose_space(study, plan->sweeps, error) ? folder_create(request->out, error) : NULL;
    g_autoptr(Variants) finalists = folder ? search_settings(&search, RUNNERS_UP, error) : NULL;
    return finalists && conclude(&search, study, finalists, deadline,
                                 &(RunRequest){request->command, folder}, error);
}
