#include "interpreter/interpreter.h"

#include "build/cache.h"
#include "common/files.h"
#include "interpreter/edits.h"
#include "interpreter/installation.h"
#include "interpreter/proof.h"
#include "interpreter/settings.h"
#include "interpreter/tree.h"

struct Interpreter {
    Version version;
    char *packages; /* the text of a .pth file */
    char *source;
    char *tree;
    char *objects; /* named by a hash of the tree's name and the edits */
};

/* Takes out those that cannot be compiled apart from the tree. */
static json_t *take_tree_edits(const Variant *variant, json_t *edits)
{
    json_t *taken = json_object();
    FOR_EACH_TEXT (file, text, edits)
        if (g_str_has_prefix(file, "Include/") || settings_are_profiled(variant))
            set_text(taken, file, text);
    FOR_EACH_TEXT (file, text, taken)
        json_object_del(edits, file);
    return taken;
}

/* The edits to the interpreter's source. A small patch counts as edits too, so that it shares
 * the tree without it. */
static json_t *find_edits(Interpreter *interpreter, const Variant *variant, GError **error)
{
    g_autofree char *plain = origin_folder(variant, error);
    g_autofree char *patched = plain ? origin_patched(variant, plain, error) : NULL;
    if (!patched || !origin_version(patched, &interpreter->version, error))
        return NULL;
    if (settings_are_free_threaded(variant))
        g_strlcat(interpreter->version.brief, "t", sizeof interpreter->version.brief);
    json_t *edits = edits_for_policy(variant, patched, CAPS_WHERE_USED, error);
    g_autoptr(json_t) patch = g_str_equal(plain, patched) ? NULL : edits_between(plain, patched);
    json_object_update_missing(edits, patch);
    interpreter->source = g_strdup(patch ? plain : patched);
    return edits;
}

static bool compile(Interpreter *interpreter, const Variant *variant, const char *own_python,
                    GError **error)
{
    g_autoptr(json_t) edits = find_edits(interpreter, variant, error);
    if (edits)
        interpreter->packages =
            own_python ? installation_packages(own_python, &interpreter->version, error)
                       : g_strdup("");
    if (!interpreter->packages)
        return false;
    g_autofree char *description = g_strconcat("CPython ", interpreter->version.whole, NULL);
    g_autoptr(json_t) tree_edits = take_tree_edits(variant, edits);
    interpreter->tree = tree_build(variant, interpreter->source, tree_edits, description, error);
    if (interpreter->tree)
        interpreter->objects = tree_compile(interpreter->tree, edits, error);
    return interpreter->objects;
}

Interpreter *interpreter_build(const Variant *variant, const char *own_python, GError **error)
{
    g_autoptr(Interpreter) interpreter = g_new0(Interpreter, 1);
    g_autofree char *python = compile(interpreter, variant, own_python, error)
                                  ? interpreter_link(interpreter, 0, error)
                                  : NULL;
    return python && proof_of_policy(variant, python, error) ? g_steal_pointer(&interpreter) : NULL;
}

void interpreter_free(Interpreter *interpreter)
{
    g_free(interpreter->source);
    g_free(interpreter->packages);
    g_free(interpreter->tree);
    g_free(interpreter->objects);
    g_free(interpreter);
}

typedef struct {
    const Interpreter *interpreter;
    guint32 seed;
} Layout;

static bool install(const char *prefix, void *context, GError **error)
{
    const Layout *layout = context;
    const Interpreter *interpreter = layout->interpreter;
    g_autofree char *executable = g_build_filename(prefix, INSTALLED_EXECUTABLE, NULL);
    return installation_make(prefix, interpreter->tree, &interpreter->version,
                             interpreter->packages, error) &&
           tree_link(interpreter->tree, interpreter->objects, layout->seed, executable, error);
}

char *interpreter_link(const Interpreter *interpreter, guint32 seed, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%u", interpreter->objects, interpreter->packages, seed);
    g_autofree char *prefix =
        cache_make(key, ".python", install, &(Layout){interpreter, seed}, error);
    if (!prefix)
        return NULL;
    cache_demote(prefix);
    installation_load(prefix, &interpreter->version);
    return g_build_filename(prefix, INSTALLED_EXECUTABLE, NULL);
}

const char *interpreter_fingerprint(const Interpreter *interpreter)
{
    return basename(interpreter->objects);
}

char *interpreter_patch(const Variant *variant, GError **error)
{
    g_autofree char *plain = origin_folder(variant, error);
    g_autofree char *source = plain ? origin_patched(variant, plain, error) : NULL;
    g_autoptr(json_t) edits =
        source ? edits_for_policy(variant, source, CAPS_WHERE_DEFINED, error) : NULL;
    return edits ? edits_diff(edits, source, error) : NULL;
}
