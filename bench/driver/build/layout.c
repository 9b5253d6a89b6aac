#include "build/layout.h"

#include "build/cache.h"
#include "build/fingerprint.h"

enum { LINE_BYTES = 64, PAGE_LINES = 64, MOST_GAP_LINES = 8, MOST_BSS_GAP_LINES = 1 << 14 };

static bool list_functions(const char *output, void *command, GError **error)
{
    g_autofree char *symbols = command_output(command, NULL, error);
    if (!symbols)
        return false;
    g_autoptr(GRegex) function =
        g_regex_new("^([\\w.]+) [TtW] ", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (g_regex_match(function, symbols, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_string_append_printf(names, "%s%s", names->len ? "\n" : "", name);
    }
    return g_file_set_contents_full(output, names->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* The names of the functions in these object files, one a line. */
static char *functions_in(const Words *objects, GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "nm", "--portability", "--defined-only");
    words_extend(command, objects);
    g_autofree char *key = fingerprint_words(command);
    g_autofree char *path = cache_make(key, ".functions", list_functions, command, error);
    char *functions = NULL;
    if (path)
        g_file_get_contents(path, &functions, NULL, error);
    return functions;
}

bool layout_write(const char *path, const Words *objects, int number, GError **error)
{
    g_autofree char *functions = functions_in(objects, error);
    if (!functions)
        return false;
    g_autofree char *identity = fingerprint_words(objects);
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){g_str_hash(identity), (guint32)number}, 2);
    g_auto(GStrv) names = g_strsplit(functions, "\n", -1);
    guint count = g_strv_length(names);
    g_autofree guint *order = shuffled(count, random);
    g_autoptr(GString) script = g_string_new("SECTIONS { .text.shuffled : {\n");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(script, ". += %d; *(.text.%s)\n",
                               LINE_BYTES * g_rand_int_range(random, 0, MOST_GAP_LINES),
                               names[order[i]]);
    /* The last gap moves code that has no sections of its own, such as libpython's. */
    g_string_append_printf(script, ". += %d; } } INSERT BEFORE .text;\n",
                           LINE_BYTES * g_rand_int_range(random, 0, PAGE_LINES));
    g_string_append_printf(script,
                           "SECTIONS { .data.gap : { QUAD(0); . += %d; } } INSERT BEFORE .data;\n",
                           LINE_BYTES * g_rand_int_range(random, 0, PAGE_LINES));
    /* These take no room in the file. They move zeroed data, and the heap that follows it. */
    for (const char *const *where = (const char *[]){"BEFORE", "AFTER", NULL}; *where; where++)
        g_string_append_printf(
            script, "SECTIONS { .bss.%s (NOLOAD) : { . += %d; } } INSERT %s .bss;\n", *where,
            LINE_BYTES * g_rand_int_range(random, 1, MOST_BSS_GAP_LINES), *where);
    return g_file_set_contents_full(path, script->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}
