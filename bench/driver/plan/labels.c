/* A label says only what sets a variant apart from the others in its study. */
#include "plan/study.h"

/* Whether all have this value for `key`, or with a NULL key, this head. */
static bool all_share(GPtrArray *phrases, const char *key, const char *value)
{
    for (guint i = 0; i < phrases->len; i++) {
        const Phrase *phrase = phrases->pdata[i];
        if (g_strcmp0(key ? phrase_get(phrase, key) : phrase->head, value) != 0)
            return false;
    }
    return true;
}

static void append_differences(GString *label, const Phrase *phrase, GPtrArray *others)
{
    for (guint i = 0; i < phrase->settings->len; i++) {
        const Setting *setting = phrase_setting(phrase, i);
        bool is_file =
            g_str_equal(setting->key, "alloc") && !g_str_has_prefix(setting->value, POOL_PREFIX);
        if (!all_share(others, setting->key, setting->value))
            g_string_append_printf(label, "%s%s=%s", label->len ? "," : "", setting->key,
                                   is_file ? basename(setting->value) : setting->value);
    }
}

static char *short_form(const Phrase *phrase, GPtrArray *phrases)
{
    const char *name = phrase_get(phrase, "name");
    g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
    for (guint i = 0; i < phrases->len; i++)
        if (g_strcmp0(phrase_get(phrases->pdata[i], "name"), name) == 0)
            g_ptr_array_add(namesakes, phrases->pdata[i]);

    GString *label = g_string_new(name);
    if (!name && !all_share(phrases, NULL, phrase->head))
        g_string_append(label, basename(phrase->head));
    append_differences(label, phrase, name ? namesakes : phrases);
    if (!label->len)
        g_string_append(label, basename(phrase->head));
    return g_string_free(label, FALSE);
}

Words *labels_for(GPtrArray *phrases)
{
    Words *labels = words_new();
    for (guint i = 0; i < phrases->len; i++) {
        g_autofree char *plain = short_form(phrases->pdata[i], phrases);
        char *label = g_strdup(plain);
        for (int copy = 2; g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL);
             copy++) {
            g_free(label);
            label = g_strdup_printf("%s #%d", plain, copy);
        }
        g_ptr_array_add(labels, label);
    }
    return labels;
}
