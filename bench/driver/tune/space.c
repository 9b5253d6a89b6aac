#include "tune/space.h"

#include "build/core_build.h"
#include "tune/counts.h"

bool space_admits(const Variant *variant, const Workloads *workloads, GError **error)
{
    bool has_threads = false;
    FOR_EACH (workload, workloads)
        has_threads |= workload->threads > 1;
    if (variant_has(variant, IS_PROGRAM))
        return variant_check_installed(variant, error);
    g_autoptr(Variant) built = variant_admitted(variant, has_threads, error);
    return built;
}

static bool check_values(const Study *study, const Sweep *sweep, GError **error)
{
    for (guint i = 0; i < sweep->values->len; i++) {
        g_autoptr(Spec) spec =
            spec_with(study->variants->at[0]->spec, sweep->key, word_at(sweep->values, i));
        g_autoptr(Variant) variant = variant_new(spec, error);
        if (!variant || !space_admits(variant, study->workloads, error))
            return false;
    }
    return true;
}

/* A trace holds only containers, but an allocator serves the whole process: one that wins the
 * replay can lose in the program. */
static guint count_traces(const Study *study)
{
    guint traces = 0;
    FOR_EACH (workload, study->workloads)
        traces += workload->trace != NULL;
    return traces;
}

/* What the other keys are worth depends most on the allocator. The sort is stable. */
static int allocator_first(const void *left, const void *right)
{
    return g_str_equal((*(Sweep *const *)right)->key, "alloc") -
           g_str_equal((*(Sweep *const *)left)->key, "alloc");
}

bool space_add_named(Study *study, char **sweeps, GError **error)
{
    if (!study_add_all(study, "sweep", sweeps, error))
        return false;
    FOR_EACH (sweep, study->sweeps) {
        if (g_str_equal(sweep->key, "alloc") && count_traces(study) == study->workloads->len)
            return BAD_INPUT(error, "a trace holds only containers, so it cannot choose the "
                                    "process's allocator; try `churnbench tune -- COMMAND`");
        if (!check_values(study, sweep, error))
            return false;
    }
    g_ptr_array_sort(&study->sweeps->array, allocator_first);
    return true;
}

void space_add_default(Study *study)
{
    const Variant *start = study->variants->at[0];
    bool takes_policy = !variant_has(start, IS_PROGRAM) || variant_setting(start, "source");
    for (const Key *key = keys; key->name; key++) {
        g_autofree char *text = g_strconcat(key->name, "=", key->tried, NULL);
        g_autoptr(Sweep) sweep = key->tried ? sweep_parse(text, NULL) : NULL;
        if (sweep && variant_has(start, key->needs) &&
            (key->type == KEY_ALLOCATOR ? count_traces(study) == 0
                                        : takes_policy && check_values(study, sweep, NULL)))
            sweeps_add(study->sweeps, g_steal_pointer(&sweep));
    }
    g_ptr_array_sort(&study->sweeps->array, allocator_first);
}

bool space_has_policy_key(const Study *study)
{
    FOR_EACH (sweep, study->sweeps)
        if (is_policy_key(sweep->key))
            return true;
    return false;
}
