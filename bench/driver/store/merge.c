#include "store/merge.h"

#include "common/text.h"

static bool share_a_plan(const json_t *run, const json_t *other)
{
    return g_str_equal(run_text(run, "plan"), run_text(other, "plan")) &&
           number_at(run, "shards") == number_at(other, "shards");
}

bool runs_do_the_same(const json_t *run, const json_t *other)
{
    return share_a_plan(run, other) && number_at(run, "shard") == number_at(other, "shard");
}

const char *runs_differ_in(const json_t *run, const json_t *other)
{
    FOR_EACH_TEXT (name, fingerprint, json_object_get(run, "fingerprints")) {
        const char *theirs = text_at(json_object_get(other, "fingerprints"), name);
        if (theirs && !g_str_equal(theirs, fingerprint))
            return name;
    }
    return NULL;
}

/* A family is an array of the runs that make up one whole. */
static bool may_join(const json_t *family, const json_t *run, Words *gaps)
{
    for (size_t i = 0; i < json_array_size(family); i++)
        if (!share_a_plan(run, json_array_get(family, i)) ||
            runs_do_the_same(run, json_array_get(family, i)))
            return false;
    for (size_t i = 0; i < json_array_size(family); i++) {
        const char *changed = runs_differ_in(run, json_array_get(family, i));
        if (changed) {
            words_add_printf(gaps,
                             "Shard %g is kept apart from shard %g: their %s differs in its code, "
                             "flags or libraries.",
                             number_at(run, "shard"), number_at(json_array_get(family, i), "shard"),
                             changed);
            return false;
        }
    }
    return true;
}

static json_t *families_of(Results *results)
{
    json_t *families = json_array();
    for (size_t i = 0; i < json_array_size(results->runs); i++) {
        json_t *run = json_array_get(results->runs, i);
        size_t place = 0;
        while (!may_join(json_array_get(families, place), run, results->gaps))
            place++;
        if (place == json_array_size(families))
            json_array_append_new(families, json_array());
        json_array_append(json_array_get(families, place), run);
    }
    return families;
}

static void note_missing_shards(Words *gaps, const json_t *family)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    int shards = (int)MIN(number_at(json_array_get(family, 0), "shards"), MOST_SHARDS);
    for (int shard = 1; shard <= shards; shard++) {
        bool found = false;
        for (size_t i = 0; i < json_array_size(family); i++)
            found |= number_at(json_array_get(family, i), "shard") == shard;
        g_autofree char *name = g_strdup_printf("%d/%d", shard, shards);
        if (!found)
            text_append_listed(missing, name);
    }
    if (missing->len)
        words_add_printf(gaps, "Missing shards: %s.", missing->str);
}

static int in_plan_order(const void *left, const void *right)
{
    int one = (*(const Comparison *const *)left)->index;
    int other = (*(const Comparison *const *)right)->index;
    return (one > other) - (one < other);
}

/* Moves the family's comparisons out of `loose`. */
static void add_family(Results *results, Comparisons *loose, const json_t *family, Words *studies)
{
    g_autoptr(Comparisons) members = comparisons_new();
    for (size_t i = 0; i < json_array_size(family); i++) {
        const json_t *run = json_array_get(family, i);
        guint before = members->len;
        for (guint at = loose->len; at-- > 0;)
            if (g_str_equal(loose->at[at]->run, run_text(run, "id")))
                comparisons_add(members, g_ptr_array_steal_index_fast(&loose->array, at));
        if (members->len - before < number_at(run, "planned"))
            words_add_printf(
                results->gaps,
                "Only %u of %g comparisons are finished; add --resume to `%s` for the rest.",
                members->len - before, number_at(run, "planned"), run_text(run, "command"));
    }
    note_missing_shards(results->gaps, family);
    g_ptr_array_sort(&members->array, in_plan_order);
    g_autoptr(json_t) names = json_object();
    FOR_EACH (comparison, members) {
        g_autofree char *study = comparison->study;
        if (!text_at(names, study))
            set_text(names, study, words_add_unique(studies, study));
        comparison->study = g_strdup(text_at(names, study));
    }
    g_ptr_array_extend_and_steal(&results->comparisons->array, &g_steal_pointer(&members)->array);
}

void results_merge(Results *results)
{
    g_autoptr(json_t) families = families_of(results);
    g_autoptr(Comparisons) loose = results->comparisons;
    g_autoptr(Words) studies = words_new();
    results->comparisons = comparisons_new();
    for (size_t i = 0; i < json_array_size(families); i++)
        add_family(results, loose, json_array_get(families, i), studies);
}
