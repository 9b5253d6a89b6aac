#include "common/text.h"

#include <inttypes.h>
#include <math.h>

bool text_check_printable(const char *text, GError **error)
{
    bool printable = g_utf8_validate(text, -1, NULL);
    for (const char *at = text; printable && *at; at = g_utf8_next_char(at))
        printable = !g_unichar_iscntrl(g_utf8_get_char(at));
    g_autofree char *shown = printable ? NULL : g_strescape(text, NULL);
    return printable ||
           BAD_INPUT(error, "'%.200s' is not UTF-8 text, or holds a control character", shown);
}

char *text_clean_line(char *line)
{
    return g_strstrip(line + (g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0));
}

bool text_to_integer(const char *what, const char *text, int64_t low, int64_t high, int64_t *value,
                     GError **error)
{
    return g_ascii_string_to_signed(text, 10, low, high, value, NULL) ||
           BAD_INPUT(error, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                     what, low, high, text);
}

bool text_to_number(const char *what, const char *text, double low, double high, double *value,
                    GError **error)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return (*text && !*end && *value >= low && *value <= high) ||
           BAD_INPUT(error, "%s takes a number from %g to %g, not '%s'", what, low, high, text);
}

void text_append_listed(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

char *text_names(const void *table, size_t row_bytes)
{
    GString *names = g_string_new(NULL);
    for (const char *row = table; *(const char *const *)row; row += row_bytes)
        text_append_listed(names, *(const char *const *)row);
    return g_string_free(names, FALSE);
}

const void *text_find(const void *table, size_t row_bytes, const char *name)
{
    for (const char *row = table; *(const char *const *)row; row += row_bytes)
        if (g_str_equal(*(const char *const *)row, name))
            return row;
    return NULL;
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

char *text_shell_command(char *const *words)
{
    GString *command = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *word = g_utf8_make_valid(*words, -1);
        bool plain =
            *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_+-=,./:")];
        g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
        g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
    }
    return g_string_free(command, FALSE);
}

char *text_rounded(double value)
{
    if (isnan(value))
        return g_strdup("");
    int decimals = value == 0 ? 0 : 2 - (int)floor(log10(fabs(value)));
    return g_strdup_printf("%.*f", CLAMP(decimals, 0, 6), value);
}

static char *with_unit(double value, double step, const char *const *units)
{
    if (isnan(value))
        return g_strdup("");
    for (; fabs(value) >= step && units[1]; units++)
        value /= step;
    g_autofree char *number = text_rounded(value);
    return g_strdup_printf("%s %s", number, *units);
}

char *text_bytes(double bytes)
{
    return with_unit(bytes / 1024, 1024, (const char *[]){"KiB", "MiB", "GiB", NULL});
}

char *text_duration(double ns)
{
    return with_unit(ns, 1000, (const char *[]){"ns", "µs", "ms", "s", NULL});
}
