#include "report/chart_data.h"

enum { LONGEST_LABEL = 60, LONGEST_TITLE = 110 };

/* gnuplot ends a field at a double quote and a string at a single one, breaks the line at a
 * backslash and n, and copies "&#x" into the SVG as it is. */
static char *harmless(const char *text, glong longest, const char *suffix)
{
    static const char *const stand_ins[][2] = {{"\"", "”"},        {"'", "’"},  {"\\", "∖"},
                                               {"&#", "&\u200b#"}, {"\t", " "}, {"\n", " "},
                                               {"\r", " "}};
    GString *safe = g_string_new(text);
    glong length = g_utf8_strlen(text, -1);
    if (length > longest) {
        g_autofree char *start = g_utf8_substring(text, 0, longest / 2);
        g_string_printf(safe, "%s…%s%s", start,
                        g_utf8_offset_to_pointer(text, length - longest / 3), suffix);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        g_string_replace(safe, stand_ins[i][0], stand_ins[i][1], 0);
    return g_string_free(safe, FALSE);
}

char *chart_label(const char *text, guint number)
{
    g_autofree char *suffix = g_strdup_printf(" [%u]", number + 1);
    return harmless(text, LONGEST_LABEL, suffix);
}

void sketch_set_number(Sketch *sketch, const char *name, double value)
{
    g_string_append_printf(sketch->settings, "%s = %g\n", name, value);
}

void sketch_set_text(Sketch *sketch, const char *name, const char *text)
{
    g_autofree char *safe = harmless(text, G_MAXLONG, "");
    g_string_append_printf(sketch->settings, "%s = '%s'\n", name, safe);
}

Sketch sketch_new(const char *template, const char *title, const char *subtitle)
{
    Sketch sketch = {template, g_strdup(title), g_string_new(NULL), g_string_new(NULL)};
    g_autofree char *heading = harmless(title, LONGEST_TITLE, "");
    g_autofree char *subheading = harmless(subtitle, 2L * LONGEST_TITLE, "");
    sketch_set_text(&sketch, "heading", heading);
    sketch_set_text(&sketch, "subheading", subheading);
    return sketch;
}

void sketch_clear(Sketch *sketch)
{
    g_free(sketch->title);
    g_string_free(sketch->settings, TRUE);
    g_string_free(sketch->data, TRUE);
}
