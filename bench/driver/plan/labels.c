#include "common/secrets.h"
#include "plan/variant.h"

/* A setting's value, or with a NULL key the head. */
static const char *part_of(const Variant *variant, const char *key)
{
    return key ? variant_setting(variant, key) : variant->spec->head;
}

static bool all_share(const Variants *variants, const char *key, const char *value)
{
    FOR_EACH (other, variants)
        if (g_strcmp0(part_of(other, key), value) != 0)
            return false;
    return true;
}

/* A path loses its folders, unless they are what sets it apart. */
static const char *shortened(const Variants *variants, const char *key, const char *value)
{
    g_assert(value);
    if (key && key_path_in(key_named(key), value) != value)
        return value;
    FOR_EACH (other, variants) {
        const char *theirs = part_of(other, key);
        if (theirs && !g_str_equal(theirs, value) && g_str_equal(basename(theirs), basename(value)))
            return value;
    }
    return *basename(value) ? basename(value) : value;
}

static char *label_for(const Variant *variant, const Variants *variants)
{
    const char *name = variant_setting(variant, "name");
    const char *head = variant->spec->head;
    g_autoptr(Variants) rivals = (Variants *)g_ptr_array_new();
    FOR_EACH (other, variants)
        if (!name || g_strcmp0(variant_setting(other, "name"), name) == 0)
            variants_add(rivals, other);

    g_autoptr(GString) label = g_string_new(name);
    if (!name && !all_share(variants, NULL, head))
        g_string_append(label, shortened(variants, NULL, head));
    FOR_EACH_TEXT (key, value, variant->spec->settings)
        if (!all_share(rivals, key, value))
            g_string_append_printf(label, "%s%s=%s", label->len ? "," : "", key,
                                   shortened(rivals, key, value));
    if (!label->len)
        g_string_append(label, *head ? shortened(variants, NULL, head) : variant->text);
    return secrets_masked(label->len ? label->str : "plain");
}

Words *variant_labels(const Variants *variants)
{
    Words *labels = words_new();
    FOR_EACH (variant, variants) {
        g_autofree char *label = label_for(variant, variants);
        words_add_unique(labels, label);
    }
    return labels;
}
