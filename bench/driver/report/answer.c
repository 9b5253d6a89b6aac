/* Finds the best of a study's variants by their geometric means, and argues for it. */
#include "common/text.h"
#include "report/differences.h"
#include "report/sentences.h"
#include "report/shape.h"

#include <math.h>

enum { MOST_NAMED = 5 };

/* With no difference shown, an interval that reaches further than this is only noise. */
static const double SMALL_EFFECT = 0.05;

typedef struct {
    StudyView study; /* less the workloads on which everything failed */
    guint *choices;  /* the variants that someone could choose; the first is the reference */
    guint count;
} Field;

/* One variant against another, on a workload or on average. */
typedef struct {
    guint variant, other, workload;
    Estimate estimate;
    bool is_found;
} Contrast;

#define ANY G_MAXUINT

static const Row *row_of(const Field *field, guint workload, guint variant)
{
    return row_at(field->study.comparisons[workload], variant);
}

static const char *label_of(const Field *field, guint variant)
{
    return row_of(field, 0, variant)->label;
}

static Direction mean_direction(const Field *field, guint variant, guint other)
{
    return direction_among(study_ratio(field->study, variant, other), field->count - 1);
}

/* The row that is furthest from `other` in this direction, by the near end of its interval, so that
 * noise does not win. `variant` may be ANY of the choices. */
static Contrast furthest(const Field *field, guint variant, guint other, Direction direction,
                         Direction (*judge)(Estimate))
{
    Contrast found = {0};
    double distance = 0;
    guint searched = variant == ANY ? field->study.count * (field->count - 1) : 1;
    for (guint workload = 0; workload < field->study.count; workload++) {
        for (const guint *each = field->choices; each < field->choices + field->count; each++) {
            if (variant != ANY && *each != variant)
                continue;
            Estimate estimate =
                rows_ratio(row_of(field, workload, *each), row_of(field, workload, other));
            Interval interval = estimate_interval(estimate, 0.95);
            double near_end = direction == COSTS ? interval.low : 1 / interval.high;
            if (judge(estimate) == direction && direction_among(estimate, searched) == direction &&
                near_end > distance) {
                found = (Contrast){*each, other, workload, estimate, true};
                distance = near_end;
            }
        }
    }
    return found;
}

/* " on list-many, through page faults" */
static void append_place(GString *text, const Field *field, Contrast contrast)
{
    g_autofree char *workload = workload_label(field->study, contrast.workload);
    g_string_append_printf(text, " on %s", workload);
    const Cause *cause =
        cause_of(field->study.comparisons[contrast.workload], contrast.variant, contrast.other);
    if (cause)
        g_string_append_printf(
            text, contrast.estimate.log_ratio > 0 ? ", through %s" : ", by avoiding %s",
            cause->name);
}

/* "But it saves 13% (12 to 14) on list-many. " */
static void append_contrast(GString *text, const Field *field, const char *opening,
                            Contrast contrast, guint known)
{
    if (!contrast.is_found)
        return;
    g_string_append_printf(text, "%s%s ", opening,
                           contrast.variant == known ? "it" : label_of(field, contrast.variant));
    append_change(text, contrast.estimate);
    append_place(text, field, contrast);
    g_string_append(text, ". ");
}

/* "costs 21% (20 to 22) on average, and 55% on tuple-churn. " */
static void append_effect(GString *text, const Field *field, guint variant, guint other)
{
    Estimate mean = study_ratio(field->study, variant, other);
    append_change(text, mean);
    Contrast most = {variant, other, 0, mean, true};
    if (field->study.count > 1) {
        most = furthest(field, variant, other, likely_direction(mean), sure_direction);
        g_string_append(text, most.is_found ? " on average, and " : " on average");
        if (most.is_found)
            append_percent(text, exp(most.estimate.log_ratio));
    }
    if (most.is_found)
        append_place(text, field, most);
    g_string_append(text, ". ");
}

typedef struct {
    double bytes, ratio;
} Excess;

/* The most by which a variant's memory lies on one side of another's, on any workload. */
static Excess largest_excess(const Field *field, guint variant, guint other, const char *metric,
                             Direction direction)
{
    Excess largest = {0};
    for (guint workload = 0; workload < field->study.count; workload++) {
        const Row *others = row_of(field, workload, other);
        double bytes = memory_excess(row_of(field, workload, variant), others, metric);
        if ((double)direction * bytes > largest.bytes)
            largest = (Excess){fabs(bytes), 1 + bytes / row_metric(others, metric)};
    }
    return largest;
}

static void append_excess(GString *text, Excess excess)
{
    g_autofree char *bytes = text_bytes(excess.bytes);
    g_string_append(text, bytes);
    if (isfinite(excess.ratio)) {
        append_percent(g_string_append(text, " ("), excess.ratio);
        g_string_append_c(text, ')');
    }
    g_string_append(text, excess.ratio > 1 ? " more" : " less");
}

static void append_memory(GString *text, const Field *field, const char *subject, guint variant)
{
    guint other = field->choices[0];
    if (isnan(row_metric(row_of(field, 0, variant), PEAK_RSS)))
        return;
    Excess more = largest_excess(field, variant, other, PEAK_RSS, COSTS);
    Excess less = largest_excess(field, variant, other, PEAK_RSS, SAVES);
    const char *up_to = field->study.count > 1 ? "up to " : "";
    g_string_append_printf(text, "%s needs ", subject);
    if (more.bytes > 0 && less.bytes > 0) {
        append_excess(g_string_append(text, "from "), less);
        append_excess(g_string_append(text, " to "), more);
    } else if (more.bytes > 0 || less.bytes > 0) {
        append_excess(g_string_append(text, up_to), more.bytes > 0 ? more : less);
    } else {
        g_string_append(text, "about as much");
    }
    g_string_append(text, " memory");

    Excess kept = largest_excess(field, variant, other, RETAINED_RSS, COSTS);
    g_autofree char *kept_bytes = text_bytes(kept.bytes);
    if (kept.bytes > 2 * more.bytes)
        g_string_append_printf(text, " at its peak, but keeps %s%s more afterwards", up_to,
                               kept_bytes);
    double spare = study_spare_share(field->study, variant);
    double others_spare = study_spare_share(field->study, other);
    if (differ_in_capacity(row_of(field, 0, variant), row_of(field, 0, other)) &&
        fabs(spare - others_spare) > SMALL_EFFECT)
        g_string_append_printf(text, ", and leaves %.0f%% of slots spare against %.0f%%",
                               100 * spare, 100 * others_spare);
    g_string_append(text, ". ");
}

/* For when the reference stands: what giving it up would save in memory, if anything. */
static void append_leanest(GString *text, const Field *field, guint known)
{
    guint leanest = field->count == 2 ? field->choices[1] : ANY;
    double most = 0;
    for (guint i = 1; i < field->count; i++) {
#define EXCESS(way) largest_excess(field, field->choices[i], field->choices[0], PEAK_RSS, way).bytes
        if (EXCESS(SAVES) > most && EXCESS(SAVES) > 2 * EXCESS(COSTS)) {
            most = EXCESS(SAVES);
            leanest = field->choices[i];
        }
    }
    if (leanest != ANY)
        append_memory(text, field, leanest == known ? "It" : label_of(field, leanest), leanest);
}

static void append_names(GString *text, const Words *names)
{
    guint named = names->len > MOST_NAMED ? MOST_NAMED - 1 : names->len;
    for (guint i = 0; i < named; i++)
        g_string_append_printf(text, "%s%s",
                               !i                    ? ""
                               : i + 1 == names->len ? " and "
                                                     : ", ",
                               word_at(names, i));
    if (named < names->len)
        g_string_append_printf(text, " and %u more", names->len - named);
}

/* A variant takes the lead only by beating both its holder and the reference. */
static guint find_leader(const Field *field)
{
    guint leader = field->choices[0];
    for (guint i = 1; i < field->count; i++)
        if (mean_direction(field, field->choices[i], leader) == SAVES &&
            mean_direction(field, field->choices[i], field->choices[0]) == SAVES)
            leader = field->choices[i];
    return leader;
}

/* ANY if none is slower than the reference. */
static guint find_slowest(const Field *field)
{
    guint slowest = ANY;
    double most = 0;
    for (guint i = 1; i < field->count; i++) {
        Estimate mean = study_ratio(field->study, field->choices[i], field->choices[0]);
        if (mean_direction(field, field->choices[i], field->choices[0]) == COSTS &&
            mean.log_ratio > most) {
            most = mean.log_ratio;
            slowest = field->choices[i];
        }
    }
    return slowest;
}

static void name_the_fastest(GString *text, const Field *field, guint leader)
{
    g_autoptr(Words) names = words_new();
    WORDS_ADD(names, label_of(field, leader));
    bool is_sure = true;
    for (const guint *each = field->choices; each < field->choices + field->count; each++) {
        if (mean_direction(field, *each, leader) == COSTS)
            is_sure &= sure_direction(study_ratio(field->study, *each, leader)) == COSTS;
        else if (*each != leader)
            WORDS_ADD(names, label_of(field, *each));
    }
    append_names(text, names);
    g_string_append_printf(text, " %s %s%s%s%s.", names->len > 1 ? "are" : "is",
                           is_sure ? "" : "probably ", field->count > 2 ? "fastest" : "faster",
                           field->study.count > 1 ? " on average" : "",
                           names->len > 1 ? ", and cannot be told apart" : "");
}

static void argue_for_change(GString *text, const Field *field, guint leader)
{
    guint reference = field->choices[0];
    g_string_append_printf(text, "Against %s, %s ", label_of(field, reference),
                           field->count > 2 ? label_of(field, leader) : "it");
    append_effect(text, field, leader, reference);
    append_memory(text, field, "It", leader);
    Contrast loss = furthest(field, leader, reference, COSTS, sure_direction);
    Contrast rival = furthest(field, ANY, leader, SAVES, sure_direction);
    if (loss.is_found)
        append_contrast(text, field, "But ", loss, leader);
    else if (rival.is_found)
        append_contrast(text, field, "Against it, ", rival, ANY);
    else if (field->study.count > 1)
        g_string_append(text, "No workload shows a loss. ");
    guint slowest = find_slowest(field);
    if (slowest != ANY) {
        g_string_append_printf(text, "The slowest, %s, ", label_of(field, slowest));
        append_change(text, study_ratio(field->study, slowest, reference));
        g_string_append(text, ". ");
    }
}

static void argue_for_reference(GString *text, const Field *field, guint slowest)
{
    guint reference = field->choices[0];
    const Row *row = row_of(field, 0, slowest);
    g_autoptr(Words) differing = keys_that_differ(row, row_of(field, 0, reference));
    if (field->count > 2)
        g_string_append_printf(text, "Against %s the slowest, %s, ", label_of(field, reference),
                               row->label);
    else if (differing->len == 1 && words_contain(differing, "freelist") &&
             g_strcmp0(setting_of(row, "freelist"), "off") == 0)
        g_string_append(text, "Turning the free list off ");
    else
        g_string_append_printf(text, "Against it, %s ", row->label);
    append_effect(text, field, slowest, reference);
    Contrast gain = furthest(field, ANY, reference, SAVES, sure_direction);
    append_contrast(text, field, "But ", gain, slowest);
    append_leanest(text, field, gain.is_found ? gain.variant : slowest);
}

/* How far from the reference any row's interval reaches. */
static double widest_reach(const Field *field)
{
    double reach = 0;
    for (guint workload = 0; workload < field->study.count; workload++) {
        for (guint i = 1; i < field->count; i++) {
            Estimate estimate = rows_ratio(row_of(field, workload, field->choices[i]),
                                           row_of(field, workload, field->choices[0]));
            Interval interval = estimate_interval(estimate, 0.95);
            reach = fmax(reach, fmax(interval.high - 1, 1 - interval.low));
        }
    }
    return reach;
}

static void answer_a_draw(Answer *answer, const Field *field)
{
    guint reference = field->choices[0];
    Contrast loss = furthest(field, ANY, reference, COSTS, sure_direction);
    Contrast gain = furthest(field, ANY, reference, SAVES, sure_direction);
    double reach = widest_reach(field);
    g_autofree char *opening = g_strdup_printf("Against %s, ", label_of(field, reference));
    if (loss.is_found || gain.is_found) {
        g_string_append(answer->finding, "None is faster on average; it depends on the workload.");
    } else if (reach <= SMALL_EFFECT) {
        g_string_append(answer->finding, "The choice hardly matters for time.");
        g_string_append_printf(answer->grounds, "%s%s changes it by at most %.1f%%. ", opening,
                               field->count > 2 ? "any other" : label_of(field, field->choices[1]),
                               ceil(1000 * reach) / 10);
    } else {
        g_string_append(answer->finding, "It is too close to call.");
        g_string_append_printf(answer->grounds, "%sthe noise could hide a difference of %.0f%%. ",
                               opening, ceil(100 * reach));
        loss = furthest(field, ANY, reference, COSTS, likely_direction);
        gain = furthest(field, ANY, reference, SAVES, likely_direction);
    }
    append_contrast(answer->grounds, field, opening, loss, ANY);
    append_contrast(answer->grounds, field, loss.is_found ? "But " : opening, gain,
                    loss.is_found ? loss.variant : ANY);
    append_leanest(answer->grounds, field, ANY);
}

static void answer_without_rival(Answer *answer, const Field *field)
{
    if (!field->count) {
        g_string_append(answer->finding, "There is nothing to choose from.");
        return;
    }
    g_autoptr(Words) times = words_new();
    for (guint i = 0; i < field->study.count; i++) {
        g_autofree char *time =
            text_duration(row_ns_per_op(field->study.comparisons[i], field->choices[0]));
        g_autofree char *workload = workload_label(field->study, i);
        words_add_printf(times, "%s %s on %s", time,
                         field->study.comparisons[i]->is_program ? "a run" : "an op", workload);
    }
    g_string_append_printf(answer->finding, "%s takes ", label_of(field, field->choices[0]));
    append_names(answer->finding, times);
    g_string_append_c(answer->finding, '.');
}

static bool was_timed(const Row *row)
{
    return row->series[SERIES_NS]->len > 1;
}

Answer study_answer(StudyView study)
{
    g_autofree Comparison **timed = g_new(Comparison *, study.count);
    g_autofree guint *choices = g_new(guint, study.variants);
    Field field = {{timed, 0, study.variants}, choices};
    for (guint i = 0; i < study.count; i++) {
        bool has_times = false;
        FOR_EACH (row, study.comparisons[i]->rows)
            has_times |= was_timed(row);
        if (has_times)
            timed[field.study.count++] = study.comparisons[i];
    }
    for (guint variant = 0; field.study.count && variant < study.variants; variant++) {
        bool stands = is_a_choice(row_of(&field, 0, variant));
        for (guint i = 0; i < field.study.count; i++)
            stands &= was_timed(row_of(&field, i, variant));
        if (stands)
            choices[field.count++] = variant;
    }

    Answer answer = {g_string_new(NULL), g_string_new(NULL)};
    if (field.count < 2) {
        answer_without_rival(&answer, &field);
        return answer;
    }
    guint leader = find_leader(&field);
    guint slowest = find_slowest(&field);
    if (leader != choices[0])
        argue_for_change(answer.grounds, &field, leader);
    else if (slowest != ANY)
        argue_for_reference(answer.grounds, &field, slowest);
    else
        answer_a_draw(&answer, &field);
    if (!answer.finding->len)
        name_the_fastest(answer.finding, &field, leader);
    g_string_truncate(answer.grounds, answer.grounds->len - 1); /* the last sentence's space */
    return answer;
}

void answer_clear(Answer *answer)
{
    g_string_free(answer->finding, TRUE);
    g_string_free(answer->grounds, TRUE);
}
