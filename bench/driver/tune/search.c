#include "tune/search.h"

#include "build/core_build.h"
#include "common/progress.h"

#include <math.h>

enum { MOST_HEATS = 3 };

/* What a changed key must gain to be worth having. It also makes undoing one attractive. */
static const double COST_OF_A_CHANGE = 0.01;
static const double DOUBT_ERRORS = 2;
static const double SHORTEST_RACE = 0.01;
static const double LONGEST_RACE = 0.1;
static const double PAGE_BYTES = 4096;

/* A variant that has been raced. */
typedef struct {
    Spec *spec;
    double log_time;   /* relative to the start, through the leaders in between */
    double log_memory; /* the same for peaks, as a mean over the workloads */
    bool fits;
} Finding;

typedef struct {
    const SearchRequest *request;
    GArray *findings;
    guint leader;
    Words *tried;           /* variants' texts */
    Comparisons *start_run; /* for the start's memory */
    Comparisons *leader_run;
    double race_seconds;
} Search;

Comparisons *search_measure(const SearchRequest *request, const Variants *variants,
                            const Goal *goal)
{
    Comparisons *comparisons = comparisons_new();
    FOR_EACH (workload, request->workloads) {
        bool admitted = session_admit(request->session, variants, workload, NULL);
        g_assert(admitted); /* each was checked as it was made */
        session_build(request->session, false);
        comparisons_add(comparisons, session_compare(request->session, variants, workload, goal));
    }
    return comparisons;
}

static const Finding *leader_of(const Search *search)
{
    return &g_array_index(search->findings, Finding, search->leader);
}

static double metric_of(const Comparisons *run, guint workload, guint row, const char *metric)
{
    return row_metric(row_at(run->at[workload], row), metric);
}

/* The first pruning needs no build. Where the counts are unknown, everything is tried. */
static bool key_can_matter(const Search *search, const char *key)
{
    bool misses_tuples = false;
    bool resizes_lists = false;
    FOR_EACH (comparison, search->leader_run) {
        misses_tuples |= row_metric(row_at(comparison, 0), "tuple_hit_rate") < 1;
        resizes_lists |= row_metric(row_at(comparison, 0), "buffer_resizes_per_op") > 0;
    }
    if (search->request->start->base == &user_base || !leader_of(search)->fits)
        return true;
    if (g_str_equal(key, "maxfreelist") || g_str_equal(key, "maxsavesize"))
        return misses_tuples;
    return resizes_lists ||
           !g_strv_contains((const char *[]){"growth", "first", "shrink", NULL}, key);
}

/* The leader with `key` set to `value`, or with NULL put back as the start has it. The keys
 * keep one order, so that equal variants have equal texts. */
static Spec *with_value(const Search *search, const char *key, const char *value)
{
    const Variant *start = search->request->start;
    Spec *spec = spec_copy(start->spec);
    FOR_EACH (sweep, search->request->space) {
        const char *name = sweep->key;
        const char *chosen =
            g_str_equal(name, key) ? value : spec_get(leader_of(search)->spec, name);
        const char *original = variant_setting(start, name);
        if (chosen &&
            g_strcmp0(chosen, original ? original : variant_value(start, key_named(name))) != 0) {
            json_object_del(spec->settings, name);
            set_text(spec->settings, name, chosen);
        }
    }
    return spec;
}

static int changes(const Search *search, const Spec *spec)
{
    int count = 0;
    FOR_EACH_TEXT (key, value, spec->settings)
        count += g_strcmp0(value, variant_setting(search->request->start, key)) != 0;
    return count;
}

/* The leader, then its neighbours along one key that are valid, installed and new. */
static Variants *neighbours(Search *search, const Sweep *sweep)
{
    Variants *variants = variants_new();
    variants_add(variants, variant_new(leader_of(search)->spec, NULL));
    guint values = key_can_matter(search, sweep->key) ? sweep->values->len : 0;
    for (guint i = 0; i <= values; i++) {
        g_autoptr(Spec) spec =
            with_value(search, sweep->key, i < values ? word_at(sweep->values, i) : NULL);
        g_autoptr(Variant) variant = variant_new(spec, NULL);
        if (variant && !words_contain(search->tried, variant->text) &&
            variant_check_installed(variant, NULL) && variant_check_keys(variant, NULL))
            WORDS_ADD(search->tried, variants_add(variants, g_steal_pointer(&variant))->text);
    }
    return variants;
}

static Finding weigh_memory(const Search *search, const Comparisons *run, guint row)
{
    Finding finding = {.fits = true};
    for (guint workload = 0; workload < run->len; workload++) {
        double peak = metric_of(run, workload, row, PEAK_RSS);
        double start = fmax(PAGE_BYTES, metric_of(search->start_run, workload, 0, PEAK_RSS));
        finding.fits &= peak <= search->request->max_memory * start;
        finding.log_memory += log(fmax(PAGE_BYTES, peak) / start) / run->len;
    }
    return finding;
}

/* With the same allocator, a variant can hardly be faster unless it does less of something. */
static bool does_less_work(const Comparisons *run, guint row)
{
    static const char *const costs[] = {"allocator_calls_per_op", "bytes_moved_per_op", PEAK_RSS};
    for (guint workload = 0; workload < run->len; workload++)
        for (size_t i = 0; i < G_N_ELEMENTS(costs); i++)
            if (!(metric_of(run, workload, row, costs[i]) >=
                  0.98 * metric_of(run, workload, 0, costs[i])))
                return true;
    return false;
}

/* The second pruning, on exact counts and memory. */
static void prune(const Search *search, Variants *variants, const char *key)
{
    g_autoptr(Comparisons) run = search_measure(search->request, variants, NULL);
    const Finding *leader = leader_of(search);
    for (guint row = variants->len - 1; row > 0; row--) {
        Finding finding = weigh_memory(search, run, row);
        bool simpler = changes(search, variants->at[row]->spec) < changes(search, leader->spec);
        bool may_be_faster = key_named(key)->needs != TAKES_POLICY || does_less_work(run, row);
        if (leader->fits ? !finding.fits || !(simpler || may_be_faster)
                         : !finding.fits && !(finding.log_memory < leader->log_memory))
            g_ptr_array_remove_index(&variants->array, row);
    }
}

static void crown(Search *search, guint leader)
{
    search->leader = leader;
    g_autoptr(Variants) alone = variants_new();
    variants_add(alone, variant_new(leader_of(search)->spec, NULL));
    g_clear_pointer(&search->leader_run, comparisons_free);
    search->leader_run = search_measure(search->request, alone, NULL);
}

/* A variant's result in a race. The leader's is all 0. */
typedef struct {
    Finding finding;
    double handicapped; /* its log ratio to the leader, with the cost of its changes */
    double standard_error;
} Placing;

static Placing place(const Search *search, const Comparisons *run, Variants *variants, guint row)
{
    const Finding *leader = leader_of(search);
    Spec *spec = variants->at[row]->spec;
    Estimate estimate = study_mean(study_of(run), row);
    Placing placing = {weigh_memory(search, run, row), estimate.log_ratio, estimate.standard_error};
    placing.finding.spec = spec;
    placing.finding.log_time = leader->log_time + estimate.log_ratio;
    placing.handicapped +=
        COST_OF_A_CHANGE * (changes(search, spec) - changes(search, leader->spec));
    return placing;
}

/* Less is better. A gain counts less its standard error, so that noise seldom moves the lead.
 * Until something fits the memory limit, only memory counts. */
static double score(const Search *search, const Placing *placing)
{
    double time = placing->handicapped + placing->standard_error;
    if (leader_of(search)->fits || isnan(time))
        return time;
    return placing->finding.fits ? time - 1000
                                 : placing->finding.log_memory - leader_of(search)->log_memory;
}

/* Whether the loser might yet be better than the winner by enough to matter. */
static bool is_in_doubt(const Placing *loser, const Placing *winner)
{
    double error = hypot(loser->standard_error, winner->standard_error);
    return loser->handicapped - DOUBT_ERRORS * error < winner->handicapped - COST_OF_A_CHANGE;
}

static void record(Search *search, Finding finding)
{
    finding.spec = spec_copy(finding.spec);
    g_array_append_val(search->findings, finding);
}

/* Runs one heat, and takes those that it settles out of `variants`. If it leaves a doubt and
 * `may_repeat`, the winner and the doubtful stay in for another. */
static void run_heat(Search *search, Variants *variants, double seconds, bool may_repeat)
{
    Goal goal = search->request->session->goal;
    goal.seconds = goal.most_seconds = seconds;
    goal.skips_pauses = true;
    g_autoptr(Comparisons) run = search_measure(search->request, variants, &goal);
    g_autofree Placing *placings = g_new0(Placing, variants->len);
    guint best = 0;
    for (guint row = 1; row < variants->len; row++) {
        placings[row] = place(search, run, variants, row);
        if (score(search, &placings[row]) < (best ? score(search, &placings[best]) : 0))
            best = row;
    }
    bool repeats = false;
    for (guint row = 0; may_repeat && leader_of(search)->fits && row < variants->len; row++)
        repeats |= row != best && is_in_doubt(&placings[row], &placings[best]);

    guint leader = search->leader;
    for (guint row = variants->len - 1; row > 0; row--) {
        if (repeats && (row == best || is_in_doubt(&placings[row], &placings[best])))
            continue;
        if (row == best)
            leader = search->findings->len;
        if (!isnan(placings[row].handicapped))
            record(search, placings[row].finding);
        g_ptr_array_remove_index(&variants->array, row);
    }
    if (leader != search->leader)
        crown(search, leader);
}

/* One hiccup of the machine can hide a gain from a short heat, and a value is raced only once
 * against each leader. So what is in doubt runs again, for longer. */
static void race(Search *search, Variants *variants)
{
    double seconds = search->race_seconds;
    for (int heat = 1; variants->len > 1; heat++) {
        double longer = 2 * seconds;
        double both_cost = (seconds + longer) * variants->len * search->request->workloads->len;
        run_heat(search, variants, seconds,
                 heat < MOST_HEATS && seconds_now() + both_cost < search->request->deadline);
        seconds = longer;
    }
}

/* Goes round the keys until a whole round changes nothing, or the next race would not fit. */
static void descend(Search *search)
{
    const SearchRequest *request = search->request;
    guint key_count = request->space->len;
    double seconds_per_variant = 0;
    for (guint turn = 0, unchanged = 0; unchanged < key_count; turn++, unchanged++) {
        const Sweep *sweep = request->space->at[turn % key_count];
        double started = seconds_now();
        g_autoptr(Variants) variants = neighbours(search, sweep);
        guint count = variants->len;
        if (started + seconds_per_variant * count > request->deadline)
            return;
        if (count == 1)
            continue;
        prune(search, variants, sweep->key);
        note("Tuning %s: %u of %u values are worth a race; %.0f s of searching left.", sweep->key,
             variants->len - 1, count - 1, fmax(0, request->deadline - seconds_now()));
        guint leader = search->leader;
        if (seconds_now() < request->deadline)
            race(search, variants);
        if (search->leader != leader)
            unchanged = 0;
        seconds_per_variant = (seconds_now() - started) / count;
    }
}

static Variants *finalists(const Search *search, guint others)
{
    Variants *variants = variants_new();
    variants_add(variants, variant_new(leader_of(search)->spec, NULL));
    guint count = search->findings->len;
    g_autofree double *times = g_new(double, count);
    g_autofree double *memories = g_new(double, count);
    g_autofree bool *on_front = g_new(bool, count);
    for (guint i = 0; i < count; i++) {
        times[i] = g_array_index(search->findings, Finding, i).log_time;
        memories[i] = g_array_index(search->findings, Finding, i).log_memory;
    }
    pareto_front(times, memories, count, on_front);
    for (guint i = count - 1; i > 0 && variants->len <= others; i--)
        if (on_front[i] && i != search->leader)
            variants_add(variants,
                         variant_new(g_array_index(search->findings, Finding, i).spec, NULL));
    return variants;
}

static void clear_finding(void *finding)
{
    spec_free(((Finding *)finding)->spec);
}

Variants *search_settings(const SearchRequest *request, guint others, GError **error)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(findings, clear_finding);
    g_array_append_vals(
        findings, &(Finding){spec_copy(request->start->spec), .fits = request->max_memory >= 1}, 1);
    g_autoptr(Words) tried = words_new();
    WORDS_ADD(tried, request->start->text);
    Search search = {.request = request, .findings = findings, .tried = tried};
    crown(&search, 0);
    g_autoptr(Comparisons) start_run = search.start_run =
        (Comparisons *)g_ptr_array_ref(&search.leader_run->array);
    const char *failure = NULL;
    for (guint workload = 0; workload < start_run->len && !failure; workload++)
        failure = row_at(start_run->at[workload], 0)->failure;

    /* Races get a third of the time or so, over three rounds of the keys; builds take the rest. */
    guint rows = 1;
    FOR_EACH (sweep, request->space)
        rows += sweep->values->len + 1;
    search.race_seconds =
        CLAMP((request->deadline - seconds_now()) / 8 / rows / request->workloads->len,
              SHORTEST_RACE, LONGEST_RACE);
    if (!failure)
        descend(&search);
    comparisons_free(search.leader_run);
    if (failure)
        (void)BROKEN(error, "%s failed: %s", request->start->text, failure);
    else if (leader_of(&search)->fits ||
             FAIL(error, EXIT_CHECK_FAILED, "found nothing within %g times the peak memory of %s",
                  request->max_memory, request->start->text))
        return finalists(&search, others);
    return NULL;
}
