#include "build/layout.h"

#include "build/cache.h"
#include "build/fingerprint.h"

enum { LINE_BYTES = 64, PAGE_LINES = 64, MOST_GAP_LINES = 8, MOST_BSS_GAP_LINES = 1 << 14 };

static bool list_functions(const char *output, void *command, GError **error)
{
    g_autofree char *symbols = command_output(command, NULL, error);
    if (!symbols)
        return false;
    /* Each file's symbols follow a line with its name and a colon. */
    g_autoptr(GRegex) function =
        g_regex_new("^([\\w.]+) [TtW] |:$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (g_regex_match(function, symbols, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_string_append_printf(names, *name ? "%s " : "%s\n", name);
    }
    return g_file_set_contents_full(output, names->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* The names of the functions in these object files, with a line for each file. */
static char *functions_in(const Words *objects, GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "nm", "--portability", "--defined-only");
    words_extend(command, objects);
    g_autofree char *key = fingerprint_words(command);
    g_autofree char *path = cache_make(key, ".names", list_functions, command, error);
    char *functions = NULL;
    if (path)
        g_file_get_contents(path, &functions, NULL, error);
    return functions;
}

/* A file's functions stay together, as in any program. Scattered among the others', they made
 * layouts differ from each other up to four times as much. */
static void place_file(GString *script, char *functions, GRand *random)
{
    g_auto(GStrv) names = g_strsplit(g_strchomp(functions), " ", -1);
    guint count = g_strv_length(names);
    g_autofree guint *order = shuffled(count, random);
    g_string_append_printf(script, ". += %d;\n",
                           LINE_BYTES * g_rand_int_range(random, 0, MOST_GAP_LINES));
    for (guint i = 0; i < count; i++)
        g_string_append_printf(script, "*(.text.%s)\n", names[order[i]]);
}

bool layout_write(const char *path, const Words *objects, int number, GError **error)
{
    g_autofree char *functions = functions_in(objects, error);
    if (!functions)
        return false;
    g_autofree char *identity = fingerprint_words(objects);
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){g_str_hash(identity), (guint32)number}, 2);
    g_auto(GStrv) files = g_strsplit(functions, "\n", -1);
    guint count = g_strv_length(files);
    g_autofree guint *order = shuffled(count, random);
    g_autoptr(GString) script = g_string_new("SECTIONS { .text.shuffled : {\n");
    for (guint i = 0; i < count; i++)
        place_file(script, files[order[i]], random);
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
