#include "build/recipe.h"

#include "build/cache.h"
#include "build/compile.h"
#include "build/core_build.h"
#include "build/fingerprint.h"
#include "build/layout.h"
#include "build/toolchain.h"
#include "common/files.h"

static const char worker_sources[] = "channel.c start.c serve.c stopwatch.c counts.c workloads";

/* What check/heap_watch.c needs the linker's help to stand in for. */
static const char wrap_flag[] = "-Wl,--wrap=sdallocx,--wrap=xallocx,--wrap=mmap,--wrap=munmap,"
                                "--wrap=pool_allocate,--wrap=pool_resize,--wrap=pool_free";

Words *worker_environment(const Variant *variant)
{
    Words *environment = words_new();
    words_extend(environment, variant->environment); /* getenv finds the first of two */
    WORDS_ADD(environment, variant->base->environment);
    if (g_getenv("LD_LIBRARY_PATH"))
        words_add_printf(environment, "LD_LIBRARY_PATH=%s", g_getenv("LD_LIBRARY_PATH"));
    return environment;
}

/* `names` are files and folders of bench/worker/. Never sanitized: the core is what is tested. */
static bool add_ours(Recipe *recipe, const char *names, WorkerKind kind, const json_t *macros,
                     GError **error)
{
    g_autofree char *folder = files_source("bench/worker");
    g_autoptr(Words) paths = sources_in(folder, names);
    g_autoptr(Words) flags = core_flags(NULL, kind);
    for (guint i = 0; i < paths->len; i++)
        if (!words_take(recipe->objects,
                        compile_source(&(Source){word_at(paths, i), NULL, flags, macros}, error)))
            return false;
    return true;
}

/* A shared library, because linking C++ into every layout would take three times as long. */
static char *build_shim(GError **error)
{
    if (!toolchain_pkg_config("benchmark", "--modversion")) {
        (void)BROKEN(error, "Google Benchmark is not installed: sudo apt-get install "
                            "libbenchmark-dev pkg-config");
        return NULL;
    }
    g_autoptr(Words) flags = words_new();
    words_add_split(flags, toolchain_pkg_config("benchmark", "--cflags"));
    WORDS_ADD(flags, "-O2", "-fPIC");
    g_autofree char *path = files_source("bench/worker/shim.cc");
    g_autoptr(Words) command = toolchain_compiler(NULL, true);
    if (!words_take(command, compile_source(&(Source){path, NULL, flags}, error)))
        return NULL;
    WORDS_ADD(command, "-shared", "-Xlinker", "-rpath", "-Xlinker",
              toolchain_pkg_config("benchmark", "--variable=libdir"));
    words_add_split(command, toolchain_pkg_config("benchmark", "--libs"));
    g_autofree char *fingerprint = fingerprint_words(command);
    return cache_command(fingerprint, ".so", command, error);
}

static void add_plain_macros(json_t *macros, const Variant *variant)
{
    g_autoptr(Words) environment = worker_environment(variant);
    g_autoptr(GString) variables = g_string_new(NULL);
    for (guint i = 0; i < environment->len; i++) {
        g_autofree char *variable = g_strescape(word_at(environment, i), NULL);
        g_string_append_printf(variables, "\"%s\",", variable);
    }
    g_autofree char *library = g_strescape(variant->library, NULL);
    json_object_update_new(macros, json_pack("{s:s++, s:s}", "VARIANT_LIBRARY", "\"", library, "\"",
                                             "VARIANT_ENVIRONMENT", variables->str));
}

static bool add_worker(Recipe *recipe, const Variant *variant, WorkerKind kind,
                       const char *workload, GError **error)
{
    g_autoptr(json_t) macros = json_object();
    if (variant->has_threads)
        set_text(macros, "CORE_THREADS", "1");
    g_autoptr(Words) flags = core_flags(NULL, WORKER_TIMED);
    Source users = {workload, NULL, flags, macros, .is_users = true};
    if (!add_ours(recipe, worker_sources, WORKER_TIMED, macros, error) ||
        (workload && !words_take(recipe->objects, compile_source(&users, error))))
        return false;
    if (kind >= WORKER_INSPECTOR)
        return add_ours(recipe, "inspector_main.c explain.c check", WORKER_INSPECTOR, macros,
                        error);
    if (kind == WORKER_PLAIN)
        add_plain_macros(macros, variant);
    return add_ours(recipe, kind == WORKER_PLAIN ? "plain_main.c" : "timed_main.c", WORKER_TIMED,
                    macros, error);
}

/* A user's flags can name archives and scripts, which only the linker can list. */
static bool take_fingerprint(Recipe *recipe, const char *compiler, bool has_users_flags,
                             GError **error)
{
    g_autoptr(Words) inputs = words_new();
    words_extend(inputs, recipe->link_command);
    if (has_users_flags) {
        WORDS_ADD(inputs, "-Wl,--trace", "-o", "/dev/null");
        g_autofree char *listing = command_output(inputs, NULL, error);
        if (!listing)
            return false;
        g_auto(GStrv) files = g_strsplit(listing, "\n", -1);
        words_add_all(inputs, (const char *const *)files);
    }
    WORDS_ADD(inputs, toolchain_version(compiler, false));
    recipe->fingerprint = fingerprint_words(inputs);
    return true;
}

Recipe *recipe_new(const Variant *variant, WorkerKind kind, const char *workload, GError **error)
{
    const char *compiler = variant_setting(variant, "cc");
    g_autoptr(Recipe) recipe = BOXED((Recipe){words_new(), toolchain_compiler(compiler, false)});
    g_autoptr(Words) libraries = words_new();
    if (!core_compile(variant, kind, recipe->objects, libraries, error) ||
        !add_worker(recipe, variant, kind, workload, error) ||
        !words_take(libraries, build_shim(error)))
        return NULL;

    Words *command = recipe->link_command;
    words_extend(command, recipe->objects);
    words_extend(command, libraries);
    guint ours = command->len;
    for (const char *const *name = (const char *[]){"CFLAGS", "LDFLAGS", "LDLIBS", NULL}; *name;
         name++)
        words_add_split(command, g_getenv(*name));
    words_add_split(command, variant_setting(variant, "cflags"));
    words_add_split(command, variant_setting(variant, "libs"));
    bool has_users_flags = command->len > ours;
    WORDS_ADD(command, "-lm", "-fno-lto", "-Wl,--allow-shlib-undefined,-z,now",
              kind >= WORKER_INSPECTOR ? wrap_flag : NULL, sanitizer_flag(variant, kind));
    return take_fingerprint(recipe, compiler, has_users_flags, error) ? g_steal_pointer(&recipe)
                                                                      : NULL;
}

void recipe_free(Recipe *recipe)
{
    g_ptr_array_unref(recipe->objects);
    g_ptr_array_unref(recipe->link_command);
    g_free(recipe->fingerprint);
    g_free(recipe);
}

typedef struct {
    const Recipe *recipe;
    int layout;
} Link;

static bool link_worker(const char *output, void *context, GError **error)
{
    const Link *link = context;
    g_autoptr(Words) command = words_new();
    words_extend(command, link->recipe->link_command);
    WORDS_ADD(command, "-o", output);
    g_autofree char *script = g_strconcat(output, ".ld", NULL);
    if (link->layout != NO_LAYOUT) {
        if (!layout_write(script, link->recipe->objects, link->layout, error))
            return false;
        WORDS_ADD(command, "-Xlinker", "-T", "-Xlinker", script);
    }
    bool is_linked = command_run(command, NULL, error);
    files_remove(script);
    return is_linked;
}

/* An executable names the libraries that it loads, so their paths count too. */
char *recipe_link(const Recipe *recipe, int layout, GError **error)
{
    g_autoptr(GString) key = g_string_new(recipe->fingerprint);
    g_string_append_printf(key, " %d %d", LAYOUT_VERSION, layout);
    for (guint i = 0; i < recipe->link_command->len; i++)
        if (strstr(basename(word_at(recipe->link_command, i)), ".so"))
            g_string_append(key, word_at(recipe->link_command, i));
    return cache_make(key->str, "", link_worker, &(Link){recipe, layout}, error);
}

char *build_worker(const Variant *variant, WorkerKind kind, GError **error)
{
    g_autoptr(Recipe) recipe =
        variant_check_keys(variant, error) ? recipe_new(variant, kind, NULL, error) : NULL;
    return recipe ? recipe_link(recipe, kind >= WORKER_INSPECTOR ? NO_LAYOUT : 0, error) : NULL;
}

bool key_changes_worker(const Variant *variant, const char *key)
{
    g_autoptr(Spec) spec = spec_with(variant->spec, key, NULL);
    g_autoptr(Variant) plain = variant_new(spec, NULL);
    g_autofree char *with = build_worker(variant, WORKER_TIMED, NULL);
    g_autofree char *without = with ? build_worker(plain, WORKER_TIMED, NULL) : NULL;
    return !without || !g_str_equal(fingerprint_file(with), fingerprint_file(without));
}
