/* Sentences derived from verdicts. None claims more than its row's verdict does. */
#include "common/text.h"
#include "report/report.h"
#include "report/table.h"
#include "store/store.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

enum { MOST_SUBJECTS = 12, MOST_NAMED = 3 };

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

static void append_program_share(GString *sentence, const Comparison *comparison, guint variant)
{
    Interval share = row_program_share(comparison, variant);
    if (!isnan(share.ratio))
        g_string_append_printf(sentence, ", an estimated %.2f%% of the program's own time",
                               100 * fabs(share.ratio));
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
} Subject;

static guint subject_size(Subject subject)
{
    return subject.is_variant ? subject.study.count : subject.study.variants;
}

static const Comparison *comparison_of(Subject subject, guint member)
{
    return subject.study.comparisons[subject.is_variant ? member : subject.index];
}

static guint variant_of(Subject subject, guint member)
{
    return subject.is_variant ? subject.index : member;
}

static Verdict verdict_of(Subject subject, guint member)
{
    return row_verdict(comparison_of(subject, member), variant_of(subject, member));
}

static bool has_baseline(Subject subject, guint member)
{
    return !row_at(comparison_of(subject, member), 0)->failure;
}

static char *member_name(Subject subject, guint member)
{
    return subject.is_variant ? workload_label(subject.study, member)
                              : g_strdup(label_of(subject.study, member));
}

/* Adds a clause for the member with this verdict that is furthest from the baseline. */
static void add_extreme(Words *clauses, Subject subject, Verdict verdict)
{
    guint extreme = 0;
    double furthest = 0;
    for (guint member = 0; member < subject_size(subject); member++) {
        double distance = fabs(
            row_estimate(comparison_of(subject, member), variant_of(subject, member)).log_ratio);
        if (verdict_of(subject, member) == verdict && distance > furthest) {
            furthest = distance;
            extreme = member;
        }
    }
    if (furthest == 0)
        return;
    g_autofree char *name = member_name(subject, extreme);
    g_autoptr(GString) change = g_string_new(NULL);
    append_change(change,
                  row_interval(comparison_of(subject, extreme), variant_of(subject, extreme)));
    GString *clause = g_string_new(NULL);
    if (subject.is_variant)
        g_string_printf(clause, "%s on %s", change->str, name);
    else
        g_string_printf(clause, "%s %s", name, change->str);
    append_program_share(clause, comparison_of(subject, extreme), variant_of(subject, extreme));
    g_ptr_array_add(clauses, g_string_free(clause, FALSE));
}

/* Adds a clause for the members with this verdict: by name, or as a count if they are many. */
static void add_group(Words *clauses, Subject subject, Verdict verdict, const char *opening)
{
    g_autoptr(Words) names = words_new();
    for (guint member = 0; member < subject_size(subject); member++)
        if (verdict_of(subject, member) == verdict && has_baseline(subject, member))
            g_ptr_array_add(names, member_name(subject, member));
    if (names->len > MOST_NAMED) {
        words_add_printf(clauses, "%s %u workloads", opening, names->len);
    } else if (names->len) {
        g_autofree char *last = g_ptr_array_steal_index(names, names->len - 1);
        g_autofree char *others = g_strjoinv(", ", words_vector(names));
        words_add_printf(clauses, "%s %s%s%s", opening, others, *others ? " and " : "", last);
    }
}

static void answer_for_variant(Words *answers, Subject subject)
{
    const char *label = label_of(subject.study, subject.index);
    g_autoptr(Words) clauses = words_new();
    Estimate mean = study_mean(subject.study, subject.index);
    if (subject.study.count > 1 && differs(estimate_verdict(mean))) {
        g_autoptr(GString) change = g_string_new(NULL);
        append_change(change, estimate_interval(mean, 0.95));
        words_add_printf(clauses, "%s on the geometric mean", change->str);
    }
    add_extreme(clauses, subject, VERDICT_SLOWER);
    add_extreme(clauses, subject, VERDICT_FASTER);
    add_group(clauses, subject, VERDICT_SAME, "is within 1% on");
    add_group(clauses, subject, VERDICT_UNCLEAR, "is too close to call on");
    g_autofree char *joined = g_strjoinv("; it ", words_vector(clauses));
    if (clauses->len && g_str_equal(label, "freelist=off"))
        words_add_printf(answers, "Turning the free list off %s.", joined);
    else if (clauses->len)
        words_add_printf(answers, "Against %s, %s %s.", label_of(subject.study, 0), label, joined);
}

static void answer_for_workload(Words *answers, Subject subject)
{
    g_autoptr(Words) clauses = words_new();
    add_extreme(clauses, subject, VERDICT_FASTER);
    if (!clauses->len)
        WORDS_ADD(clauses, "nothing is surely faster");
    add_extreme(clauses, subject, VERDICT_SLOWER);
    g_autofree char *workload = workload_label(subject.study, subject.index);
    g_autofree char *joined = g_strjoinv("; ", words_vector(clauses));
    if (has_baseline(subject, 0))
        words_add_printf(answers, "On %s, against %s: %s.", workload, label_of(subject.study, 0),
                         joined);
}

/* Any two rows are paired, as all share rounds. A gain that is large but unsure counts too:
 * one noisy row must not pass for the start of a plateau. */
static bool higher_cap_gains(const Comparison *comparison, const size_t *order, guint low)
{
    for (guint high = low + 1; high < comparison->rows->len; high++) {
        PairedSamples samples = row_samples(comparison, (guint)order[high]);
        samples.baseline = doubles(row_at(comparison, (guint)order[low])->ns_per_op);
        Estimate estimate = paired_ratio(samples);
        if (estimate_verdict(estimate) == VERDICT_FASTER || estimate.log_ratio < log(LARGE_GAIN))
            return true;
    }
    return false;
}

/* Walks down from the highest cap for as long as nothing is lost. */
static void answer_for_caps(Words *answers, Subject subject, const double *caps,
                            const size_t *order)
{
    const Comparison *comparison = comparison_of(subject, 0);
    guint count = subject.study.variants;
    for (guint i = 0; i < count; i++)
        if (row_at(comparison, i)->failure)
            return;
    guint enough = count - 1;
    while (enough > 0 && !higher_cap_gains(comparison, order, enough - 1))
        enough--;
    g_autofree char *workload = workload_label(subject.study, subject.index);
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
    for (guint i = 0; i < MIN(study.count, MOST_SUBJECTS); i++) {
        g_autofree char *time = text_duration(row_ns_per_op(study.comparisons[i], 0));
        g_autofree char *workload = workload_label(study, i);
        if (*time)
            words_add_printf(answers, "%s takes %s an op on %s.", label_of(study, 0), time,
                             workload);
    }
}

Words *study_answers(StudyView study)
{
    Words *answers = words_new();
    answer_for_failures(answers, study);
    if (study.variants == 1)
        answer_for_lone_variant(answers, study);
    g_autofree double *values = g_new(double, study.variants);
    g_autofree size_t *order = g_new(size_t, study.variants);
    g_autofree char *key = swept_number(study, values, order);
    bool sweeps_caps = study.variants > 2 && g_strcmp0(key, "maxfreelist") == 0;
    bool by_variant = !sweeps_caps && study.variants - 1 <= MAX(study.count, MOST_NAMED);

    guint subjects = by_variant ? study.variants : study.count;
    for (guint index = by_variant; index < MIN(subjects, MOST_SUBJECTS); index++) {
        Subject subject = {study, by_variant, index};
        (by_variant ? answer_for_variant : answer_for_workload)(answers, subject);
        if (sweeps_caps)
            answer_for_caps(answers, subject, values, order);
    }
    if (subjects > MOST_SUBJECTS)
        words_add_printf(answers, "The table has the other %u.", subjects - MOST_SUBJECTS);
    return answers;
}

char *noise_advice(const Results *results)
{
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < results->comparisons->len; i++) {
        const Comparison *comparison = results->comparisons->pdata[i];
        for (guint row = 1; row < comparison->rows->len; row++) {
            Estimate estimate = row_estimate(comparison, row);
            double needed = run_number(results_find_run(results, comparison->run), "time") *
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
