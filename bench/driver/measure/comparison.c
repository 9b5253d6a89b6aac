#include "build/toolchain.h"
#include "measure/core_claim.h"
#include "measure/machine.h"
#include "measure/match.h"
#include "plan/study.h"

#include <inttypes.h>

static const double MEMORY_SHARE = 0.8;

Process *match_start(const Match *match, const Side *side, const char *executable,
                     Addresses addresses)
{
    const Trial *trial = match->trial;
    const WorkloadSettings *settings = &trial->task->settings;
    const Variant *variant = side->entrant->variant;
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, executable, "serve", variant->library, trial->task->phrase->head);
    words_add_printf(command, "%" PRId64, settings->len);
    words_add_printf(command, "%" PRId64, settings->live);
    words_add_printf(command, "%" PRId64, settings->lists);
    words_add_printf(command, "%" PRIu64, trial->seed);
    WORDS_ADD(command, trial->decoded_trace ? trial->decoded_trace : "");
    return process_start(command, variant->environment, trial->limits, addresses);
}

bool side_stands(Side *side, const Process *process)
{
    if (process->failure)
        row_fail(side->row, process->failure);
    return !side->row->failure;
}

static void describe_setup(json_t *setup, const Entrant *entrant)
{
    const Variant *variant = entrant->variant;
    json_t *settings = json_object();
    for (const Key *key = variant_keys; key->name; key++) {
        g_autofree char *value = variant_value(variant, key->name);
        if (value)
            json_object_set_new(settings, key->name, json_string(value));
    }
    json_t *environment = json_array();
    for (guint i = 0; i < variant->environment->len; i++)
        json_array_append_new(environment, json_string(variant->environment->pdata[i]));
    g_autofree char *flags = timed_flags_text();
    const Python *python = variant->traits & TAKES_PYTHON
                               ? toolchain_python(phrase_get(variant->phrase, "python"), NULL)
                               : NULL;
    json_object_update_new(
        setup, json_pack("{s:o, s:o, s:s, s:s, s:s*, s:s*}", "settings", settings, "environment",
                         environment, "compiler",
                         toolchain_version(g_str_has_suffix(variant->base->sources, ".cc")),
                         "flags", flags, "allocator", entrant->allocator, "library_version",
                         python ? python->version
                                : toolchain_pkg_config(variant->base->pkg_config, "--modversion")));
    if (python)
        json_object_set_new(setup, "linked_statically", json_boolean(python->links_statically));
}

static bool is_comparable(const Side *side)
{
    return !side->row->failure && !(side->entrant->variant->traits & STORES_NOTHING);
}

/* Our own cores are believed over a user's. */
static void compare_checksums(Match *match)
{
    const Side *reference = NULL;
    for (const Side *side = match->sides; side < match->sides + match->count; side++)
        if (is_comparable(side) && (!reference || (reference->entrant->variant->source &&
                                                   !side->entrant->variant->source)))
            reference = side;
    for (Side *side = match->sides; reference && side < match->sides + match->count; side++) {
        if (is_comparable(side) && side->checksum != reference->checksum) {
            g_autofree char *reason =
                g_strdup_printf("wrong results: the workload's checksum differs from that under %s",
                                reference->row->label);
            row_fail(side->row, reason);
        }
    }
}

/* Rounds keep every side alive at once. Rather than have the kernel kill whatever it likes, the
 * last sides give way. */
static void fit_in_memory(Match *match)
{
    double room = MEMORY_SHARE * machine_memory_bytes();
    for (Side *side = match->sides; side < match->sides + match->count; side++) {
        double peak = side->row->metrics[METRIC_PEAK_RSS_BYTES];
        if (peak > room)
            row_fail(
                side->row,
                "does not fit in memory beside the variants before it; compare fewer at a time");
        else if (!side->row->failure)
            room -= peak;
    }
}

static Side *enter_sides(Comparison *comparison, GPtrArray *lineup)
{
    g_autoptr(GPtrArray) phrases = g_ptr_array_new();
    for (guint i = 0; i < lineup->len; i++)
        g_ptr_array_add(phrases, ((const Entrant *)lineup->pdata[i])->variant->phrase);
    g_autoptr(Words) labels = labels_for(phrases);
    Side *sides = g_new0(Side, lineup->len);
    for (guint i = 0; i < lineup->len; i++) {
        const Entrant *entrant = sides[i].entrant = lineup->pdata[i];
        sides[i].row = comparison_add_row(comparison, entrant->variant->text, labels->pdata[i]);
        sides[i].pieces_ns = g_array_new(FALSE, FALSE, sizeof(float));
        describe_setup(sides[i].row->setup, entrant);
        if (entrant->failure)
            row_fail(sides[i].row, entrant->failure);
    }
    return sides;
}

Comparison *measure_comparison(GPtrArray *lineup, const Trial *trial)
{
    Comparison *comparison = comparison_new();
    comparison->workload = g_strdup(trial->task->text);
    g_autofree Side *sides = enter_sides(comparison, lineup);
    g_autofree guint *start_order = g_new0(guint, lineup->len);
    Match match = {comparison, trial, sides, lineup->len, start_order};
    g_auto(CoreClaim) claim = core_claim();
    comparison->core = claim.core;

    for (Side *side = sides; side < sides + match.count; side++) {
        if (!side->row->failure)
            measure_memory(&match, side);
        if (!side->row->failure && trial->passes & PASS_COUNTS)
            measure_counts(&match, side);
    }
    compare_checksums(&match);
    fit_in_memory(&match);
    if (trial->passes & PASS_TIME)
        measure_time(&match);
    for (guint i = 0; i < match.count; i++) {
        if (!sides[i].row->failure && trial->passes & PASS_PAUSES)
            measure_pauses(&match, i);
        g_array_unref(sides[i].pieces_ns);
    }
    return comparison;
}
