#include "build/recipe.h"

#include "build/cache.h"
#include "build/layout.h"
#include "build/toolchain.h"
#include "common/files.h"
#include "common/text.h"

/* Without the -fno-builtin flags a compiler may delete a malloc and its free. */
#define COMMON_FLAGS                                                                               \
    "-D_GNU_SOURCE -fPIE -fno-plt -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc "   \
    "-fno-builtin-free"
#define TIMED_FLAGS "-O2 -DNDEBUG -ffunction-sections -falign-functions=64 -falign-loops=64"
#define SANITIZER_FLAGS "-fsanitize=address,undefined -fno-sanitize-recover=all"

static const char worker_sources[] = "channel.c start.c serve.c workloads/stage.c";
static const char inspector_sources[] =
    "inspector_main.c explain.c check/check.c "
    "check/cases.c check/episode.c check/mirror.c check/heap_watch.c";
static const char workload_sources[] =
#define WORKLOAD(symbol, ...) " workloads/" #symbol ".c"
#include "workloads/catalog.def"
#undef WORKLOAD
    ;

/* What check/heap_watch.c stands in for. */
static const char wrap_flag[] =
    "-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=strdup,"
    "--wrap=realloc,--wrap=reallocarray,--wrap=free,--wrap=sdallocx,--wrap=mmap,--wrap=munmap,"
    "--wrap=pool_allocate,--wrap=pool_resize,--wrap=pool_free";

static bool is_inspector(WorkerKind kind)
{
    return kind == WORKER_INSPECTOR || kind == WORKER_SANITIZED;
}

static void add_flags(Words *command, WorkerKind kind)
{
    words_add_split(command, COMMON_FLAGS);
    words_add_split(command, kind == WORKER_SANITIZED ? "-O1 -g " SANITIZER_FLAGS : TIMED_FLAGS);
    words_add_split(command, g_getenv("CFLAGS"));
    WORDS_ADD(command,
              "-fno-lto"); /* it would inline one core into the workloads and not another */
}

char *timed_flags_text(void)
{
    g_autoptr(Words) flags = words_new();
    add_flags(flags, WORKER_TIMED);
    return text_shell_command(words_vector(flags));
}

static Words *compiler_for(const char *source, WorkerKind kind)
{
    bool is_cxx = g_str_has_suffix(source, ".cc");
    Words *command = toolchain_compiler(is_cxx);
    g_autofree char *impl = files_source("impl");
    g_autofree char *bench = files_source("bench");
    g_autofree char *worker = files_source("bench/worker");
    WORDS_ADD(command, is_cxx ? "-std=c++17" : "-std=gnu11", "-I", impl, "-I", bench, "-I", worker);
    add_flags(command, kind);
    return command;
}

static bool take(Words *words, char *word)
{
    if (word)
        g_ptr_array_add(words, word);
    return word;
}

/* A policy macro that a file cannot see is left out of its hash, so a sweep over the tuple cap
 * compiles only tuple.c again. */
static bool compile(Recipe *recipe, const char *path, WorkerKind kind, Words *flags,
                    const char *inputs, GError **error)
{
    g_autoptr(Words) command = compiler_for(path, kind);
    g_autoptr(Words) irrelevant = words_new();
    for (guint i = 0; flags && i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        WORDS_ADD(command, flag);
        g_autofree char *macro = g_str_has_prefix(flag, "-DPOLICY_")
                                     ? g_strndup(flag + 2, strcspn(flag + 2, "="))
                                     : NULL;
        if (macro && !source_can_see(path, macro))
            WORDS_ADD(irrelevant, flag);
    }
    WORDS_ADD(command, "-c", path);
    return take(recipe->objects, cache_command(command, irrelevant, inputs, ".o", error));
}

static bool compile_ours(Recipe *recipe, const char *folder, const char *names, WorkerKind kind,
                         Words *flags, const char *inputs, GError **error)
{
    g_autoptr(Words) split = words_new();
    words_add_split(split, names);
    for (guint i = 0; i < split->len; i++) {
        g_autofree char *relative = g_build_filename(folder, split->pdata[i], NULL);
        g_autofree char *path = files_source(relative);
        if (!compile(recipe, path, kind, flags, inputs, error))
            return false;
    }
    return true;
}

/* A user's file is hashed once preprocessed, which takes in the headers that it includes. */
static bool compile_theirs(Recipe *recipe, const char *path, WorkerKind kind, Words *flags,
                           GError **error)
{
    g_autofree char *safe_path =
        g_path_is_absolute(path) || *path == '.' ? g_strdup(path) : g_strconcat("./", path, NULL);
    g_autoptr(Words) command = compiler_for(path, kind);
    words_extend(command, flags);
    WORDS_ADD(command, "-E", safe_path);
    g_autofree char *preprocessed = command_output(command, NULL, error);
    return preprocessed && compile(recipe, safe_path, kind, flags, preprocessed, error);
}

static bool check_dependency(const char *name, Dependency needs, const char *pkg_config,
                             GError **error)
{
    return !needs.header || toolchain_header(needs.header, pkg_config) ||
           BAD_INPUT(error, "%s is not installed: sudo apt-get install %s", name, needs.package);
}

static const Python *python_of(const Variant *variant, GError **error)
{
    const Python *python = toolchain_python(phrase_get(variant->phrase, "python"), error);
    bool embeds = python && (python->link_flags ||
                             BAD_INPUT(error, "%s has no libpython; install libpython3.%d-dev",
                                       python->executable, python->minor));
    return embeds ? python : NULL;
}

bool variant_check_installed(const Variant *variant, GError **error)
{
    return check_dependency(variant->base->name, variant->base->needs, variant->base->pkg_config,
                            error) &&
           check_dependency(variant->allocator->name, variant->allocator->needs, NULL, error) &&
           (!(variant->traits & TAKES_PYTHON) || python_of(variant, error));
}

static gboolean add_policy_flag(void *macro, void *value, void *flags)
{
    words_add_printf(flags, "-DPOLICY_%s=%s", (const char *)macro, (const char *)value);
    return FALSE;
}

static bool add_core(Recipe *recipe, const Variant *variant, WorkerKind kind, GError **error)
{
    const Base *base = variant->base;
    const char *library_state =
        base->needs.header ? toolchain_header(base->needs.header, base->pkg_config) : NULL;
    g_autoptr(Words) flags = words_new();
    g_tree_foreach(variant->policy, add_policy_flag, flags);
    if (is_inspector(kind) && variant->traits & COUNTS_MEMORY)
        WORDS_ADD(flags, "-DPOLICY_COUNTING=1");
    if (variant->traits & TAKES_POOL &&
        !compile_ours(recipe, "impl", "alloc/pymalloc.c", kind, flags, NULL, error))
        return false;

    words_add_split(flags, toolchain_pkg_config(base->pkg_config, "--cflags"));
    words_add_split(recipe->link_flags, toolchain_pkg_config(base->pkg_config, "--libs"));
    if (g_str_has_suffix(base->sources, ".cc"))
        WORDS_ADD(recipe->link_flags, "-lstdc++");
    if (variant->traits & TAKES_PYTHON) {
        const Python *python = python_of(variant, NULL);
        library_state = python->description;
        WORDS_ADD(flags, "-isystem", python->include);
        words_add_split(recipe->link_flags, python->link_flags);
    }
    if (variant->source)
        return compile_theirs(recipe, variant->source, kind, flags, error);
    return compile_ours(recipe, "impl", base->sources, kind, flags, library_state, error);
}

/* A user's library is linked through an empty one whose name is its path. The loader then
 * opens that very file, whatever the file calls itself and whatever its path holds. */
static char *library_stand_in(const char *path, GError **error)
{
    g_autoptr(Words) command = toolchain_compiler(false);
    WORDS_ADD(command, "-shared", "-xc", "/dev/null", "-Xlinker", "-soname", "-Xlinker", path);
    return cache_command(command, NULL, NULL, ".so", error);
}

static bool add_allocator(Recipe *recipe, const Variant *variant, WorkerKind kind, GError **error)
{
    const Allocator *allocator = kind == WORKER_SANITIZED ? &allocators[0] : variant->allocator;
    WORDS_ADD(recipe->link_flags, "-Wl,--push-state,--no-as-needed", allocator->link_flag);
    if (allocator == &user_allocator &&
        !take(recipe->link_flags, library_stand_in(variant->library, error)))
        return false;
    WORDS_ADD(recipe->link_flags, "-Wl,--pop-state");
    return compile_ours(recipe, "impl", allocator->source, kind, NULL, NULL, error);
}

/* A shared library, because linking C++ into every layout would take three times as long. */
static bool add_shim(Recipe *recipe, GError **error)
{
    const char *version = toolchain_pkg_config("benchmark", "--modversion");
    if (!version)
        return BROKEN(
            error,
            "Google Benchmark is not installed: sudo apt-get install libbenchmark-dev pkg-config");
    g_autoptr(Words) command = toolchain_compiler(true);
    g_autofree char *bench = files_source("bench");
    g_autofree char *source = files_source("bench/worker/shim.cc");
    WORDS_ADD(command, "-std=c++17", "-O2", "-fPIC", "-shared", "-I", bench, source, "-Xlinker",
              "-rpath", "-Xlinker", toolchain_pkg_config("benchmark", "--variable=libdir"));
    words_add_split(command, toolchain_pkg_config("benchmark", "--cflags"));
    words_add_split(command, toolchain_pkg_config("benchmark", "--libs"));
    return take(recipe->link_flags, cache_command(command, NULL, version, ".so", error));
}

static Words *plain_flags(const Variant *variant)
{
    Words *flags = words_new();
    g_autofree char *library = g_strescape(variant->library, NULL);
    words_add_printf(flags, "-DVARIANT_LIBRARY=\"%s\"", library);
    g_autoptr(GString) environment = g_string_new("-DVARIANT_ENVIRONMENT=");
    for (guint i = 0; i < variant->environment->len; i++) {
        g_autofree char *variable = g_strescape(variant->environment->pdata[i], NULL);
        g_string_append_printf(environment, "\"%s\",", variable);
    }
    WORDS_ADD(flags, environment->str);
    return flags;
}

/* Never sanitized: it is the core that is under test. */
static bool add_harness(Recipe *recipe, const Variant *variant, WorkerKind kind, GError **error)
{
    g_autoptr(Words) flags = kind == WORKER_PLAIN ? plain_flags(variant) : NULL;
    const char *mains = kind == WORKER_PLAIN ? "plain_main.c" : "timed_main.c";
    if (is_inspector(kind)) {
        mains = inspector_sources;
        WORDS_ADD(recipe->link_flags, wrap_flag);
        if (variant->traits & COUNTS_MEMORY &&
            !compile_ours(recipe, "impl", "counters.c", WORKER_TIMED, NULL, NULL, error))
            return false;
    }
    return compile_ours(recipe, "bench/worker", mains, WORKER_TIMED, flags, NULL, error) &&
           add_shim(recipe, error) &&
           compile_ours(recipe, "bench/worker", worker_sources, WORKER_TIMED, NULL, NULL, error) &&
           compile_ours(recipe, "bench/worker", workload_sources, WORKER_TIMED, NULL, NULL, error);
}

Recipe *recipe_new(const Variant *variant, WorkerKind kind, const char *workload, GError **error)
{
    g_autoptr(Recipe) recipe = g_new0(Recipe, 1);
    recipe->objects = words_new();
    recipe->link_flags = words_new();
    if (kind == WORKER_SANITIZED)
        words_add_split(recipe->link_flags, SANITIZER_FLAGS);
    /* The allocator goes first: the first library with a malloc is the one that serves it. */
    bool compiled =
        variant_check_installed(variant, error) && add_allocator(recipe, variant, kind, error) &&
        add_core(recipe, variant, kind, error) && add_harness(recipe, variant, kind, error) &&
        (!workload || compile_theirs(recipe, workload, WORKER_TIMED, NULL, error));
    return compiled ? g_steal_pointer(&recipe) : NULL;
}

void recipe_free(Recipe *recipe)
{
    g_ptr_array_unref(recipe->objects);
    g_ptr_array_unref(recipe->link_flags);
    g_free(recipe->functions);
    g_free(recipe);
}

char *recipe_link(Recipe *recipe, int layout, GError **error)
{
    g_autoptr(Words) command = toolchain_compiler(false);
    words_extend(command, recipe->objects);
    words_extend(command, recipe->link_flags);
    WORDS_ADD(command, "-lm", "-fno-lto", "-Wl,--allow-shlib-undefined,-z,now");
    if (layout != NO_LAYOUT) {
        if (!recipe->functions && !(recipe->functions = layout_functions(recipe->objects, error)))
            return NULL;
        g_autofree char *identity = g_strjoinv(" ", words_vector(command));
        g_autofree char *script = layout_script(recipe->functions, g_str_hash(identity), layout);
        WORDS_ADD(command, "-Xlinker", "-T", "-Xlinker");
        if (!take(command, cache_text(script, ".ld", error)))
            return NULL;
    }
    return cache_command(command, NULL, NULL, "", error);
}

char *build_worker(const Variant *variant, WorkerKind kind, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_new(variant, kind, NULL, error);
    return recipe ? recipe_link(recipe, is_inspector(kind) ? NO_LAYOUT : 0, error) : NULL;
}

char *build_python_module(const char *source, const char *program, GError **error)
{
    const Python *python = toolchain_python(program, error);
    if (!python)
        return NULL;
    g_autoptr(Words) command = toolchain_compiler(false);
    g_autofree char *bench = files_source("bench");
    g_autofree char *path = g_build_filename(bench, "python", source, NULL);
    WORDS_ADD(command, "-std=gnu11", "-O2", "-DNDEBUG", "-fPIC", "-fno-plt", "-shared", "-I", bench,
              "-isystem", python->include, path);
    return cache_command(command, NULL, python->description, ".so", error);
}
