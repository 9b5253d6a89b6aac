/* Sentences derived from verdicts. None claims more than its row's verdict does. */
#include "analysis/gate.h"
#include "common/text.h"
#include "plan/variant.h"
#include "report/report.h"
#include "report/table.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

enum { MOST_TOPICS = 12, MOST_NAMED = 3 };

static const double LARGE_GAIN = 0.95;

/* "costs 31% (30 to 33)" or "saves 4.2% (3.9 to 4.6)" */
static void append_change(GString *sentence, Interval interval)
{
    double sign = interval.ratio > 1 ? 100 : -100;
    double change = sign * (interval.ratio - 1);
    double one = sign * (interval.low - 1);
    double other = sign * (interval.high - 1);
    int decimals = change < 10;
    g_string_append_printf(sentence, "%s %.*f%% (%.*f to %.*f)", sign > 0 ? "costs" : "saves",
                           decimals, change, decimals, fmin(one, other), decimals,
                           fmax(one, other));
}

static bool differs(Verdict verdict)
{
    return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
}

static const char *label_of(StudyView study, guint variant)
{
    return row_at(study.comparisons[0], variant)->label;
}

/* One variant over all workloads, or one workload over all variants. */
typedef struct {
    StudyView study;
    bool is_variant;
    guint index;
} Topic;

static guint topic_size(Topic topic)
{
    return topic.is_variant ? topic.study.count : topic.study.variants;
}

static const Comparison *comparison_of(Topic topic, guint member)
{
    return topic.study.comparisons[topic.is_variant ? member : topic.index];
}

static guint variant_of(Topic topic, guint member)
{
    return topic.is_variant ? topic.index : member;
}

static Verdict verdict_of(Topic topic, guint member)
{
    return row_verdict(comparison_of(topic, member), variant_of(topic, member));
}

static bool has_baseline(Topic topic, guint member)
{
    return !row_at(comparison_of(topic, member), 0)->failure;
}

static char *member_name(Topic topic, guint member)
{
    return topic.is_variant ? workload_label(topic.study, member)
                            : g_strdup(label_of(topic.study, member));
}

/* Adds a clause for the member with this verdict that is furthest from the baseline. */
static void add_extreme(Words *clauses, Topic topic, Verdict verdict)
{
    guint extreme = 0;
    double furthest = 0;
    for (guint member = 0; member < topic_size(topic); member++) {
        double distance =
            fabs(row_estimate(comparison_of(topic, member), variant_of(topic, member)).log_ratio);
        if (verdict_of(topic, member) == verdict && distance > furthest) {
            furthest = distance;
            extreme = member;
        }
    }
    if (furthest == 0)
        return;
    g_autofree char *name = member_name(topic, extreme);
    g_autoptr(GString) change = g_string_new(NULL);
    append_change(change, row_interval(comparison_of(topic, extreme), variant_of(topic, extreme)));
    GString *clause = g_string_new(NULL);
    if (topic.is_variant)
        g_string_printf(clause, "%s on %s", change->str, name);
    else
        g_string_printf(clause, "%s %s", name, change->str);
    g_ptr_array_add(clauses, g_string_free(clause, FALSE));
}

/* Adds a clause for the members with this verdict: by name, or as a count if they are many. */
static void add_group(Words *clauses, Topic topic, Verdict verdict, const char *opening)
{
    g_autoptr(Words) names = words_new();
    for (guint member = 0; member < topic_size(topic); member++)
        if (verdict_of(topic, member) == verdict && has_baseline(topic, member))
            g_ptr_array_add(names, member_name(topic, member));
    if (names->len > MOST_NAMED) {
        words_add_printf(clauses, "%s %u workloads", opening, names->len);
    } else if (names->len) {
        g_autofree char *last = g_ptr_array_steal_index(names, names->len - 1);
        g_autofree char *others = g_strjoinv(", ", words_vector(names));
        words_add_printf(clauses, "%s %s%s%s", opening, others, *others ? " and " : "", last);
    }
}

static void answer_for_variant(Words *answers, Topic topic)
{
    const char *label = label_of(topic.study, topic.index);
    g_autoptr(Words) clauses = words_new();
    Estimate mean = study_mean(topic.study, topic.index);
    if (topic.study.count > 1 && differs(estimate_verdict(mean))) {
        g_autoptr(GString) change = g_string_new(NULL);
        append_change(change, estimate_interval(mean, 0.95));
        words_add_printf(clauses, "%s on the geometric mean", change->str);
    }
    add_extreme(clauses, topic, VERDICT_SLOWER);
    add_extreme(clauses, topic, VERDICT_FASTER);
    add_group(clauses, topic, VERDICT_SAME, "is within 1% on");
    add_group(clauses, topic, VERDICT_UNCLEAR, "is too close to call on");
    g_autofree char *joined = g_strjoinv("; it ", words_vector(clauses));
    const Row *row = row_at(topic.study.comparisons[0], topic.index);
    g_autoptr(Words) differing = keys_that_differ(row, row_at(topic.study.comparisons[0], 0));
    if (clauses->len && differing->len == 1 && words_contain(differing, "freelist") &&
        g_strcmp0(setting_of(row, "freelist"), "off") == 0)
        words_add_printf(answers, "Turning the free list off %s.", joined);
    else if (clauses->len)
        words_add_printf(answers, "Against %s, %s %s.", label_of(topic.study, 0), label, joined);
}

static void answer_for_workload(Words *answers, Topic topic)
{
    g_autoptr(Words) clauses = words_new();
    add_extreme(clauses, topic, VERDICT_FASTER);
    if (!clauses->len)
        WORDS_ADD(clauses, "nothing is surely faster");
    add_extreme(clauses, topic, VERDICT_SLOWER);
    g_autofree char *workload = workload_label(topic.study, topic.index);
    g_autofree char *joined = g_strjoinv("; ", words_vector(clauses));
    if (has_baseline(topic, 0))
        words_add_printf(answers, "On %s, against %s: %s.", workload, label_of(topic.study, 0),
                         joined);
}

/* Any two rows are paired, as all share rounds. A gain that is large but unsure counts too:
 * one noisy row must not pass for the start of a plateau. */
static bool higher_cap_gains(const Comparison *comparison, const size_t *order, guint low)
{
    for (guint high = low + 1; high < comparison->rows->len; high++) {
        Estimate estimate = rows_ratio(row_at(comparison, (guint)order[high]),
                                       row_at(comparison, (guint)order[low]));
        if (estimate_verdict(estimate) == VERDICT_FASTER || estimate.log_ratio < log(LARGE_GAIN))
            return true;
    }
    return false;
}

/* Walks down from the highest cap for as long as nothing is lost. */
static void answer_for_caps(Words *answers, Topic topic, const double *caps, const size_t *order)
{
    const Comparison *comparison = comparison_of(topic, 0);
    guint count = topic.study.variants;
    for (guint i = 0; i < count; i++)
        if (row_at(comparison, i)->failure)
            return;
    guint enough = count - 1;
    while (enough > 0 && !higher_cap_gains(comparison, order, enough - 1))
        enough--;
    g_autofree char *workload = workload_label(topic.study, topic.index);
    if (enough < count - 1)
        words_add_printf(answers, "Caps above %.0f gain nothing measurable on %s.",
                         caps[order[enough]], workload);
}

static void answer_for_failures(Words *answers, StudyView study)
{
    for (guint variant = 0; variant < study.variants; variant++) {
        const char *last_reason = NULL;
        for (guint i = 0; i < study.count; i++) {
            const Row *row = row_at(study.comparisons[i], variant);
            if (row->failure && g_strcmp0(row->failure, last_reason) != 0) {
                words_add_printf(answers, "%s failed on %s: %s.", row->label,
                                 study.comparisons[i]->workload, row->failure);
                last_reason = row->failure;
            }
        }
    }
}

static void answer_for_lone_variant(Words *answers, StudyView study)
{
    for (guint i = 0; i < MIN(study.count, MOST_TOPICS); i++) {
        g_autofree char *time = text_duration(row_ns_per_op(study.comparisons[i], 0));
        g_autofree char *workload = workload_label(study, i);
        if (*time)
            words_add_printf(answers, "%s takes %s an op on %s.", label_of(study, 0), time,
                             workload);
    }
}

/* A replay times only the containers. This is the command that times the program. */
static char *how_to_verify(StudyView study)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "churnbench", "verify");
    bool needs_source = false;
    FOR_EACH (row, study.comparisons[0]->rows)
        FOR_EACH_TEXT (key, value, row->spec->settings)
            needs_source |= key_named(key) && key_named(key)->needs == TAKES_POLICY;
    FOR_EACH (row, study.comparisons[0]->rows) {
        g_autoptr(Spec) spec = spec_with(row->spec, "source", needs_source ? "system" : NULL);
        const Base *base = FIND_IN(bases, spec->head);
        *spec->head = '\0';
        if (base && base->traits & TAKES_POLICY)
            words_take(command,
                       json_object_size(spec->settings) ? spec_text(spec) : g_strdup("name=plain"));
    }
    g_autofree char *line = text_shell_command(words_vector(command));
    return command->len < 4 ? NULL
                            : g_strdup_printf("These are the containers' times alone. To measure "
                                              "the whole program: %s -- COMMAND",
                                              line);
}

Words *study_answers(StudyView study)
{
    Words *answers = words_new();
    answer_for_failures(answers, study);
    for (guint i = 0; i < study.count; i++)
        WORDS_ADD(answers, study.comparisons[i]->remark);
    if (study.variants == 1)
        answer_for_lone_variant(answers, study);
    g_autofree double *values = g_new(double, study.variants);
    g_autofree size_t *order = g_new(size_t, study.variants);
    g_autofree char *key = swept_number(study, values, order);
    bool sweeps_caps = study.variants > 2 && g_strcmp0(key, "maxfreelist") == 0;
    bool by_variant = !sweeps_caps && study.variants - 1 <= MAX(study.count, MOST_NAMED);

    guint topics = by_variant ? study.variants : study.count;
    for (guint index = by_variant; index < MIN(topics, MOST_TOPICS); index++) {
        Topic topic = {study, by_variant, index};
        (by_variant ? answer_for_variant : answer_for_workload)(answers, topic);
        if (sweeps_caps)
            answer_for_caps(answers, topic, values, order);
    }
    if (topics > MOST_TOPICS)
        words_add_printf(answers, "The table has the other %u.", topics - MOST_TOPICS);
    if (study.comparisons[0]->profile)
        words_take(answers, how_to_verify(study));
    return answers;
}

static char *noise_advice(const Results *results)
{
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
    FOR_EACH (comparison, results->comparisons) {
        for (guint row = 1; row < comparison->rows->len; row++) {
            Estimate estimate = row_estimate(comparison, row);
            double needed = number_at(results_find_run(results, comparison->run), "time") *
                            effort_to_settle(estimate);
            if (row_verdict(comparison, row) == VERDICT_UNCLEAR && !isnan(estimate.log_ratio) &&
                !row_at(comparison, row)->is_control)
                g_array_append_val(seconds, needed);
        }
    }
    if (!seconds->len)
        return NULL;
    g_autofree char *typical = text_rounded(gsl_stats_median(doubles(seconds), 1, seconds->len));
    g_autofree char *most = text_rounded(gsl_stats_max(doubles(seconds), 1, seconds->len));
    if (seconds->len == 1)
        return g_strdup_printf(
            "The machine was too noisy to call 1 row; about --time %s would settle it.", most);
    return g_strdup_printf("The machine was too noisy to call %u rows; about --time %s would "
                           "settle half of them, and --time %s all.",
                           seconds->len, typical, most);
}

Words *results_remarks(const Results *results)
{
    Words *remarks = words_new();
    bool passes = true;
    words_extend(remarks, results->gaps);
    words_take(remarks, noise_advice(results));
    words_take(remarks, gate_conclusion(results, &passes));
    return remarks;
}
