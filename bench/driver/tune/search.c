#include "tune/search.h"

#include "common/progress.h"
#include "tune/counts.h"
#include "tune/space.h"

#include <math.h>

enum { MOST_HEATS = 3, RUNS_IN_A_HEAT = 12, RUNS_AROUND_A_HEAT = 5 };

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
    Comparisons *leader_counts;
    double race_seconds;
    GError *error; /* a variant was refused, which ends the search */
} Search;

static Comparisons *measure(Search *search, const Variants *variants, const Goal *goal)
{
    const SearchRequest *request = search->request;
    return search->error ? NULL
                         : search_measure(request->session, variants, request->workloads, goal,
                                          &search->error);
}

static bool is_for_program(const Search *search)
{
    return variant_has(search->request->start, IS_PROGRAM);
}

static const Finding *leader_of(const Search *search)
{
    return &g_array_index(search->findings, Finding, search->leader);
}

static Variants *leader_alone(const Search *search)
{
    Variants *alone = variants_new();
    variants_add(alone, variant_new(leader_of(search)->spec, NULL));
    return alone;
}

/* The first pruning needs no build. A user's core may not count what its keys change. */
static bool key_can_matter(const Search *search, const char *key)
{
    return search->request->start->base == &user_base || !leader_of(search)->fits ||
           counts_allow_key(search->leader_counts, key);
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
    Variants *variants = leader_alone(search);
    guint values = key_can_matter(search, sweep->key) ? sweep->values->len : 0;
    for (guint i = 0; i <= values; i++) {
        g_autoptr(Spec) spec =
            with_value(search, sweep->key, i < values ? word_at(sweep->values, i) : NULL);
        g_autoptr(Variant) variant = variant_new(spec, NULL);
        if (variant && !words_contain(search->tried, variant->text) &&
            space_admits(variant, search->request->workloads, NULL))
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

/* The second pruning. It comes before the third, so that a program's interpreter is built only
 * for a policy that could pay. */
static void prune_on_counts(Search *search, Variants *variants)
{
    g_autoptr(Comparisons) counts = counts_measure(search->request, variants, &search->error);
    double whole_bytes = is_for_program(search) ? metric_of(search->start_run, 0, 0, PEAK_RSS) : 0;
    int leaders_changes = changes(search, leader_of(search)->spec);
    for (guint row = variants->len - 1; counts && row > 0; row--)
        if (changes(search, variants->at[row]->spec) >= leaders_changes &&
            !counts_earn_race(counts, row, whole_bytes))
            g_ptr_array_remove_index(&variants->array, row);
}

static void prune_on_memory(Search *search, Variants *variants)
{
    g_autoptr(Comparisons) run = measure(search, variants, NULL);
    const Finding *leader = leader_of(search);
    for (guint row = variants->len - 1; run && row > 0; row--) {
        FOR_EACH (comparison, run)
            if (row_at(comparison, row)->failure)
                note("%s is left out: %s", row_at(comparison, row)->label,
                     row_at(comparison, row)->failure);
        Finding finding = weigh_memory(search, run, row);
        if (!finding.fits && (leader->fits || !(finding.log_memory < leader->log_memory)))
            g_ptr_array_remove_index(&variants->array, row);
    }
}

static void prune(Search *search, Variants *variants, const char *key)
{
    if (is_policy_key(key) && leader_of(search)->fits)
        prune_on_counts(search, variants);
    if (variants->len > 1)
        prune_on_memory(search, variants);
}

static void crown(Search *search, guint leader)
{
    search->leader = leader;
    g_autoptr(Variants) alone = leader_alone(search);
    g_clear_pointer(&search->leader_counts, comparisons_free);
    search->leader_counts = counts_measure(search->request, alone, &search->error);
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
    g_autoptr(Comparisons) run = measure(search, variants, &goal);
    if (!run)
        return;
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
    for (int heat = 1; variants->len > 1 && !search->error; heat++) {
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
    for (guint turn = 0, unchanged = 0; unchanged < key_count && !search->error;
         turn++, unchanged++) {
        const Sweep *sweep = request->space->at[turn % key_count];
        double started = seconds_now();
        g_autoptr(Variants) variants = neighbours(search, sweep);
        guint count = variants->len;
        if (count == 1)
            continue;
        bool has_time = started + seconds_per_variant * count <= request->deadline;
        if (has_time)
            prune(search, variants, sweep->key);
        double runs = (RUNS_IN_A_HEAT + RUNS_AROUND_A_HEAT) * variants->len;
        if (!has_time || seconds_now() + runs * request->run_seconds > request->deadline) {
            note("The search ran out of --time%s, at %s.",
                 turn < key_count ? " before it had tried every key" : "", sweep->key);
            return;
        }
        note("Tuning %s: %u of %u values are worth a race.", sweep->key, variants->len - 1,
             count - 1);
        guint leader = search->leader;
        race(search, variants);
        if (search->leader != leader)
            unchanged = 0;
        seconds_per_variant = (seconds_now() - started) / count;
    }
}

static Variants *finalists(const Search *search, guint others)
{
    Variants *variants = leader_alone(search);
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

/* Races get a third of the time or so, over three rounds of the keys; builds take the rest. */
static double first_heat_seconds(const SearchRequest *request)
{
    guint rows = 1;
    FOR_EACH (sweep, request->space)
        rows += sweep->values->len + 1;
    double share = (request->deadline - seconds_now()) / 8 / rows / request->workloads->len;
    return fmax(RUNS_IN_A_HEAT * request->run_seconds, CLAMP(share, SHORTEST_RACE, LONGEST_RACE));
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
    g_autoptr(Variants) start = leader_alone(&search);
    g_autoptr(Comparisons) start_run = search.start_run = measure(&search, start, NULL);
    search.race_seconds = first_heat_seconds(request);
    if (start_run)
        crown(&search, 0);
    descend(&search);
    g_clear_pointer(&search.leader_counts, comparisons_free);
    if (search.error)
        g_propagate_error(error, search.error);
    else if (leader_of(&search)->fits ||
             FAIL(error, EXIT_CHECK_FAILED, "found nothing within %g times the peak memory of %s",
                  request->max_memory, *request->start->text ? request->start->text : "the start"))
        return finalists(&search, others);
    return NULL;
}
