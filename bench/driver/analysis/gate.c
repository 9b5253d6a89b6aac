#include "analysis/gate.h"

#include <math.h>

GateFinding gate_finding(Gate gate, Estimate estimate)
{
    double limit = 1 + gate.percent / 100;
    if (surely_above(estimate, limit, gate.rows))
        return GATE_FAILS;
    return estimate_interval(estimate, 0.99).high >= limit ? GATE_UNDECIDED : GATE_PASSES;
}

char *gate_conclusion(const Results *results, bool *passes)
{
    const json_t *stored = json_object_get(json_array_get(results->runs, 0), "gate");
    Gate gate = {number_at(stored, "percent"), (size_t)MAX(1, number_at(stored, "rows"))};
    g_autofree char *worst = NULL;
    double worst_ratio = 0;
    int findings[GATE_FAILS + 1] = {0};
    int failed_rows = 0;
    FOR_EACH (comparison, results->comparisons) {
        for (guint i = 0; stored && i < comparison->rows->len; i++) {
            Estimate estimate = row_estimate(comparison, i);
            failed_rows += row_at(comparison, i)->failure != NULL;
            if (i == 0 || row_at(comparison, i)->is_control || isnan(estimate.log_ratio))
                continue;
            findings[gate_finding(gate, estimate)]++;
            Interval interval = estimate_interval(estimate, 0.95);
            if (interval.ratio > worst_ratio) {
                worst_ratio = interval.ratio;
                g_free(worst);
                worst = g_strdup_printf(" The worst row is %s on %s, at %.3f (%.3f to %.3f).",
                                        row_at(comparison, i)->label, comparison->workload,
                                        interval.ratio, interval.low, interval.high);
            }
        }
    }
    *passes = !stored || (!failed_rows && worst_ratio <= 1 + gate.percent / 100);
    if (!stored)
        return NULL;
    GString *sentence = g_string_new(*passes ? "The gate passes: " : "The gate fails: ");
    if (failed_rows)
        g_string_append_printf(sentence, "%d rows could not be measured.", failed_rows);
    else if (findings[GATE_FAILS])
        g_string_append_printf(
            sentence, "%d of %zu rows are surely more than %g%% slower than their baseline.",
            findings[GATE_FAILS], gate.rows, gate.percent);
    else if (findings[GATE_UNDECIDED])
        g_string_append_printf(
            sentence,
            "%d of %zu rows are still undecided at %g%%, so it goes by the best estimate.",
            findings[GATE_UNDECIDED], gate.rows, gate.percent);
    else
        g_string_append_printf(sentence, "no row is more than %g%% slower than its baseline.",
                               gate.percent);
    return g_string_free(g_string_append(sentence, worst ? worst : ""), FALSE);
}
