#include "plan/variant.h"

#include "common/files.h"
#include "common/text.h"

enum { LARGEST_SOURCE_BYTES = 16 << 20, MOST_VARIABLES = 100 };

static const double LARGEST_FACTOR = 16;
static const char *const shrink_names[] = {[0] = "never", [2] = "half", [4] = "quarter"};

static int by_macro_name(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

static void set_macro(GTree *policy, const char *macro, const char *value)
{
    g_tree_replace(policy, g_strdup(macro), g_strdup(value));
}

static void set_macros(GTree *policy, const char *assignments)
{
    g_auto(GStrv) words = g_strsplit_set(assignments ? assignments : "", " =", -1);
    for (char **word = words; *word; word += 2)
        set_macro(policy, word[0], word[1]);
}

static const Base *find_base(const char *name)
{
    for (const Base *base = bases; base->name; base++)
        if (g_str_equal(base->name, name))
            return base;
    return NULL;
}

static GTree *base_policy(const Base *base)
{
    GTree *policy = g_tree_new_full(by_macro_name, NULL, g_free, g_free);
    const Base *last = base == &user_base ? find_base(DEFAULT_BASE) : base;
    for (const Base *earlier = bases; earlier <= last; earlier++)
        set_macros(policy, earlier->policy);
    set_macros(policy, base->policy);
    return policy;
}

const char *variant_macro(const Variant *variant, const char *macro)
{
    return g_tree_lookup(variant->policy, macro);
}

static bool refuse_value(const Key *key, const char *value, GError **error)
{
    return BAD_INPUT(error, "%s takes %s, not '%s'", key->name, key->values, value);
}

static bool apply_switch(Variant *variant, const Key *key, const char *value, GError **error)
{
    set_macro(variant->policy, key->macro, g_str_equal(value, "on") ? "1" : "0");
    return g_str_equal(value, "on") || g_str_equal(value, "off") || refuse_value(key, value, error);
}

static bool apply_count(Variant *variant, const Key *key, const char *value, GError **error)
{
    int64_t count = 0;
    if (!text_to_integer(key->name, value, key->low, key->high, &count, error))
        return false;
    g_autofree char *decimal = g_strdup_printf("%d", (int)count); /* to C, 010 would be 8 */
    set_macro(variant->policy, key->macro, decimal);
    return true;
}

static bool apply_longest(Variant *variant, const Key *key, const char *value, GError **error)
{
    bool applied = apply_count(variant, key, value, error);
    set_macro(variant->policy, "MAXREUSESIZE", variant_macro(variant, key->macro));
    return applied;
}

static bool apply_shrink(Variant *variant, const Key *key, const char *value, GError **error)
{
    for (size_t divisor = 0; divisor < G_N_ELEMENTS(shrink_names); divisor++) {
        if (g_strcmp0(shrink_names[divisor], value) == 0) {
            set_macro(variant->policy, key->macro, (char[]){(char)('0' + divisor), '\0'});
            return true;
        }
    }
    return refuse_value(key, value, error);
}

static bool apply_growth(Variant *variant, const Key *key, const char *value, GError **error)
{
    const Base *preset = find_base(value);
    if (preset && preset->traits & TAKES_POLICY) {
        g_autoptr(GTree) policy = base_policy(preset);
        set_macro(variant->policy, "GROWTH", g_tree_lookup(policy, "GROWTH"));
        set_macro(variant->policy, "EXTEND_PRESIZES", g_tree_lookup(policy, "EXTEND_PRESIZES"));
        return true;
    }
    set_macros(variant->policy, "EXTEND_PRESIZES=0 GROWTH=GROWTH_FACTOR");
    g_autoptr(GString) names = g_string_new(NULL);
    for (const NamedRule *rule = growth_rules; rule->name; rule++) {
        text_append_listed(names, rule->name);
        if (g_str_equal(rule->name, value)) {
            set_macros(variant->policy, rule->policy);
            return true;
        }
    }
    double factor = 0;
    if (!text_to_number(key->name, value, 1, LARGEST_FACTOR, &factor, NULL) || factor == 1)
        return BAD_INPUT(
            error,
            "growth takes a factor above 1 and up to %g, a preset such as py3.8, or %s; not '%s'",
            LARGEST_FACTOR, names->str, value);
    g_autofree char *decimal = g_strdup_printf("%.15g", factor);
    set_macro(variant->policy, "GROWTH_FACTOR", decimal);
    return true;
}

static bool choose_allocator(Variant *variant, const char *name, GError **error)
{
    g_clear_pointer(&variant->library, g_free);
    if (names_library_file(name)) {
        variant->allocator = &user_allocator;
        variant->library = g_canonicalize_filename(name, NULL);
        return files_check_readable(name, error);
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (variant->allocator = allocators; variant->allocator->name; variant->allocator++) {
        if (g_str_equal(variant->allocator->name, name)) {
            variant->library = g_strdup(variant->allocator->library);
            return true;
        }
        text_append_listed(names, variant->allocator->name);
    }
    return BAD_INPUT(error,
                     "alloc takes %s, the path of a shared library, pymalloc, or " POOL_PREFIX
                     "any of those; not '%s'",
                     names->str, name);
}

static bool apply_alloc(Variant *variant, const Key *key, const char *value, GError **error)
{
    const char *spelled_out = g_str_equal(value, "pymalloc") ? POOL_PREFIX "glibc" : value;
    bool pooled = g_str_has_prefix(spelled_out, POOL_PREFIX);
    if (pooled && !(variant->traits & TAKES_POOL))
        return BAD_INPUT(error, "alloc=%s means nothing for %s, which allocates for itself", value,
                         variant->phrase->head);
    set_macro(variant->policy, key->macro, pooled ? "1" : "0");
    return choose_allocator(variant, spelled_out + (pooled ? strlen(POOL_PREFIX) : 0), error);
}

static bool require_text(Variant *variant, const Key *key, const char *value, GError **error)
{
    (void)variant;
    return *value || refuse_value(key, value, error);
}

const Key variant_keys[] = {
    {"freelist", "on or off", "off compiles the tuple and list free lists out", TAKES_POLICY,
     "FREELIST", .apply = apply_switch},
    {"maxfreelist", "a count", "tuples kept for each length", TAKES_POLICY, "MAXFREELIST", 0,
     1000000000, apply_count},
    {"maxsavesize", "a length", "the longest tuple kept", TAKES_POLICY, "MAXSAVESIZE", 0, 256,
     apply_longest},
    {"listfreelist", "a count", "list headers kept", TAKES_POLICY, "LISTFREELIST", 0, 10000000,
     apply_count},
    {"growth", "a factor or a rule", "how a full list grows", TAKES_POLICY, "GROWTH",
     .apply = apply_growth},
    {"first", "a count", "slots in a list's first buffer", TAKES_POLICY, "FIRST", 1, 1000000,
     apply_count},
    {"shrink", "half, quarter or never", "how empty a list gets before it shrinks", TAKES_POLICY,
     "SHRINK", .apply = apply_shrink},
    {"roundup", "on or off", "use every slot of the block that the allocator gave", TAKES_POLICY,
     "ROUNDUP", .apply = apply_switch},
    {"alloc", "an allocator", "what serves memory", TAKES_ALLOC, "POOL", .apply = apply_alloc},
    {"python", "a program", "the interpreter behind cpython", TAKES_PYTHON, .apply = require_text},
    {"env.NAME", "text", "a variable for this variant's workers alone", .apply = NULL},
    {"name", "text", "the label in tables and charts", .apply = require_text},
    {0}};

static const Key *find_key(const char *name)
{
    for (const Key *key = variant_keys; key->name; key++)
        if (key->apply && g_str_equal(key->name, name))
            return key;
    return NULL;
}

static bool source_mentions(const Variant *variant, const char *word)
{
    g_autofree char *text = files_read(variant->source, LARGEST_SOURCE_BYTES, NULL);
    return text && strstr(text, word);
}

/* A policy key that a user's core never reads would give the same numbers under a new name. */
bool variant_takes(const Variant *variant, const char *name)
{
    const Key *key = find_key(name);
    if (!key || (variant->traits & key->needs) != key->needs)
        return false;
    g_autofree char *macro = g_strconcat("POLICY_", key->macro, NULL);
    return !variant->source || key->needs != TAKES_POLICY || source_mentions(variant, macro);
}

char *variant_value(const Variant *variant, const char *name)
{
    const Key *key = find_key(name);
    if (phrase_get(variant->phrase, name) || !variant_takes(variant, name) || !key->macro)
        return g_strdup(phrase_get(variant->phrase, name));
    const char *value = variant_macro(variant, key->macro);
    if (key->apply == apply_switch)
        return g_strdup(*value == '1' ? "on" : "off");
    if (key->apply == apply_shrink)
        return g_strdup(shrink_names[*value - '0']);
    if (key->apply == apply_alloc)
        return g_strdup(*value == '1' ? "pymalloc" : "glibc");
    if (key->apply == apply_growth)
        return g_strdup(variant->source ? DEFAULT_BASE : variant->base->name);
    return key->low > 0 ? NULL : g_strdup(value);
}

static bool apply_setting(Variant *variant, const Setting *setting, GError **error)
{
    if (g_str_has_prefix(setting->key, "env.") && setting->key[strlen("env.")]) {
        /* getenv finds the first of two, and the user's should win. */
        g_ptr_array_insert(variant->environment, 0,
                           g_strconcat(setting->key + strlen("env."), "=", setting->value, NULL));
        return variant->environment->len <= MOST_VARIABLES ||
               BAD_INPUT(error, "more than %d variables", MOST_VARIABLES);
    }
    const Key *key = find_key(setting->key);
    if (variant_takes(variant, setting->key))
        return key->apply(variant, key, setting->value, error);
    if (key && variant->source && key->macro)
        return BAD_INPUT(error, "%s means nothing for %s, which never reads POLICY_%s", key->name,
                         variant->phrase->head, key->macro);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Key *known = variant_keys; known->name; known++)
        if (!known->apply || variant_takes(variant, known->name))
            text_append_listed(names, known->name);
    return BAD_INPUT(
        error, key ? "%s means nothing for %s, which takes %s" : "unknown key '%s'; %s takes %s",
        setting->key, variant->phrase->head, names->str);
}

static bool choose_base(Variant *variant, GError **error)
{
    const char *head = variant->phrase->head;
    variant->base = g_str_has_suffix(head, ".c") ? &user_base : find_base(head);
    if (!variant->base) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const Base *base = bases; base->name; base++)
            text_append_listed(names, base->name);
        return BAD_INPUT(error, "unknown base '%s'; choose from %s, or a path ending in .c", head,
                         names->str);
    }
    variant->traits = variant->base->traits;
    variant->policy = base_policy(variant->base);
    if (variant->base != &user_base)
        return true;
    variant->source = *head == '-' || *head == '@' ? g_strconcat("./", head, NULL) : g_strdup(head);
    if (!source_mentions(variant, "alloc/memory.h"))
        variant->traits &= ~(unsigned)TAKES_POOL;
    return files_check_readable(head, error);
}

/* Workers inherit nothing that could steer an allocator. jemalloc only warns of a misspelt
 * option unless it is told to abort. */
static void complete_environment(Variant *variant)
{
    if (variant->base->environment)
        WORDS_ADD(variant->environment, variant->base->environment);
    if (g_getenv("LD_LIBRARY_PATH"))
        words_add_printf(variant->environment, "LD_LIBRARY_PATH=%s", g_getenv("LD_LIBRARY_PATH"));
    const char *options = phrase_get(variant->phrase, "env.MALLOC_CONF");
    if (options && *options)
        g_ptr_array_insert(variant->environment, 0,
                           g_strconcat("MALLOC_CONF=abort_conf:true,", options, NULL));
}

Variant *variant_new(const Phrase *phrase, GError **error)
{
    g_autoptr(Variant) variant = g_new0(Variant, 1);
    variant->phrase = phrase_copy(phrase);
    variant->text = phrase_text(phrase);
    variant->environment = words_new();
    if (!choose_base(variant, error) || !choose_allocator(variant, "glibc", error))
        return NULL;
    for (guint i = 0; i < phrase->settings->len; i++) {
        if (!apply_setting(variant, phrase_setting(phrase, i), error)) {
            g_prefix_error(error, "%s: ", variant->text);
            return NULL;
        }
    }
    complete_environment(variant);
    return g_steal_pointer(&variant);
}

Variant *variant_parse(const char *text, GError **error)
{
    g_autoptr(Phrase) phrase = phrase_parse(text, NULL, error);
    return phrase ? variant_new(phrase, error) : NULL;
}

void variant_free(Variant *variant)
{
    phrase_free(variant->phrase);
    g_free(variant->text);
    g_free(variant->source);
    g_clear_pointer(&variant->policy, g_tree_unref);
    g_free(variant->library);
    g_ptr_array_unref(variant->environment);
    g_free(variant);
}
