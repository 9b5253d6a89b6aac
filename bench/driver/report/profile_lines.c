#include "report/report.h"

static void add_shares(Words *lines, const char *heading, const json_t *profile, const char *key,
                       const char *total_key)
{
    double total = number_at(profile, total_key);
    GString *line = g_string_new(heading);
    const char *bin = NULL;
    const json_t *count = NULL;
    const char *separator = " ";
    json_object_foreach (json_object_get(profile, key), bin, count) {
        g_string_append_printf(line, "%s%s: %.1f%%", separator, bin,
                               total > 0 ? 100 * json_number_value(count) / total : 0);
        separator = ", ";
    }
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

Words *free_list_lines(const json_t *profile)
{
    const json_t *lists = json_object_get(profile, "tuple_free_lists");
    double all_hits = 0;
    for (size_t i = 0; i < json_array_size(lists); i++)
        all_hits += number_at(json_array_get(lists, i), "hits");
    Words *lines = words_new();
    if (json_array_size(lists))
        WORDS_ADD(lines, "Tuple free lists by length, at CPython's own cap:",
                  "length        hits      misses  greatest depth  hits up to here");
    double so_far = 0;
    for (size_t i = 0; i < json_array_size(lists); i++) {
        const json_t *list = json_array_get(lists, i);
        so_far += number_at(list, "hits");
        if (number_at(list, "hits") + number_at(list, "misses") > 0)
            words_add_printf(lines, "%6.0f %11.0f %11.0f %15.0f %15.1f%%",
                             number_at(list, "length"), number_at(list, "hits"),
                             number_at(list, "misses"), number_at(list, "greatest_depth"),
                             100 * so_far / MAX(1, all_hits));
    }
    return lines;
}

Words *profile_lines(const json_t *profile)
{
#define COUNT(key) number_at(profile, key)
    Words *lines = words_new();
    words_add_printf(
        lines,
        "Python 3.%.0f ran for %.2f s of processor time in all while recorded, with %.0f "
        "full collections.",
        COUNT("python_minor"), COUNT("microseconds") / 1e6, COUNT("collections"));
    words_add_printf(lines, "%.0f tuples, at most %.0f alive at once; %.0f were resized.",
                     COUNT("tuples"), COUNT("peak_live_tuples"), COUNT("tuple_resizes"));
    add_shares(lines, "Tuples by length:", profile, "tuple_lengths", "tuples");
    add_shares(lines, "Tuples by lifetime, in tuples born meanwhile:", profile, "tuple_lifetimes",
               "tuples");
    words_add_printf(
        lines, "%.0f lists, the longest of %.0f items; their buffers grew or shrank %.0f times.",
        COUNT("lists"), COUNT("longest_list"), COUNT("list_resizes"));
    add_shares(lines, "Lists by final length:", profile, "list_lengths", "lists");
    words_add_printf(lines, "Approximated: %.0f presized buffers are replayed full.",
                     COUNT("presized_lists"));
    if (json_object_get(profile, "guessed_steps"))
        words_add_printf(
            lines, "Approximated: the sizes of %.0f extends and cuts are inferred from capacities.",
            COUNT("guessed_steps"));
    words_add_printf(
        lines,
        "Left out: %.0f instances of subclasses, and %.0f growing buffers whose list is unknown.",
        COUNT("subclass_instances"), COUNT("ownerless_buffers"));
    if (json_is_true(json_object_get(profile, "cut_short")))
        WORDS_ADD(
            lines,
            "A process ended abruptly, so the final lengths of its surviving lists are missing.");
    g_autoptr(Words) by_length = free_list_lines(profile);
    words_extend(lines, by_length);
    return lines;
}
