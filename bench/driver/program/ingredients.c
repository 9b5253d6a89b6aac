#include "program/ingredients.h"

#include "build/core_build.h"
#include "build/fingerprint.h"
#include "build/toolchain.h"

#include <limits.h>

enum { BUILT_IN_CAP = 2000 };

static const char *const stock_keys[] = {"maxfreelist", "alloc", "python", "exe", "name", NULL};

int64_t ingredient_cap(const Variant *variant)
{
    const char *cap = variant_setting(variant, "maxfreelist");
    return cap && !variant_setting(variant, "source") ? g_ascii_strtoll(cap, NULL, 10) : -1;
}

static bool check_keys(const Variant *variant, GError **error)
{
    if (variant_setting(variant, "alloc") && variant_setting(variant, "env.PYTHONMALLOC"))
        return BAD_INPUT(error, "alloc sets PYTHONMALLOC itself; give one of them");
    if (variant_setting(variant, "source"))
        return !variant_setting(variant, "python") ||
               BAD_INPUT(error, "source and python each name the interpreter; give one of them");
    FOR_EACH_TEXT (key, value, variant->spec->settings)
        if (!g_strv_contains(stock_keys, key) && !g_str_has_prefix(key, "env."))
            return BAD_INPUT(error, "%s needs the interpreter to be rebuilt: add source=system",
                             key);
    return ingredient_cap(variant) <= BUILT_IN_CAP ||
           BAD_INPUT(error,
                     "a stock interpreter's cap can only be lowered from %d; to raise it, "
                     "add source=system",
                     BUILT_IN_CAP);
}

static char *find_executable(const char *name, GError **error)
{
    char *path = g_find_program_in_path(name);
    return path ? path : REFUSED(error, "cannot run '%s': there is no such executable", name);
}

/* A version manager's shim, say, would be timed along with every start. */
char *ingredient_python(const char *name, GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, name, "-c", "import sys; print(sys.executable)");
    const char *path = toolchain_probe(command);
    return path && *path == '/'
               ? g_strdup(path)
               : REFUSED(error, "python=%s is not an interpreter that can be run", name);
}

char *ingredient_allocator(const Variant *variant, GError **error)
{
    const char *flag = variant->allocator->link_flag;
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    words_add_printf(command, flag ? "-print-file-name=lib%s.so" : "-print-file-name=libc.so.6",
                     flag ? flag + strlen("-l") : "");
    if (!variant_check_installed(variant, error))
        return NULL;
    const char *named =
        variant->allocator == &user_allocator ? variant->library : toolchain_probe(command);
    char path[PATH_MAX];
    return named && realpath(named, path) ? g_strdup(path)
                                          : REFUSED(error, "cannot find %s", variant->library);
}

GStrv ingredient_command(const Variant *variant, char *const *typed)
{
    GStrv command = g_strdupv((char **)typed);
    if (variant_setting(variant, "exe")) {
        g_free(command[0]);
        command[0] = g_strdup(variant_setting(variant, "exe"));
    }
    return command;
}

/* Even when all is cached it takes a while, so it lasts as long as the process. */
const Interpreter *ingredient_interpreter(const Variant *variant, const char *own_python,
                                          GError **error)
{
    static GData *known;
    g_autofree char *key = g_strjoin("\n", variant->text, own_python, NULL);
    if (!g_datalist_get_data(&known, key))
        g_datalist_set_data(&known, key, interpreter_build(variant, own_python, error));
    return g_datalist_get_data(&known, key);
}

char *ingredients_admit(const Variant *variant, char *const *typed, GError **error)
{
    const char *python = variant_setting(variant, "python");
    g_auto(GStrv) command = ingredient_command(variant, typed);
    g_autoptr(Words) inputs = words_new();
    const Interpreter *interpreter = NULL;
    if (!check_keys(variant, error) || !words_take(inputs, find_executable(command[0], error)) ||
        (python && !words_take(inputs, ingredient_python(python, error))) ||
        (variant_setting(variant, "alloc") &&
         !words_take(inputs, ingredient_allocator(variant, error))) ||
        (variant_setting(variant, "source") &&
         !(interpreter = ingredient_interpreter(variant, NULL, error))))
        return NULL;
    words_add_all(inputs, (const char *const *)command + 1);
    WORDS_ADD(inputs, interpreter ? interpreter_fingerprint(interpreter) : NULL);
    return fingerprint_words(inputs);
}
