#include "plan/phrase.h"

#include "common/files.h"
#include "common/text.h"

enum { LONGEST_PHRASE_BYTES = 16384 };

static void setting_free(void *data)
{
    Setting *setting = data;
    g_free(setting->key);
    g_free(setting->value);
    g_free(setting);
}

static Phrase *phrase_new(char *head)
{
    Phrase *phrase = g_new(Phrase, 1);
    phrase->head = head;
    phrase->settings = g_ptr_array_new_with_free_func(setting_free);
    return phrase;
}

void phrase_free(Phrase *phrase)
{
    g_free(phrase->head);
    g_ptr_array_unref(phrase->settings);
    g_free(phrase);
}

static void append(Phrase *phrase, const char *key, const char *value)
{
    Setting setting = {g_strdup(key), g_strdup(value)};
    g_ptr_array_add(phrase->settings, g_memdup2(&setting, sizeof setting));
}

Phrase *phrase_copy(const Phrase *phrase)
{
    Phrase *copy = phrase_new(g_strdup(phrase->head));
    for (guint i = 0; i < phrase->settings->len; i++)
        append(copy, phrase_setting(phrase, i)->key, phrase_setting(phrase, i)->value);
    return copy;
}

const char *phrase_get(const Phrase *phrase, const char *key)
{
    for (guint i = 0; i < phrase->settings->len; i++)
        if (g_str_equal(phrase_setting(phrase, i)->key, key))
            return phrase_setting(phrase, i)->value;
    return NULL;
}

void phrase_set(Phrase *phrase, const char *key, const char *value)
{
    append(phrase, key, value);
    for (guint i = 0; i + 1 < phrase->settings->len; i++)
        if (g_str_equal(phrase_setting(phrase, i)->key, key))
            g_ptr_array_remove_index(phrase->settings, i);
}

char *phrase_text(const Phrase *phrase)
{
    GString *text = g_string_new(NULL);
    text_append_escaped(text, phrase->head);
    for (guint i = 0; i < phrase->settings->len; i++) {
        g_string_append_printf(text, ",%s=", phrase_setting(phrase, i)->key);
        text_append_escaped(text, phrase_setting(phrase, i)->value);
    }
    return g_string_free(text, FALSE);
}

bool names_library_file(const char *value)
{
    return strchr(value, '/') || strstr(value, ".so");
}

static char *located_value(const char *key, const char *value, const char *folder)
{
    const char *prefix = g_str_has_prefix(value, POOL_PREFIX) ? POOL_PREFIX : "";
    bool is_path = g_str_equal(key, "trace") ||
                   (g_str_equal(key, "alloc") && names_library_file(value)) ||
                   (g_str_equal(key, "python") && strchr(value, '/'));
    if (!is_path)
        return g_strdup(value);
    g_autofree char *path = files_resolve(folder, value + strlen(prefix));
    return g_strconcat(prefix, path, NULL);
}

/* Cuts `part` at its `=`, leaving the key in place, and returns the value. */
static char *split_setting(char *part, GError **error)
{
    char *equals = strchr(part, '=');
    if (!equals || equals == part) {
        (void)BAD_INPUT(error, "expected KEY=VALUE, not '%s' (write a comma within a value as \\,)",
                        part);
        return NULL;
    }
    *equals = '\0';
    for (char *at = g_strstrip(part); *at && *at != '.'; at++)
        *at = g_ascii_tolower(*at);
    return g_strstrip(equals + 1);
}

static GStrv split_parts(const char *text, GError **error)
{
    bool fits =
        strlen(text) <= LONGEST_PHRASE_BYTES ||
        BAD_INPUT(error, "'%.40s...' is over the limit of %d bytes", text, LONGEST_PHRASE_BYTES);
    return fits && text_check_printable(text, error) ? text_split_commas(text) : NULL;
}

Phrase *phrase_parse(const char *text, const char *folder, GError **error)
{
    g_auto(GStrv) parts = split_parts(text, error);
    if (!parts)
        return NULL;
    g_autoptr(Phrase) phrase =
        phrase_new(files_resolve(g_str_has_suffix(parts[0], ".c") ? folder : NULL, parts[0]));
    for (char **key = parts + 1; *key; key++) {
        const char *value = split_setting(*key, error);
        if (!value || (phrase_get(phrase, *key) &&
                       !BAD_INPUT(error, "'%s' is set twice in '%s'", *key, text)))
            return NULL;
        g_autofree char *located = located_value(*key, value, folder);
        append(phrase, *key, located);
    }
    return g_steal_pointer(&phrase);
}

Phrase *phrase_parse_sweep(const char *text, const char *folder, GError **error)
{
    g_auto(GStrv) parts = split_parts(text, error);
    const char *first = parts ? split_setting(parts[0], error) : NULL;
    if (!first)
        return NULL;
    Phrase *sweep = phrase_new(g_strdup(parts[0]));
    for (char **part = parts; *part; part++) {
        g_autofree char *located =
            located_value(sweep->head, part == parts ? first : *part, folder);
        append(sweep, sweep->head, located);
    }
    return sweep;
}
