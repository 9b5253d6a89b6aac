#include "plan/variant.h"

#include "common/files.h"
#include "common/secrets.h"
#include "common/text.h"

enum { MOST_VARIABLES = 100 };

static const double LARGEST_FACTOR = 16;

bool is_source_file(const char *path)
{
    return g_regex_match_simple("\\.(c|cc|cpp)$", path, G_REGEX_RAW, 0);
}

const Key *key_named(const char *name)
{
    size_t stem = strcspn(name, ".");
    g_autofree char *family = g_strdup_printf("%.*s.NAME", (int)stem, name);
    return FIND_IN(keys, name[stem] && name[stem + 1] ? family : name);
}

char *key_values_text(const Key *key)
{
    static const char *const texts[] = {[KEY_COUNT] = "a count",
                                        [KEY_GROWTH] = "a factor or a rule",
                                        [KEY_ALLOCATOR] = "an allocator",
                                        [KEY_TEXT] = "text",
                                        [KEY_PATH] = "a path",
                                        [KEY_COMMAND] = "a program"};
    GString *text = g_string_new(texts[key->type]);
    for (const Choice *choice = key->choices; choice && choice->name; choice++)
        g_string_append_printf(text, "%s%s",
                               !text->len       ? ""
                               : choice[1].name ? ", "
                                                : " or ",
                               choice->name);
    return g_string_free(text, FALSE);
}

const char *key_path_in(const Key *key, const char *value)
{
    if (key->type == KEY_PATH)
        return g_str_equal(value, "system") ? NULL : value;
    if (key->type != KEY_ALLOCATOR)
        return key->type == KEY_COMMAND && memchr(value, '/', strcspn(value, " ")) ? value : NULL;
    value += g_str_has_prefix(value, POOL_PREFIX) ? strlen(POOL_PREFIX) : 0;
    return strchr(value, '/') || strstr(value, ".so") ? value : NULL;
}

static json_t *base_macros(const Base *base)
{
    json_t *macros = json_object();
    g_auto(GStrv) words = g_strsplit_set(base->policy ? base->policy : "", " =", -1);
    for (char **word = words; *word; word += 2) {
        g_autofree char *macro = g_strconcat("POLICY_", word[0], NULL);
        set_text(macros, macro, word[1]);
    }
    return macros;
}

static void set_number(Variant *variant, const char *macro, double number)
{
    g_autofree char *decimal = g_strdup_printf("%.15g", number); /* to C, 010 would be 8 */
    set_text(variant->macros, macro, decimal);
}

static bool apply_growth(Variant *variant, const Key *key, const char *value, GError **error)
{
    const Base *preset = FIND_IN(bases, value);
    if (preset && preset->traits & TAKES_POLICY) {
        g_autoptr(json_t) macros = base_macros(preset);
        for (const char *const *macro =
                 (const char *[]){key->macro, "POLICY_EXTEND_PRESIZES", NULL};
             *macro; macro++)
            if (json_object_set(variant->macros, *macro, json_object_get(macros, *macro)) != 0)
                json_object_del(variant->macros, *macro);
        return true;
    }
    const Choice *rule = FIND_IN(growth_rules, value);
    set_text(variant->macros, key->macro, rule ? rule->macro_value : "GROWTH_FACTOR");
    if (rule)
        return true;
    g_auto(GStrv) terms = g_strsplit(*value ? value : " ", "+", 2);
    double factor = 0;
    int64_t constant = 0;
    if (!text_to_number("", g_strstrip(terms[0]), 1, LARGEST_FACTOR, &factor, NULL) ||
        factor == 1 ||
        (terms[1] && !text_to_integer("", g_strstrip(terms[1]), 0, 1000000, &constant, NULL))) {
        g_autofree char *names = NAMES_IN(growth_rules);
        return BAD_INPUT(error,
                         "growth takes a factor above 1 and up to %g, a factor and a constant "
                         "such as 1.125+6, a preset such as py3.8, or %s; not '%s'",
                         LARGEST_FACTOR, names, value);
    }
    set_number(variant, "POLICY_GROWTH_FACTOR", factor);
    if (terms[1]) {
        set_text(variant->macros, key->macro, "GROWTH_PY39");
        set_number(variant, "POLICY_GROWTH_CONSTANT", (double)constant);
    }
    return true;
}

static bool apply_alloc(Variant *variant, const Key *key, const char *value, GError **error)
{
    const char *name = g_str_equal(value, "pymalloc") ? POOL_PREFIX "glibc" : value;
    bool pooled = g_str_has_prefix(name, POOL_PREFIX);
    if (pooled && !variant_has(variant, TAKES_POOL))
        return BAD_INPUT(error, "alloc=%s means nothing for %s, which allocates for itself", value,
                         variant->spec->head);
    set_number(variant, key->macro, pooled);
    const char *path = key_path_in(key, value);
    variant->allocator =
        path ? &user_allocator : FIND_IN(allocators, name + (pooled ? strlen(POOL_PREFIX) : 0));
    if (path)
        variant->library = g_canonicalize_filename(path, NULL);
    g_autofree char *names = NAMES_IN(allocators);
    return path ? files_check_readable(path, error)
                : variant->allocator ||
                      BAD_INPUT(error,
                                "alloc takes %s, the path of a shared library, pymalloc, "
                                "or " POOL_PREFIX "any of those; not '%s'",
                                names, value);
}

static bool apply_variable(Variant *variant, const char *name, const char *value, GError **error)
{
    if (!variant_has(variant, IS_PROGRAM) &&
        g_regex_match_simple("^(CC|CXX|(C|CXX|CPP|LD)FLAGS|LDLIBS)$", name, 0, 0))
        return BAD_INPUT(error,
                         "env.%s is for the running worker, and does not reach the build; "
                         "the keys cc, cflags and libs do",
                         name);
    g_autofree char *key = g_strconcat("env.", name, NULL);
    secrets_note(key, value);
    /* jemalloc only warns of a misspelt option unless it is told to abort. */
    bool is_jemallocs = g_str_equal(name, "MALLOC_CONF") && *value;
    words_add_printf(variant->environment, "%s=%s%s", name, is_jemallocs ? "abort_conf:true," : "",
                     value);
    return variant->environment->len <= MOST_VARIABLES ||
           BAD_INPUT(error, "more than %d variables", MOST_VARIABLES);
}

static bool refuse_key(const Variant *variant, const char *name, GError **error)
{
    g_autoptr(GString) taken = g_string_new(NULL);
    for (const Key *key = keys; key->name; key++)
        if (variant_has(variant, key->needs))
            text_append_listed(taken, key->name);
    return BAD_INPUT(error,
                     key_named(name) ? "%s means nothing for %s, which takes %s"
                                     : "unknown key '%s'; %s takes %s",
                     name, *variant->spec->head ? variant->spec->head : variant->base->name,
                     taken->str);
}

static bool apply_setting(Variant *variant, const char *name, const char *value, GError **error)
{
    const Key *key = key_named(name);
    if (!key || !variant_has(variant, key->needs))
        return refuse_key(variant, name, error);
    if (g_str_has_prefix(name, "env."))
        return apply_variable(variant, name + strlen("env."), value, error);
    if (g_str_has_prefix(name, "define.")) {
        set_text(variant->macros, name + strlen("define."), value);
        return g_regex_match_simple("^define\\.[A-Za-z_]\\w*$", name, 0, 0) ||
               BAD_INPUT(error, "'%s' is not a macro's name", name + strlen("define."));
    }
    if ((g_str_equal(name, "cflags") || g_str_equal(name, "libs")) && !*value)
        return true; /* the plain build, as one of a sweep's values */
    if ((g_str_equal(name, "cflags") || g_str_equal(name, "libs")) &&
        !g_shell_parse_argv(value, NULL, NULL, NULL))
        return BAD_INPUT(error, "%s has an open quote", name);
    int64_t count = 0;
    const Choice *choice = key->choices ? FIND_IN(key->choices, value) : NULL;
    switch (key->type) {
    case KEY_GROWTH: return apply_growth(variant, key, value, error);
    case KEY_ALLOCATOR: return apply_alloc(variant, key, value, error);
    case KEY_COUNT:
        if (!text_to_integer(name, value, key->low, key->high, &count, error))
            return false;
        set_number(variant, key->macro, (double)count);
        return true;
    default:
        if (choice)
            set_text(variant->macros, key->macro, choice->macro_value);
        g_autofree char *values = key_values_text(key);
        return (key->choices ? choice != NULL : *value != '\0') ||
               BAD_INPUT(error, "%s takes %s, not '%s'", name, values, value);
    }
}

static const Base *base_named(const Spec *spec, GError **error)
{
    const char *head = spec->head;
    bool may_be_gone = spec_get(spec, "rev");
    if (FIND_IN(bases, head))
        return FIND_IN(bases, head);
    if (is_source_file(head))
        return may_be_gone || files_check_readable(head, error) ? &user_base : NULL;
    if (g_file_test(head, G_FILE_TEST_IS_DIR) || (may_be_gone && *head))
        return &user_base;
    g_autofree char *names = NAMES_IN(bases);
    return REFUSED(error,
                   "unknown base '%s'; choose from %s, or name a folder, or a .c, .cc or .cpp file",
                   head, names);
}

Variant *variant_new(const Spec *spec, GError **error)
{
    const Base *base = *spec->head ? base_named(spec, error) : &program_base;
    if (!base)
        return NULL;
    g_autoptr(Variant) variant = BOXED((Variant){spec_copy(spec), spec_text(spec), base,
                                                 base_macros(base), allocators, NULL, words_new()});
    FOR_EACH_TEXT (key, value, spec->settings) {
        if (!apply_setting(variant, key, value, error)) {
            g_prefix_error(error, "%s: ", variant->text);
            return NULL;
        }
    }
    if (!variant->library)
        variant->library = g_strdup(variant->allocator->library);
    return g_steal_pointer(&variant);
}

Variant *variant_parse(const char *text, GError **error)
{
    g_autoptr(Spec) spec = spec_parse(text, error);
    return spec && base_named(spec, error) ? variant_new(spec, error) : NULL;
}

bool variant_uses_pool(const Variant *variant)
{
    const Key *key = key_named("alloc");
    const char *value = text_at(variant->macros, key->macro);
    return variant_has(variant, TAKES_POOL) && g_str_equal(value ? value : key->fallback, "1");
}

Variant *variant_for(const Variant *variant, bool has_threads, GError **error)
{
    if (has_threads && variant_has(variant, STORES_NOTHING))
        return REFUSED(error, "%s serves one thread; leave it out, or use tuned", variant->text);
    bool loses_pool =
        has_threads && variant_uses_pool(variant) && !variant_has(variant, TAKES_PYTHON);
    if (loses_pool && variant_setting(variant, "alloc"))
        return REFUSED(error,
                       "%s: the pool serves one thread; with threads, use alloc=glibc, jemalloc, "
                       "mimalloc or tcmalloc",
                       variant->text);
    Variant *copy = variant_new(variant->spec, NULL);
    if ((copy->has_threads = has_threads))
        set_text(copy->macros, "CORE_THREADS", "1");
    if (loses_pool)
        set_text(copy->macros, "POLICY_POOL", "0");
    return copy;
}

void variant_free(Variant *variant)
{
    spec_free(variant->spec);
    g_free(variant->text);
    json_decref(variant->macros);
    g_free(variant->library);
    g_ptr_array_unref(variant->environment);
    g_free(variant);
}

const char *variant_value(const Variant *variant, const Key *key)
{
    const char *given = variant_setting(variant, key->name);
    if (given || !key->macro || !variant_has(variant, key->needs) ||
        variant_has(variant, IS_PROGRAM))
        return given;
    const char *value = text_at(variant->macros, key->macro);
    value = value ? value : key->fallback;
    for (const Choice *choice = key->choices; choice && choice->name; choice++)
        if (g_str_equal(choice->macro_value, value))
            return choice->name;
    if (key->type == KEY_ALLOCATOR)
        return g_str_equal(value, "1") ? "pymalloc" : "glibc";
    if (key->type == KEY_GROWTH)
        return variant->base == &user_base ? DEFAULT_BASE : variant->base->name;
    return g_ascii_strtoll(value, NULL, 10) < key->low ? NULL : value;
}

const char *variant_why_idle(const Variant *variant, const char *key)
{
    if (g_strv_contains((const char *[]){"maxfreelist", "maxsavesize", "listfreelist", NULL},
                        key) &&
        g_strcmp0(variant_setting(variant, "freelist"), "off") == 0)
        return "the free lists are off";
    bool is_known = variant->allocator != &user_allocator && !variant_has(variant, IS_PROGRAM);
    for (const Allocator *other = allocators; is_known && other->name; other++)
        if (other != variant->allocator && other->variables && g_str_has_prefix(key, "env.") &&
            g_str_has_prefix(key + strlen("env."), other->variables))
            return "only another allocator reads it";
    return NULL;
}
