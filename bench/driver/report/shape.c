#include "report/shape.h"

#include "common/text.h"
#include "plan/catalog.h"

#include <gsl/gsl_sort.h>
#include <math.h>

enum { MOST_ROWS_TO_READ = 60 };

bool is_survey(const Results *results)
{
    guint rows = 0;
    FOR_EACH (comparison, results->comparisons)
        rows += comparison->rows->len;
    return rows > MOST_ROWS_TO_READ &&
           next_study(results, (StudyView){0}).count < results->comparisons->len;
}

char *workload_label(StudyView study, guint index)
{
    const char *text = study.comparisons[index]->workload;
    const char *file = strrchr(text, '/');
    for (guint other = 0; file && other < study.count; other++)
        if (other != index && g_str_has_suffix(study.comparisons[other]->workload, file))
            file = NULL;
    /* In a command, a slash may be anything. Only whole words that look like paths are cut. */
    g_autoptr(GRegex) folders = g_regex_new(study.comparisons[index]->is_program
                                                ? "(?<![^ ])[\\w./-]*/(?=[\\w-]+\\.\\w+( |$))"
                                                : "[^=,]*/",
                                            0, 0, NULL);
    return file ? g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL) : g_strdup(text);
}

Words *keys_that_differ(const Row *row, const Row *other)
{
    Words *differing = words_new();
    g_autoptr(json_t) either = json_copy(row->spec->settings);
    json_object_update(either, other->spec->settings);
    FOR_EACH_TEXT (key, value, either)
        if (!g_str_equal(key, "name") &&
            g_strcmp0(setting_of(row, key), setting_of(other, key)) != 0)
            WORDS_ADD(differing, key);
    if (!g_str_equal(row->spec->head, other->spec->head))
        WORDS_ADD(differing, "base");
    return differing;
}

const char *setting_of(const Row *row, const char *key)
{
    const char *given = spec_get(row->spec, key);
    return given ? given : text_at(json_object_get(row->setup, "settings"), key);
}

bool differ_in_capacity(const Row *row, const Row *other)
{
    g_autoptr(Words) differing = keys_that_differ(row, other);
    return words_contain(differing, "growth") || words_contain(differing, "first") ||
           words_contain(differing, "shrink") || words_contain(differing, "roundup");
}

bool is_a_choice(const Row *row)
{
    const Base *base = FIND_IN(bases, row->spec->head);
    return !row->is_control && !(base && base->traits & STORES_NOTHING);
}

char *swept_key(StudyView study, size_t *order)
{
    const Rows *rows = study.comparisons[0]->rows;
    g_autoptr(Words) first = keys_that_differ(rows->at[0], rows->at[rows->len > 1]);
    const char *key = first->len == 1 ? word_at(first, 0) : NULL;
    bool is_history = g_strcmp0(key, "rev") == 0;
    g_autofree double *values = g_new(double, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(Words) differing = keys_that_differ(rows->at[0], rows->at[i]);
        const char *value = key ? setting_of(rows->at[i], key) : NULL;
        if (!value || differing->len != words_contain(differing, key) ||
            !(is_history || text_to_number(key, value, 0, INFINITY, &values[i], NULL)))
            key = NULL;
        order[i] = i;
    }
    if (key && !is_history)
        gsl_sort_index(order, values, 1, study.variants);
    return g_strdup(key);
}

double study_spare_share(StudyView study, guint variant)
{
    double sum = 0;
    int known = 0;
    for (guint i = 0; i < study.count; i++) {
        double share = row_metric(row_at(study.comparisons[i], variant), "spare_slot_share");
        sum += isnan(share) ? 0 : share;
        known += !isnan(share);
    }
    return known ? sum / known : NAN;
}
