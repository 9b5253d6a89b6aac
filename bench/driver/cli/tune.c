#include "cli/cli.h"

#include "common/progress.h"
#include "common/text.h"
#include "plan/study.h"
#include "store/folder.h"
#include "tune/search.h"

#include <math.h>

enum { RUNNERS_UP = 3 };

static const double DEFAULT_TUNING_SECONDS = 60;
static const double SEARCH_SHARE = 0.85;
static const double LONGEST_FINAL_SECONDS = 0.5;

/* The final's rows. The start runs twice, to stand second if nothing proves better. */
enum { START, CHALLENGER, START_AGAIN };

/* What the other keys are worth depends most on the allocator. The sort is stable. */
static int allocator_first(const void *left, const void *right)
{
    return g_str_equal((*(Phrase *const *)right)->head, "alloc") -
           g_str_equal((*(Phrase *const *)left)->head, "alloc");
}

/* The default keys that the start takes, or the user's, each of whose values must be valid. */
static GPtrArray *space_for(const Variant *start, char **sweeps, GError **error)
{
    g_autoptr(Study) named = study_new("");
    if (!study_add_all(named, "sweep", sweeps, error))
        return NULL;
    g_autoptr(GPtrArray) space = sweeps ? g_ptr_array_ref(named->sweeps) : search_default_space();
    for (guint i = space->len; i-- > 0;) {
        const Phrase *sweep = space->pdata[i];
        for (guint value = 0; sweeps && value < sweep->settings->len; value++) {
            g_autoptr(Phrase) phrase = phrase_copy(start->phrase);
            phrase_set(phrase, sweep->head, phrase_setting(sweep, value)->value);
            g_autoptr(Variant) variant = variant_new(phrase, error);
            if (!variant || !variant_check_installed(variant, error))
                return NULL;
        }
        if (!sweeps && !variant_takes(start, sweep->head))
            g_ptr_array_remove_index(space, i);
    }
    g_ptr_array_sort(space, allocator_first);
    return g_steal_pointer(&space);
}

static StudyView final_of(const Results *results)
{
    const Comparison *const *comparisons = (const Comparison *const *)results->comparisons->pdata;
    return (StudyView){comparisons, results->comparisons->len, comparisons[0]->rows->len};
}

static gboolean print_if_changed(void *macro, void *value, void *start)
{
    if (!g_str_equal(value, variant_macro(start, macro)))
        printf("  #define POLICY_%s %s\n", (const char *)macro, (const char *)value);
    return FALSE;
}

static void print_recommendation(StudyView final, const Variant *start, const Variant *best)
{
    Interval time = estimate_interval(study_mean(final, CHALLENGER), 0.95);
    double memory = 0;
    double added_bytes = -INFINITY;
    for (guint i = 0; i < final.count; i++) {
        double before = row_at(final.comparisons[i], START)->metrics[METRIC_PEAK_RSS_BYTES];
        double after = row_at(final.comparisons[i], CHALLENGER)->metrics[METRIC_PEAK_RSS_BYTES];
        memory = fmax(memory, after / fmax(before, 4096));
        added_bytes = fmax(added_bytes, after - before);
    }
    g_autofree char *added = text_bytes(added_bytes);
    g_autofree char *pasteable = text_shell_command((char *[]){best->text, NULL});
    printf("Recommendation: %s\n  time: %.3f of %s's (%.3f to %.3f), measured afresh\n  peak "
           "memory: at most %.2f times, %s%s\n"
           "As constants of impl/policy.h:\n",
           pasteable, time.ratio, start->text, time.low, time.high, memory,
           added_bytes < 0 ? "" : "+", added);
    g_tree_foreach(best->policy, print_if_changed, (void *)start);
    if (!g_str_equal(best->library, start->library))
        printf("  /* and link with %s */\n",
               best->allocator->link_flag ? best->allocator->link_flag : best->library);
}

/* Measures the finalists afresh, so that the gain is not the luck of the search. */
static void run_final(Results *results, const SearchRequest *request, GPtrArray *variants,
                      double deadline)
{
    double share = 0.6 * (deadline - seconds_now() - 0.5) / variants->len / request->tasks->len;
    double seconds = CLAMP(share, 0.02, LONGEST_FINAL_SECONDS);
    note("Measuring %u finalists afresh.", variants->len - 1);
    g_ptr_array_unref(results->comparisons);
    results->comparisons =
        measure_variants(request->session, variants, request->tasks, seconds, PASS_ALL);
    for (guint i = 0; i < results->comparisons->len; i++)
        comparison_place(results->comparisons->pdata[i], json_array_get(results->runs, 0), (int)i,
                         "tune", "The finalists, measured afresh");
    json_object_set_new(json_array_get(results->runs, 0), "time", json_real(seconds));
}

static bool conclude(Results *results, const SearchRequest *request, GPtrArray *finalists,
                     double deadline, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
    g_ptr_array_add(variants, variant_new(request->start->phrase, NULL));
    for (guint i = 0; i < finalists->len; i++)
        g_ptr_array_add(variants, variant_new(finalists->pdata[i], NULL));
    const Variant *best = variants->pdata[CHALLENGER];
    bool challenged = !g_str_equal(best->text, request->start->text);
    if (challenged)
        g_ptr_array_insert(variants, START_AGAIN, variant_new(request->start->phrase, NULL));
    run_final(results, request, variants, deadline);

    /* A limit below 1 rules the start out, so then the best that fits stands, however fast. */
    bool wins = challenged &&
                (request->max_memory < 1 ||
                 estimate_verdict(study_mean(final_of(results), CHALLENGER)) == VERDICT_FASTER);
    for (guint i = 0; challenged && i < results->comparisons->len; i++) {
        GPtrArray *rows = ((Comparison *)results->comparisons->pdata[i])->rows;
        if (wins)
            g_ptr_array_remove_index(rows, START_AGAIN);
        else
            g_ptr_array_insert(rows, CHALLENGER, g_ptr_array_steal_index(rows, START_AGAIN));
    }
    if (!present_results(results, folder, error) || !check_no_row_failed(results, error))
        return false;
    putchar('\n');
    if (wins)
        print_recommendation(final_of(results), request->start, best);
    else
        printf("Recommendation: keep what you have. Nothing tried is surely faster than %s.\n",
               request->start->text);
    return true;
}

static bool tune(const Command *command, char **words, GError **error)
{
    double started = seconds_now();
    g_auto(MeasureOptions) options = {0};
    g_auto(GStrv) operands = NULL;
    g_auto(GStrv) workloads = NULL;
    g_auto(GStrv) sweeps = NULL;
    g_autofree char *max_memory = NULL;
    const GOptionEntry entries[] = {
        LIST_OPTION("workload", &workloads, "WORKLOAD",
                    "A workload or trace to tune for; each weighs the same"),
        TEXT_OPTION("max-memory", &max_memory, "RATIO",
                    "The most peak memory allowed, as a ratio to the start's (no limit)"),
        TEXT_OPTION("time", &options.time, "SECONDS", "Time for the whole search (60)"),
        LIST_OPTION("sweep", &sweeps, "KEY=V1,V2,...", "Search these keys and values only"),
        OUT_OPTION(options),
        WORKER_OPTIONS(options),
        {0}};
    g_auto(Session) session = session_new(DEFAULT_TUNING_SECONDS);
    SearchRequest request = {.session = &session, .max_memory = INFINITY};
    g_autoptr(Study) study = study_new("tune");
    if (!parse_options(command, words, entries, 0, 1, &operands, error) ||
        !measure_options_apply(&options, &session, error) ||
        (max_memory &&
         !text_to_number("--max-memory", max_memory, 0.01, 1e6, &request.max_memory, error)) ||
        !(workloads || BAD_INPUT(error, "name what to tune for with --workload")) ||
        !study_add_all(study, "variant", operands, error) ||
        !study_add_all(study, "workload", workloads, error) || !study_expand(study, error))
        return false;
    request.start = study->variants->pdata[0];
    request.tasks = study->tasks;
    request.deadline = started + SEARCH_SHARE * session.seconds;
    g_autoptr(GPtrArray) space = request.space = variant_check_installed(request.start, error)
                                                     ? space_for(request.start, sweeps, error)
                                                     : NULL;
    for (guint i = 0; space && i < study->tasks->len; i++)
        if (!session_admit(&session, study->tasks->pdata[i], error))
            return false;
    g_autofree char *folder = space ? folder_create(options.out, error) : NULL;
    g_autoptr(GPtrArray) finalists = folder ? search_settings(&request, RUNNERS_UP, error) : NULL;
    g_autoptr(Results) results = results_new();
    json_array_append_new(results->runs,
                          run_header_new(command, words, &session, NULL, study->tasks->len));
    return finalists &&
           conclude(results, &request, finalists, started + session.seconds, folder, error);
}

const Command tune_command = {
    "tune", "[VARIANT] --workload WORKLOAD...",
    "Search for the best settings for a workload or trace.",
    "  churnbench tune --workload replay,trace=app.trace --max-memory 1.1\n"
    "  churnbench tune py3.8 --workload list-many --workload list-small --time 30\n",
    tune};
