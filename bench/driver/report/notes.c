/* The sentences that go with an answer. */
#include "analysis/gate.h"
#include "common/text.h"
#include "plan/variant.h"
#include "report/differences.h"
#include "report/sentences.h"
#include "report/shape.h"

#include <math.h>

enum { MOST_OF_A_KIND = 4, MOST_PLATEAUS = 12 };

static const double LARGE_GAIN = 0.95;
static const double NOTABLY_HELD_UP = 0.25;

static void add_failures(Words *cautions, StudyView study)
{
    for (guint variant = 0; variant < study.variants; variant++) {
        const char *last_reason = NULL;
        for (guint i = 0; i < study.count; i++) {
            const Row *row = row_at(study.comparisons[i], variant);
            if (row->failure && g_strcmp0(row->failure, last_reason) != 0) {
                words_add_printf(cautions, "%s failed on %s: %s.", row->label,
                                 study.comparisons[i]->workload, row->failure);
                last_reason = row->failure;
            }
        }
    }
}

/* A label holds only what was typed, so it cannot show that a baseline's setting was not kept. */
static void add_hidden_difference(Words *cautions, StudyView study)
{
    const Row *baseline = row_at(study.comparisons[0], 0);
    FOR_EACH (row, study.comparisons[0]->rows) {
        g_autoptr(Words) differing = keys_that_differ(row, baseline);
        guint before = cautions->len;
        for (guint i = 0; differing->len > 1 && i < differing->len; i++) {
            const char *key = word_at(differing, i);
            const char *value = setting_of(row, key);
            if (spec_get(baseline->spec, key) && !spec_get(row->spec, key) && is_a_choice(row) &&
                (value || !words_contain(differing, "base")))
                words_add_printf(cautions, "The %s%s differs too: %s under %s, but %s under %s.",
                                 g_str_equal(key, "alloc") ? "allocator" : "setting ",
                                 g_str_equal(key, "alloc") ? "" : key, setting_of(baseline, key),
                                 baseline->label, value ? value : "not set", row->label);
        }
        if (cautions->len > before)
            return;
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

/* A preset's label does not say that it had to do without its pool. */
static void add_lost_pools(Words *cautions, StudyView study)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    bool has_threads = false;
    for (guint i = 0; i < study.count; i++)
        has_threads |= study.comparisons[i]->threads > 1;
    FOR_EACH (row, study.comparisons[0]->rows) {
        const Base *base = FIND_IN(bases, row->spec->head);
        if (has_threads && base && base->traits & TAKES_POLICY && !spec_get(row->spec, "alloc"))
            text_append_listed(labels, row->label);
    }
    if (labels->len)
        words_add_printf(cautions,
                         "The pool serves one thread, so with more, glibc takes its place in %s.",
                         labels->str);
}

Words *study_cautions(StudyView study)
{
    Words *cautions = words_new();
    add_failures(cautions, study);
    add_hidden_difference(cautions, study);
    add_lost_pools(cautions, study);
    bool has_replay = false;
    for (guint i = 0; i < study.count; i++) {
        const Comparison *comparison = study.comparisons[i];
        g_autofree char *workload = workload_label(study, i);
        has_replay |= comparison->profile != NULL;
        double held_up = row_metric(row_at(comparison, 0), "held_up_share");
        if (held_up > NOTABLY_HELD_UP)
            words_add_printf(cautions,
                             "On %s, other work held the threads up for %.0f%% of the time. They "
                             "then did not run together, so contention may read low.",
                             workload, 100 * held_up);
        if (comparison->remark && study.count > 1)
            words_add_printf(cautions, "On %s: %s", workload, comparison->remark);
        else
            WORDS_ADD(cautions, comparison->remark);
    }
    if (has_replay)
        words_take(cautions, how_to_verify(study));
    return cautions;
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
static char *plateau(StudyView study, guint index, const size_t *order)
{
    const Comparison *comparison = study.comparisons[index];
    FOR_EACH (row, comparison->rows)
        if (row->failure)
            return NULL;
    guint enough = study.variants - 1;
    while (enough > 0 && !higher_cap_gains(comparison, order, enough - 1))
        enough--;
    g_autofree char *workload = workload_label(study, index);
    const char *cap = setting_of(row_at(comparison, (guint)order[enough]), "maxfreelist");
    return enough < study.variants - 1
               ? g_strdup_printf("Caps above %s gain nothing measurable on %s.", cap, workload)
               : NULL;
}

static void add_steps_in_history(Words *details, StudyView study)
{
    for (guint later = 1; later < study.variants; later++) {
        Estimate step = study_ratio(study, later, later - 1);
        if (!sure_direction(step))
            continue;
        GString *line = g_string_new(NULL);
        g_string_printf(line, "The step from %s to %s ",
                        setting_of(row_at(study.comparisons[0], later - 1), "rev"),
                        setting_of(row_at(study.comparisons[0], later), "rev"));
        append_change(line, step);
        g_string_append(line, study.count > 1 ? " on average." : ".");
        words_take(details, g_string_free(line, FALSE));
    }
}

/* Finishes a sentence about a row, and returns how much it matters; 0 if there is nothing to say.
 */
typedef double (*RowNote)(GString *line, const Comparison *comparison, guint index);

static double note_cause(GString *line, const Comparison *comparison, guint index)
{
    const Cause *cause = cause_of(comparison, index, 0);
    if (!cause)
        return 0;
    const Row *row = row_at(comparison, index);
    const Row *baseline = row_at(comparison, 0);
    g_autofree char *count = text_rounded(row_metric(row, cause->metric));
    g_autofree char *baseline_count = text_rounded(row_metric(baseline, cause->metric));
    append_change(line, row_estimate(comparison, index));
    g_string_append_printf(line, ", and the figures point to %s: %s %s %s against %s.", cause->name,
                           count, cause->units, comparison->is_program ? "a run" : "an op",
                           baseline_count);
    return fabs(row_estimate(comparison, index).log_ratio);
}

static double note_likelihood(GString *line, const Comparison *comparison, guint index)
{
    Estimate estimate = row_estimate(comparison, index);
    Interval interval = estimate_interval(estimate, 0.95);
    g_string_append_printf(line, "is probably %s, at %.3f (%.3f to %.3f).",
                           interval.ratio > 1 ? "slower" : "faster", interval.ratio, interval.low,
                           interval.high);
    return likely_direction(estimate) && !sure_direction(estimate) ? fabs(estimate.log_ratio) : 0;
}

/* A correction matters if it is over 1%, and a good part of the difference. */
static double note_correction(GString *line, const Comparison *comparison, guint index)
{
    Observations seen = rows_observed(row_at(comparison, index), row_at(comparison, 0));
    Estimate estimate = row_estimate(comparison, index);
    g_string_append_printf(line, "is at %.3f, where the plain sums give %.3f: %s.",
                           exp(estimate.log_ratio), exp(estimate.log_ratio + estimate.set_aside),
                           hold_against_alone(&seen) == ALONE_DIFFERS
                               ? "the figure comes from old processes running alone"
                               : "spikes and unlucky processes or layouts were set aside");
    double size = fabs(estimate.set_aside);
    return size > fmax(NEGLIGIBLE, fabs(estimate.log_ratio) / 5) ? size : 0;
}

typedef struct {
    double weight;
    char *text;
} Weighed;

static int heaviest_first(const void *one, const void *other)
{
    double difference = ((const Weighed *)other)->weight - ((const Weighed *)one)->weight;
    return (difference > 0) - (difference < 0);
}

/* Adds the notes of one kind that matter most, and a count of the rest. */
static void add_row_notes(Words *details, StudyView study, RowNote note, const char *rest)
{
    g_autoptr(GArray) notes = g_array_new(FALSE, FALSE, sizeof(Weighed));
    g_autoptr(Words) texts = words_new();
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < study.count; i++) {
        g_autofree char *workload = workload_label(study, i);
        for (guint variant = 1; variant < study.variants; variant++) {
            const Row *row = row_at(study.comparisons[i], variant);
            g_string_printf(line, "On %s, %s ", workload, row->label);
            Weighed weighed = {note(line, study.comparisons[i], variant)};
            if (weighed.weight > 0 && words_take(texts, weighed.text = g_strdup(line->str)))
                g_array_append_val(notes, weighed);
        }
    }
    g_array_sort(notes, heaviest_first);
    guint shown = notes->len > MOST_OF_A_KIND + 1 ? MOST_OF_A_KIND : notes->len;
    for (guint i = 0; i < shown; i++)
        WORDS_ADD(details, g_array_index(notes, Weighed, i).text);
    if (shown < notes->len)
        words_add_printf(details, "%u more rows %s.", notes->len - shown, rest);
}

Words *study_details(StudyView study)
{
    Words *details = words_new();
    g_autofree size_t *order = g_new0(size_t, study.variants);
    g_autofree char *key = study.variants > 2 ? swept_key(study, order) : NULL;
    for (guint i = 0; g_strcmp0(key, "maxfreelist") == 0 && i < MIN(study.count, MOST_PLATEAUS);
         i++)
        words_take(details, plateau(study, i, order));
    if (g_strcmp0(key, "rev") == 0)
        add_steps_in_history(details, study);
    add_row_notes(details, study, note_cause, "have their cause in the table");
    add_row_notes(details, study, note_likelihood, "probably differ, by less");
    add_row_notes(details, study, note_correction, "had smaller corrections of over 1%");
    return details;
}

static char *noise_advice(const Results *results)
{
    guint unclear = 0;
    FOR_EACH (comparison, results->comparisons)
        for (guint row = 1; row < comparison->rows->len; row++)
            unclear += row_verdict(comparison, row) == VERDICT_UNCLEAR &&
                       !isnan(row_estimate(comparison, row).log_ratio) &&
                       !row_at(comparison, row)->is_control;
    return unclear ? g_strdup_printf("%u %s unclear. --precision PERCENT measures on until each "
                                     "interval is that narrow.",
                                     unclear, unclear > 1 ? "rows are" : "row is")
                   : NULL;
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
