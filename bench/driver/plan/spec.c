#include "plan/spec.h"

#include "common/text.h"

enum { LONGEST_SPEC_BYTES = 16384 };

/* What stands between quotes, if they enclose a whole value; `*at` then moves past them. */
static char *unquoted(const char **at)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        const char *start = g_str_has_prefix(*at, quotes[i][0]) ? *at + strlen(quotes[i][0]) : NULL;
        const char *end = start ? strstr(start, quotes[i][1]) : NULL;
        const char *next = end ? end + strlen(quotes[i][1]) : NULL;
        if (next && strchr(",", *(next += strspn(next, " ")))) {
            *at = next;
            return g_strndup(start, (size_t)(end - start));
        }
    }
    return NULL;
}

/* Reads up to the next comma, and leaves `*at` on it. */
static char *read_value(const char **at)
{
    *at += strspn(*at, " ");
    char *quoted = unquoted(at);
    if (quoted)
        return quoted;
    GString *value = g_string_new(NULL);
    for (; **at && **at != ','; ++*at) {
        *at += g_str_has_prefix(*at, "\\,");
        g_string_append_c(value, **at);
    }
    return g_strchomp(g_string_free(value, FALSE));
}

/* Reads `KEY=`, and leaves `*at` after it. */
static char *read_key(const char **at, GError **error)
{
    *at += strspn(*at, " ");
    size_t length = strcspn(*at, "=,");
    if (!length || (*at)[length] != '=')
        return REFUSED(error,
                       "expected KEY=VALUE, not '%.*s' (write a comma within a value as \\,)",
                       (int)strcspn(*at, ","), *at);
    char *key = g_strchomp(g_strndup(*at, length));
    for (char *letter = key; *letter && *letter != '.'; letter++)
        *letter = g_ascii_tolower(*letter);
    *at += length + 1;
    return key;
}

/* The text, less any quotes around all of it, as are left by copying from a command. */
static char *checked(const char *text, GError **error)
{
    if (strlen(text) > LONGEST_SPEC_BYTES)
        return REFUSED(error, "'%.40s...' is over the limit of %d bytes", text, LONGEST_SPEC_BYTES);
    if (!text_check_printable(text, error))
        return NULL;
    const char *end = text;
    g_autofree char *within = unquoted(&end);
    return g_strdup(within && !*end ? within : text);
}

Spec *spec_parse(const char *typed, GError **error)
{
    g_autofree char *text = checked(typed, error);
    if (!text)
        return NULL;
    const char *at = text;
    bool has_head = !g_regex_match_simple("^ *(\\w+|(?i:env|define)\\.[^=,]+) *=", text, 0, 0);
    g_autoptr(Spec) spec = BOXED((Spec){has_head ? read_value(&at) : g_strdup(""), json_object()});
    while (*at) {
        at += *at == ',';
        g_autofree char *key = read_key(&at, error);
        if (!key)
            return NULL;
        if (spec_get(spec, key))
            return REFUSED(error, "'%s' is set twice in '%s'", key, text);
        g_autofree char *value = read_value(&at);
        set_text(spec->settings, key, value);
    }
    return g_steal_pointer(&spec);
}

Spec *spec_copy(const Spec *spec)
{
    return BOXED((Spec){g_strdup(spec->head), json_copy(spec->settings)});
}

void spec_free(Spec *spec)
{
    g_free(spec->head);
    json_decref(spec->settings);
    g_free(spec);
}

const char *spec_get(const Spec *spec, const char *key)
{
    return text_at(spec->settings, key);
}

Spec *spec_with(const Spec *spec, const char *key, const char *value)
{
    Spec *copy = spec_copy(spec);
    json_object_del(copy->settings, key);
    if (value)
        set_text(copy->settings, key, value);
    return copy;
}

static void append_value(GString *text, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_autofree char *within = unquoted(&(const char *){value});
    const char *quote = !within ? "" : *value == '"' ? "'" : "\"";
    if (!within)
        g_string_replace(escaped, ",", "\\,", 0);
    g_string_append_printf(text, "%s%s%s", quote, escaped->str, quote);
}

char *spec_text(const Spec *spec)
{
    GString *text = g_string_new(NULL);
    append_value(text, spec->head);
    FOR_EACH_TEXT (key, value, spec->settings) {
        g_string_append_printf(text, "%s%s=", text->len ? "," : "", key);
        append_value(text, value);
    }
    return g_string_free(text, FALSE);
}

Sweep *sweep_parse(const char *typed, GError **error)
{
    g_autofree char *text = checked(typed, error);
    const char *at = text;
    char *key = text ? read_key(&at, error) : NULL;
    if (!key)
        return NULL;
    if (g_regex_match_simple("(^|,) *\\d+, ?0\\d\\d *(,|$)", at, 0, 0)) {
        g_free(key);
        return REFUSED(error, "'%s': a comma starts a new value, so write 2,000 as 2000", text);
    }
    Sweep *sweep = BOXED((Sweep){key, words_new()});
    do
        words_take(sweep->values, read_value(&at));
    while (*at++);
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    g_free(sweep->key);
    g_ptr_array_unref(sweep->values);
    g_free(sweep);
}
