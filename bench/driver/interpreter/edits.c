#include "interpreter/edits.h"

#include "build/cache.h"
#include "common/files.h"
#include "policy.h"

enum { LARGEST_FILE_BYTES = 16 << 20 };

static const char LISTS[] = "Objects/listobject.c";
static const char TUPLES[] = "Objects/tupleobject.c";

/* CPython's names for a key. The later ones are 3.14's, whose list headers form a chain. */
typedef struct {
    const char *key;
    const char *name;
    const char *used_in;
    bool sizes_an_array;
} Cap;

static const Cap caps[] = {
    {"maxfreelist", "PyTuple_MAXFREELIST", TUPLES, false},
    {"maxfreelist", "Py_tuple_MAXFREELIST", TUPLES, false},
    {"maxsavesize", "PyTuple_MAXSAVESIZE", TUPLES, true},
    {"listfreelist", "PyList_MAXFREELIST", LISTS, true},
    {"listfreelist", "Py_lists_MAXFREELIST", LISTS, false},
};

static const char *const cap_headers[] = {
    "Include/internal/pycore_tuple.h", "Include/internal/pycore_list.h",
    "Include/internal/pycore_freelist.h", "Include/internal/pycore_freelist_state.h"};

/* What list_policy.h reads, and the values that CPython's own code amounts to. */
static const struct {
    const char *name;
    const char *stock;
} growth_macros[] = {
#define STOCK(macro)                                                                               \
    {                                                                                              \
#macro, G_STRINGIFY(macro)                                                                 \
    }
    STOCK(POLICY_GROWTH), STOCK(POLICY_GROWTH_FACTOR),   STOCK(POLICY_GROWTH_CONSTANT),
    STOCK(POLICY_FIRST),  STOCK(POLICY_EXTEND_PRESIZES),
};

/* In each pattern, \K starts the part to replace. WITHIN stays inside one function. */
#define WITHIN(function) "^" function "\\([^;{]*\\{(?:[^\\n]|\\n(?!\\}))*?"
#define COMMENTS "(?:^ */\\*(?:[^*]|\\*(?!/))*\\*/\\n)?"
static const char AFTER_INCLUDES[] = "\\A[\\s\\S]*^#include \"pycore_[^\\n]*\\n\\K";
static const char GROWTH_FORMULA[] =
    WITHIN("list_resize") "\\K" COMMENTS "^ +new_allocated = [^}]*?\\n(?=\\s*if \\(newsize == 0)";
static const char SHRINK_THRESHOLD[] = WITHIN("list_resize") "newsize >= \\K\\(allocated >> 1\\)";
static const char PRESIZING[] = WITHIN("list_preallocate_exact") "\\K" COMMENTS "^ +size = [^;]*;";
static const char LONGEST_NOT_REUSED[] = "\\bsize \\K<(?= PyTuple_MAXSAVESIZE)";

static const char NEW_GROWTH[] =
    "    new_allocated = policy_capacity(Py_SIZE(self), allocated, newsize);\n"
    "    if (!POLICY_ASKS_AGAIN && newsize > 0 && new_allocated == (size_t)allocated) {\n"
    "        Py_SET_SIZE(self, newsize);\n"
    "        return 0;\n"
    "    }\n";

typedef struct {
    const Variant *variant;
    const char *source;
    CapStyle style;
    json_t *edits;
} Editor;

/* A file as edited so far; empty if there is none. */
static char *text_of(const Editor *editor, const char *file)
{
    g_autofree char *path = g_build_filename(editor->source, file, NULL);
    char *text = text_at(editor->edits, file) ? g_strdup(text_at(editor->edits, file))
                                              : files_read(path, LARGEST_FILE_BYTES, NULL);
    return text ? text : g_strdup("");
}

/* Puts `replacement` in place of the first match, and returns what stood there, or NULL. With
 * no replacement it only looks. */
static char *exchange(Editor *editor, const char *file, const char *pattern,
                      const char *replacement)
{
    g_autofree char *text = text_of(editor, file);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, &end))
        return NULL;
    if (replacement) {
        g_autofree char *edited = g_strdup_printf("%.*s%s%s", start, text, replacement, text + end);
        set_text(editor->edits, file, edited);
    }
    return g_strndup(text + start, (gsize)(end - start));
}

static bool replace(Editor *editor, const char *file, const char *pattern, const char *replacement,
                    const char *what, GError **error)
{
    g_autofree char *old = exchange(editor, file, pattern, replacement);
    return old || BAD_INPUT(error, "the policy does not fit this source: cannot find %s in %s",
                            what, file);
}

static bool add_after_includes(Editor *editor, const char *file, const char *lines, GError **error)
{
    return replace(editor, file, AFTER_INCLUDES, lines, "the includes", error);
}

static bool redefine(Editor *editor, const char *file, const char *macro, const char *value,
                     GError **error)
{
    g_autofree char *lines = g_strdup_printf("#undef %.*s\n#define %s %s\n",
                                             (int)strcspn(macro, "("), macro, macro, value);
    return add_after_includes(editor, file, lines, error);
}

/* Sets `found` if the header defines this cap. A cap of 0 would leave an array of no size. */
static bool change_cap(Editor *editor, const Cap *cap, const char *header, const char *value,
                       bool *found, GError **error)
{
    g_autofree char *definition = g_strdup_printf("^# *define +%s +\\K[1-9]\\d*\\b", cap->name);
    g_autofree char *stock = exchange(editor, header, definition, NULL);
    *found |= stock != NULL;
    if (!stock || g_str_equal(stock, value))
        return true;
    gint64 count = g_ascii_strtoll(value, NULL, 10);
    bool outgrows = cap->sizes_an_array && count > g_ascii_strtoll(stock, NULL, 10);
    return outgrows || (editor->style == CAPS_WHERE_DEFINED && count > 0)
               ? replace(editor, header, definition, value, cap->name, error)
               : redefine(editor, cap->used_in, cap->name, value, error);
}

static bool has_free_lists(const Variant *variant)
{
    return g_strcmp0(variant_setting(variant, "freelist"), "off") != 0;
}

static bool edit_cap(Editor *editor, const char *key, GError **error)
{
    const char *value = has_free_lists(editor->variant)
                            ? text_at(editor->variant->macros, key_named(key)->macro)
                            : "0";
    bool found = false;
    for (size_t i = 0; value && i < G_N_ELEMENTS(caps); i++)
        for (size_t h = 0; g_str_equal(caps[i].key, key) && h < G_N_ELEMENTS(cap_headers); h++)
            if (!change_cap(editor, &caps[i], cap_headers[h], value, &found, error))
                return false;
    return !value || found ||
           BAD_INPUT(error, "the policy does not fit this source: no header defines %s", key);
}

static bool edit_free_lists(Editor *editor, GError **error)
{
    /* Until 3.12.5 the longest tuples are kept but not reused. One who names a length means it. */
    if (variant_setting(editor->variant, "maxsavesize"))
        g_free(exchange(editor, TUPLES, LONGEST_NOT_REUSED, "<="));
    /* From 3.14 a list looks in its free list whatever the cap. */
    g_autofree char *looks = exchange(editor, LISTS, "\\b_Py_FREELIST_POP\\(", NULL);
    return edit_cap(editor, "maxfreelist", error) && edit_cap(editor, "maxsavesize", error) &&
           edit_cap(editor, "listfreelist", error) &&
           (has_free_lists(editor->variant) || !looks ||
            redefine(editor, LISTS, "_Py_FREELIST_POP(type, name)", "NULL", error));
}

static bool add_file(Editor *editor, const char *file, const char *ours, GError **error)
{
    g_autofree char *text = files_read_source(ours, error);
    if (text)
        set_text(editor->edits, file, text);
    return text;
}

static bool edit_growth(Editor *editor, GError **error)
{
    json_t *macros = editor->variant->macros;
    g_autoptr(GString) lines = g_string_new("\n");
    bool is_stock = true;
    for (size_t i = 0; i < G_N_ELEMENTS(growth_macros); i++) {
        const char *given = text_at(macros, growth_macros[i].name);
        const char *value = given ? given : growth_macros[i].stock;
        is_stock &= g_str_equal(value, growth_macros[i].stock);
        g_string_append_printf(lines, "#define %s %s\n", growth_macros[i].name, value);
    }
    g_string_append(lines, "#include \"list_policy.h\"\n");
    bool presizes_as_stock = !text_at(macros, "POLICY_FIRST") &&
                             g_strcmp0(text_at(macros, "POLICY_EXTEND_PRESIZES"), "0") != 0;
    return is_stock ||
           (add_file(editor, "Objects/growth.h", "impl/growth.h", error) &&
            add_file(editor, "Objects/list_policy.h", "bench/cpython/list_policy.h", error) &&
            add_after_includes(editor, LISTS, lines->str, error) &&
            replace(editor, LISTS, GROWTH_FORMULA, NEW_GROWTH, "list_resize's formula", error) &&
            (presizes_as_stock ||
             replace(editor, LISTS, PRESIZING, "    size = policy_extended_capacity(size);",
                     "list_preallocate_exact's rounding", error)));
}

static bool edit_shrinking(Editor *editor, GError **error)
{
    const char *divisor = text_at(editor->variant->macros, "POLICY_SHRINK");
    if (!divisor || g_str_equal(divisor, G_STRINGIFY(POLICY_SHRINK)))
        return true;
    g_autofree char *threshold =
        g_str_equal(divisor, "0") ? g_strdup("0") : g_strconcat("allocated / ", divisor, NULL);
    return replace(editor, LISTS, SHRINK_THRESHOLD, threshold, "list_resize's threshold", error);
}

json_t *edits_for_policy(const Variant *variant, const char *source, CapStyle style, GError **error)
{
    if (g_strcmp0(variant_setting(variant, "roundup"), "on") == 0)
        return REFUSED(error, "roundup is for the model only: CPython cannot ask a block's size");
    g_autoptr(json_t) edits = json_object();
    Editor editor = {variant, source, style, edits};
    bool edited = edit_free_lists(&editor, error) && edit_growth(&editor, error) &&
                  edit_shrinking(&editor, error);
    return edited ? g_steal_pointer(&edits) : NULL;
}

json_t *edits_between(const char *before, const char *after)
{
    g_autoptr(json_t) edits = json_object();
    g_autofree char *objects = g_build_filename(after, "Objects", NULL);
    g_autoptr(Words) paths = files_in(objects, "");
    for (guint i = 0; i < paths->len; i++) {
        const char *file = word_at(paths, i) + strlen(after) + 1;
        g_autofree char *old_path = g_build_filename(before, file, NULL);
        g_autofree char *old = files_read(old_path, LARGEST_FILE_BYTES, NULL);
        g_autofree char *new = files_read(word_at(paths, i), LARGEST_FILE_BYTES, NULL);
        if (new &&g_str_has_suffix(file, old ? ".c" : ".h") && g_strcmp0(old, new) != 0)
            set_text(edits, file, new);
    }
    g_autoptr(Words) count = words_new();
    WORDS_ADD(count, "sh", "-c", "diff -rq \"$0\" \"$1\" | wc -l", before, after);
    g_autofree char *differences = command_output(count, NULL, NULL);
    return differences && strtoul(differences, NULL, 10) == json_object_size(edits)
               ? g_steal_pointer(&edits)
               : NULL;
}

bool edits_write(json_t *edits, const char *folder, GError **error)
{
    FOR_EACH_TEXT (file, text, edits) {
        g_autofree char *path = g_build_filename(folder, file, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (!files_make_folder(parent, error) || !files_write(folder, file, text, error))
            return false;
    }
    return true;
}

/* diff's status is 1 when the files differ. */
char *edits_diff(json_t *edits, const char *source, GError **error)
{
    g_autoptr(GString) diff = g_string_new(NULL);
    FOR_EACH_TEXT (file, text, edits) {
        g_autofree char *edited = cache_text(text, ".edited", error);
        g_autoptr(Words) command = words_new();
        WORDS_ADD(command, "sh", "-c",
                  "diff -uN --label \"a/$0\" --label \"b/$0\" \"$0\" \"$1\"; [ $? -le 1 ]", file,
                  edited);
        g_autofree char *hunks = edited ? command_output(command, source, error) : NULL;
        if (!hunks)
            return NULL;
        g_string_append(diff, hunks);
    }
    return g_strdup(diff->str);
}
