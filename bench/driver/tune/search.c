#include "tune/search.h"

#include "common/progress.h"

#include <math.h>

enum { MOST_HEATS = 3 };

/* What a changed key must gain to be worth having. It also makes undoing one attractive. */
static const double COST_OF_A_CHANGE = 0.01;
static const double DOUBT_ERRORS = 2;
static const double SHORTEST_RACE = 0.01;
static const double LONGEST_RACE = 0.1;
static const double PAGE_BYTES = 4096;

/* Those that tend to matter most come first, in case time runs out. */
static const char *const default_space[] = {
    ("alloc=pymalloc,glibc,jemalloc,mimalloc,tcmalloc,"
     "pymalloc+jemalloc,pymalloc+mimalloc,pymalloc+tcmalloc"),
    "maxsavesize=4,32,256",
    "maxfreelist=0,16,256,2000,10000,100000,10000000",
    "growth=1.25,1.5,2,4",
    "first=1,2,4,8,16",
    "shrink=half,quarter,never",
};

typedef struct {
    Phrase *phrase;
    double log_time;   /* relative to the start, through the leaders in between */
    double log_memory; /* the same for peaks, as a mean over the workloads */
    bool fits;
} Finding;

typedef struct {
    const SearchRequest *request;
    GArray *findings;
    guint leader;
    GHashTable *tried;    /* variants' texts */
    GPtrArray *start_run; /* of Comparison: the start's memory */
    GPtrArray *leader_run;
    double race_seconds;
} Search;

GPtrArray *search_default_space(void)
{
    GPtrArray *space = g_ptr_array_new_with_free_func((GDestroyNotify)phrase_free);
    for (size_t i = 0; i < G_N_ELEMENTS(default_space); i++)
        g_ptr_array_add(space, phrase_parse_sweep(default_space[i], NULL, NULL));
    return space;
}

GPtrArray *measure_variants(const Session *session, GPtrArray *variants, GPtrArray *tasks,
                            double seconds, Passes passes)
{
    g_autoptr(GPtrArray) lineups = lineups_new();
    for (guint i = 0; i < tasks->len; i++)
        lineup_for(lineups, variants, tasks->pdata[i]);
    lineups_prepare(lineups, passes & PASS_TIME ? layouts_for(seconds) : 0, session->limits, false);
    GPtrArray *comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free);
    for (guint i = 0; i < tasks->len; i++)
        g_ptr_array_add(comparisons,
                        session_measure(session, lineup_for(lineups, variants, tasks->pdata[i]),
                                        tasks->pdata[i], seconds, passes));
    return comparisons;
}

static const Finding *leader_of(const Search *search)
{
    return &g_array_index(search->findings, Finding, search->leader);
}

static double metric_of(GPtrArray *run, guint task, guint row, Metric metric)
{
    return row_at(run->pdata[task], row)->metrics[metric];
}

static bool any_above(GPtrArray *run, Metric metric, double sign, double limit)
{
    for (guint task = 0; task < run->len; task++)
        if (sign * metric_of(run, task, 0, metric) > limit)
            return true;
    return false;
}

/* The first pruning needs no build. Where the counts are unknown, everything is tried. */
static bool key_can_matter(const Search *search, const char *key)
{
    GPtrArray *run = search->leader_run;
    if (!(search->request->start->traits & COUNTS_FREE_LISTS) || !leader_of(search)->fits)
        return true;
    if (g_str_equal(key, "maxfreelist") || g_str_equal(key, "maxsavesize"))
        return any_above(run, METRIC_TUPLE_HIT_RATE, -1, -1);
    if (g_strv_contains((const char *[]){"growth", "first", "shrink", NULL}, key))
        return any_above(run, METRIC_BUFFER_RESIZES, 1, 0);
    return true;
}

/* The leader with `key` set to `value`, or with NULL put back as the start has it. The keys
 * keep one order, so that equal variants have equal texts. */
static Phrase *with_value(const Search *search, const char *key, const char *value)
{
    const Variant *start = search->request->start;
    Phrase *phrase = phrase_copy(start->phrase);
    for (guint i = 0; i < search->request->space->len; i++) {
        const char *name = ((const Phrase *)search->request->space->pdata[i])->head;
        const char *chosen =
            g_str_equal(name, key) ? value : phrase_get(leader_of(search)->phrase, name);
        g_autofree char *original = variant_value(start, name);
        if (chosen && g_strcmp0(chosen, original) != 0)
            phrase_set(phrase, name, chosen);
    }
    return phrase;
}

static int changes(const Search *search, const Phrase *phrase)
{
    int count = 0;
    for (guint i = 0; i < phrase->settings->len; i++) {
        const Setting *setting = phrase_setting(phrase, i);
        count += g_strcmp0(setting->value,
                           phrase_get(search->request->start->phrase, setting->key)) != 0;
    }
    return count;
}

/* The leader, then its neighbours along one key that are valid, installed and new. */
static GPtrArray *neighbours(Search *search, const Phrase *sweep)
{
    GPtrArray *variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
    g_ptr_array_add(variants, variant_new(leader_of(search)->phrase, NULL));
    guint values = key_can_matter(search, sweep->head) ? sweep->settings->len : 0;
    for (guint i = 0; i <= values; i++) {
        g_autoptr(Phrase) phrase =
            with_value(search, sweep->head, i < values ? phrase_setting(sweep, i)->value : NULL);
        g_autoptr(Variant) variant = variant_new(phrase, NULL);
        if (variant && variant_check_installed(variant, NULL) &&
            g_hash_table_add(search->tried, g_strdup(variant->text)))
            g_ptr_array_add(variants, g_steal_pointer(&variant));
    }
    return variants;
}

static Finding weigh_memory(const Search *search, GPtrArray *run, guint row)
{
    Finding finding = {.fits = true};
    for (guint task = 0; task < run->len; task++) {
        double peak = metric_of(run, task, row, METRIC_PEAK_RSS_BYTES);
        double start =
            fmax(PAGE_BYTES, metric_of(search->start_run, task, 0, METRIC_PEAK_RSS_BYTES));
        finding.fits &= peak <= search->request->max_memory * start;
        finding.log_memory += log(fmax(PAGE_BYTES, peak) / start) / run->len;
    }
    return finding;
}

/* With the same allocator, a variant can hardly be faster unless it does less of something. */
static bool does_less_work(GPtrArray *run, guint row)
{
    static const Metric costs[] = {METRIC_ALLOCATOR_CALLS, METRIC_BYTES_MOVED,
                                   METRIC_PEAK_RSS_BYTES};
    for (guint task = 0; task < run->len; task++)
        for (size_t i = 0; i < G_N_ELEMENTS(costs); i++)
            if (!(metric_of(run, task, row, costs[i]) >= 0.98 * metric_of(run, task, 0, costs[i])))
                return true;
    return false;
}

/* The second pruning, on exact counts and memory. */
static void prune(const Search *search, GPtrArray *variants, const char *key)
{
    g_autoptr(GPtrArray) run = measure_variants(search->request->session, variants,
                                                search->request->tasks, 0, PASS_COUNTS);
    const Finding *leader = leader_of(search);
    for (guint row = variants->len - 1; row > 0; row--) {
        Finding finding = weigh_memory(search, run, row);
        bool simpler = changes(search, ((Variant *)variants->pdata[row])->phrase) <
                       changes(search, leader->phrase);
        bool may_be_faster =
            g_str_equal(key, "alloc") || g_str_has_prefix(key, "env.") || does_less_work(run, row);
        if (leader->fits ? !finding.fits || !(simpler || may_be_faster)
                         : !finding.fits && !(finding.log_memory < leader->log_memory))
            g_ptr_array_remove_index(variants, row);
    }
}

static void crown(Search *search, guint leader)
{
    search->leader = leader;
    g_autoptr(GPtrArray) alone = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
    g_ptr_array_add(alone, variant_new(leader_of(search)->phrase, NULL));
    g_clear_pointer(&search->leader_run, g_ptr_array_unref);
    search->leader_run =
        measure_variants(search->request->session, alone, search->request->tasks, 0, PASS_COUNTS);
}

/* A variant's result in a race. The leader's is all 0. */
typedef struct {
    Finding finding;
    double handicapped; /* its log ratio to the leader, with the cost of its changes */
    double standard_error;
} Placing;

static Placing place(const Search *search, GPtrArray *run, GPtrArray *variants, guint row)
{
    const Finding *leader = leader_of(search);
    Phrase *phrase = ((Variant *)variants->pdata[row])->phrase;
    StudyView study = {(const Comparison *const *)run->pdata, run->len, variants->len};
    Estimate estimate = study_mean(study, row);
    Placing placing = {weigh_memory(search, run, row), estimate.log_ratio, estimate.standard_error};
    placing.finding.phrase = phrase;
    placing.finding.log_time = leader->log_time + estimate.log_ratio;
    placing.handicapped +=
        COST_OF_A_CHANGE * (changes(search, phrase) - changes(search, leader->phrase));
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
    finding.phrase = phrase_copy(finding.phrase);
    g_array_append_val(search->findings, finding);
}

/* Runs one heat, and takes those that it settles out of `variants`. If it leaves a doubt and
 * `may_repeat`, the winner and the doubtful stay in for another. */
static void run_heat(Search *search, GPtrArray *variants, double seconds, bool may_repeat)
{
    g_autoptr(GPtrArray) run = measure_variants(search->request->session, variants,
                                                search->request->tasks, seconds, PASS_TIME);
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
        g_ptr_array_remove_index(variants, row);
    }
    if (leader != search->leader)
        crown(search, leader);
}

/* One hiccup of the machine can hide a gain from a short heat, and a value is raced only once
 * against each leader. So what is in doubt runs again, for longer. */
static void race(Search *search, GPtrArray *variants)
{
    double seconds = search->race_seconds;
    for (int heat = 1; variants->len > 1; heat++) {
        double longer = 2 * seconds;
        double both_cost = (seconds + longer) * variants->len * search->request->tasks->len;
        run_heat(search, variants, seconds,
                 heat < MOST_HEATS && seconds_now() + both_cost < search->request->deadline);
        seconds = longer;
    }
}

/* Goes round the keys until a whole round changes nothing, or the next race would not fit. */
static void descend(Search *search)
{
    const SearchRequest *request = search->request;
    guint keys = request->space->len;
    double seconds_per_variant = 0;
    for (guint turn = 0, unchanged = 0; unchanged < keys; turn++, unchanged++) {
        const Phrase *sweep = request->space->pdata[turn % keys];
        double started = seconds_now();
        g_autoptr(GPtrArray) variants = neighbours(search, sweep);
        guint count = variants->len;
        if (started + seconds_per_variant * count > request->deadline)
            return;
        if (count == 1)
            continue;
        prune(search, variants, sweep->head);
        note("Tuning %s: %u of %u values are worth a race; %.0f s of searching left.", sweep->head,
             variants->len - 1, count - 1, fmax(0, request->deadline - seconds_now()));
        guint leader = search->leader;
        if (seconds_now() < request->deadline)
            race(search, variants);
        if (search->leader != leader)
            unchanged = 0;
        seconds_per_variant = (seconds_now() - started) / count;
    }
}

static GPtrArray *finalists(const Search *search, guint others)
{
    GPtrArray *phrases = g_ptr_array_new_with_free_func((GDestroyNotify)phrase_free);
    g_ptr_array_add(phrases, phrase_copy(leader_of(search)->phrase));
    guint count = search->findings->len;
    g_autofree double *times = g_new(double, count);
    g_autofree double *memories = g_new(double, count);
    g_autofree bool *on_front = g_new(bool, count);
    for (guint i = 0; i < count; i++) {
        times[i] = g_array_index(search->findings, Finding, i).log_time;
        memories[i] = g_array_index(search->findings, Finding, i).log_memory;
    }
    pareto_front(times, memories, count, on_front);
    for (guint i = count - 1; i > 0 && phrases->len <= others; i--)
        if (on_front[i] && i != search->leader)
            g_ptr_array_add(phrases,
                            phrase_copy(g_array_index(search->findings, Finding, i).phrase));
    return phrases;
}

static void clear_finding(void *finding)
{
    phrase_free(((Finding *)finding)->phrase);
}

GPtrArray *search_settings(const SearchRequest *request, guint others, GError **error)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(findings, clear_finding);
    g_array_append_vals(
        findings, &(Finding){phrase_copy(request->start->phrase), .fits = request->max_memory >= 1},
        1);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(tried, g_strdup(request->start->text));
    Search search = {.request = request, .findings = findings, .tried = tried};
    crown(&search, 0);
    g_autoptr(GPtrArray) start_run = search.start_run = g_ptr_array_ref(search.leader_run);
    const char *failure = NULL;
    for (guint task = 0; task < start_run->len && !failure; task++)
        failure = row_at(start_run->pdata[task], 0)->failure;

    /* Races get a third of the time or so, over three rounds of the keys; builds take the rest. */
    guint rows = 1;
    for (guint i = 0; i < request->space->len; i++)
        rows += ((const Phrase *)request->space->pdata[i])->settings->len + 1;
    search.race_seconds =
        CLAMP((request->deadline - seconds_now()) / 8 / rows / request->tasks->len, SHORTEST_RACE,
              LONGEST_RACE);
    if (!failure)
        descend(&search);
    g_ptr_array_unref(search.leader_run);
    if (failure)
        (void)BROKEN(error, "%s failed: %s", request->start->text, failure);
    else if (leader_of(&search)->fits ||
             FAIL(error, EXIT_CHECK_FAILED, "found nothing within %g times the peak memory of %s",
                  request->max_memory, request->start->text))
        return finalists(&search, others);
    return NULL;
}
