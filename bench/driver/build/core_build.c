#include "build/core_build.h"

#include "build/cache.h"
#include "build/compile.h"
#include "build/fingerprint.h"
#include "build/python.h"
#include "build/revision.h"
#include "build/toolchain.h"
#include "common/files.h"

/* Without the -fno-builtin flags a compiler may delete a malloc and its free. */
#define COMMON_FLAGS                                                                               \
    "-D_GNU_SOURCE -fPIE -fno-plt -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc "   \
    "-fno-builtin-free"
#define TIMED_FLAGS "-O2 -DNDEBUG -ffunction-sections -falign-functions=64 -falign-loops=64"
#define POOL_SOURCE "alloc/pymalloc.c"
#define SANITIZED_FLAGS "-O1 -g -fno-sanitize-recover=all"

/* Adds flags, with each path in them as at the variant's revision, if it was there then. */
static void add_users_flags(Words *flags, const char *line, const Variant *variant)
{
    const char *revision = variant ? variant_setting(variant, "rev") : NULL;
    g_autoptr(Words) typed = words_new();
    words_add_split(typed, line);
    for (guint i = 0; i < typed->len; i++) {
        const char *flag = word_at(typed, i);
        g_auto(GStrv) parts = g_regex_split_simple(
            "^(-I|-iquote|-isystem|-idirafter|-include|-imacros|(?!-))(.+)", flag, 0, 0);
        g_autofree char *then =
            revision && parts[0] && parts[1] ? revision_export(parts[2], revision, NULL) : NULL;
        words_take(flags, then ? g_strconcat(parts[1], then, NULL) : g_strdup(flag));
    }
}

const char *sanitizer_flag(const Variant *variant, WorkerKind kind)
{
    if (kind != WORKER_SANITIZED)
        return NULL;
    return variant->has_threads ? "-fsanitize=thread" : "-fsanitize=address,undefined";
}

Words *core_flags(const Variant *variant, WorkerKind kind)
{
    Words *flags = words_new();
    words_add_split(flags, COMMON_FLAGS);
    words_add_split(flags, kind == WORKER_SANITIZED ? SANITIZED_FLAGS : TIMED_FLAGS);
    WORDS_ADD(flags, sanitizer_flag(variant, kind));
    /* A sanitizer follows frames to say where a block was allocated. */
    WORDS_ADD(flags, kind >= WORKER_INSPECTOR ? "-fno-omit-frame-pointer" : NULL);
    add_users_flags(flags, g_getenv("CFLAGS"), variant);
    add_users_flags(flags, variant ? variant_setting(variant, "cflags") : NULL, variant);
    WORDS_ADD(flags, "-fno-lto"); /* it would inline one core into the workloads and not another */
    return flags;
}

/* A core's files, and how they are compiled. */
typedef struct {
    char *impl; /* the variant's own copy of impl/, or NULL */
    Words *paths;
    Words *flags;
    Source source; /* all but its path */
} Core;

static void core_clear(Core *core)
{
    g_free(core->impl);
    g_clear_pointer(&core->paths, g_ptr_array_unref);
    g_clear_pointer(&core->flags, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Core, core_clear)

static bool find_core(Core *core, const Variant *variant, WorkerKind kind, GError **error)
{
    const char *revision = variant_setting(variant, "rev");
    const char *copy = variant_setting(variant, "source");
    bool is_users = variant->base == &user_base;
    g_autofree char *ours = files_source("impl");
    const char *today = is_users ? variant->spec->head : copy ? copy : ours;
    g_autofree char *root = revision ? revision_export(today, revision, error) : g_strdup(today);
    if (!root)
        return false;
    core->paths = sources_in(root, is_users ? NULL : variant->base->sources);
    core->flags = core_flags(variant, kind);
    core->impl = !is_users && (copy || revision) ? g_strdup(root) : NULL;
    words_add_split(core->flags, toolchain_pkg_config(variant->base->pkg_config, "--cflags"));
    if (is_users && !is_source_file(root))
        WORDS_ADD(core->flags, "-iquote", root);
    core->source = (Source){
        NULL,     variant_setting(variant, "cc"),    core->flags, variant->macros, core->impl,
        is_users, variant_setting(variant, "cflags")};
    if (!core->paths->len)
        return BAD_INPUT(error, "'%s' holds no .c, .cc or .cpp file%s", today,
                         is_users ? "" : " of that core");
    for (guint i = 0; i < core->paths->len; i++)
        if (!files_check_readable(word_at(core->paths, i), error))
            return false;
    return true;
}

static const Python *python_of(const Variant *variant, GError **error)
{
    const Python *python = toolchain_python(variant_setting(variant, "python"), error);
    if (python && !python->link_flags)
        return REFUSED(error, "%s has no libpython; install libpython3.%d-dev", python->executable,
                       python->minor);
    if (python && python->is_free_threaded && variant_setting(variant, "alloc"))
        return REFUSED(error, "%s " ALLOCATES_FOR_ITSELF, python->executable);
    if (python && variant->has_threads && !python->is_free_threaded)
        return REFUSED(error,
                       "%s runs one thread at a time; with threads, name a free-threaded build, as "
                       "in cpython,python=python3.14t",
                       python->executable);
    return python;
}

static bool check_dependency(const char *name, Dependency needs, const char *pkg_config,
                             GError **error)
{
    return !needs.header || toolchain_has_header(needs.header, pkg_config) ||
           BAD_INPUT(error, "%s is not installed: sudo apt-get install %s", name, needs.package);
}

bool variant_check_installed(const Variant *variant, GError **error)
{
    const Base *base = variant->base;
    return check_dependency(base->name, base->needs, base->pkg_config, error) &&
           check_dependency(variant->allocator->name, variant->allocator->needs, NULL, error) &&
           (!variant_has(variant, TAKES_PYTHON) || variant_has(variant, IS_PROGRAM) ||
            python_of(variant, error));
}

static bool core_reads_macro(const Core *core, const char *macro)
{
    Source source = core->source;
    for (guint i = 0; i < core->paths->len; i++) {
        source.path = word_at(core->paths, i);
        if (source_reads_macro(&source, macro))
            return true;
    }
    g_autofree char *pool = core->impl ? g_build_filename(core->impl, POOL_SOURCE, NULL)
                                       : files_source("impl/" POOL_SOURCE);
    source.path = pool;
    return !source.is_users && source_reads_macro(&source, macro);
}

bool variant_check_keys(const Variant *variant, GError **error)
{
    g_auto(Core) core = {0};
    if (!find_core(&core, variant, WORKER_TIMED, error))
        return false;
    FOR_EACH_TEXT (name, value, variant->spec->settings) {
        const Key *key = key_named(name);
        bool is_alloc = key->type == KEY_ALLOCATOR;
        /* Our own sources read every key that their base takes. */
        const char *macro = g_str_has_prefix(name, "define.")   ? name + strlen("define.")
                            : core.impl || core.source.is_users ? key->macro
                                                                : NULL;
        if (macro && (!is_alloc || variant_uses_pool(variant)) && !core_reads_macro(&core, macro))
            return BAD_INPUT(
                error, "%s=%s means nothing for %s, which %s%s", name, value, variant->spec->head,
                is_alloc ? "allocates for itself" : "never reads ", is_alloc ? "" : macro);
    }
    return true;
}

Variant *variant_admitted(const Variant *variant, bool has_threads, GError **error)
{
    g_autoptr(Variant) built = variant_for(variant, has_threads, error);
    return built && variant_check_installed(built, error) && variant_check_keys(built, error)
               ? g_steal_pointer(&built)
               : NULL;
}

/* A user's library is linked through an empty one whose name is its path. The loader then
 * opens that very file, whatever the file calls itself and whatever its path holds. */
static char *library_stand_in(const char *path, GError **error)
{
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    WORDS_ADD(command, "-shared", "-xc", "/dev/null", "-Xlinker", "-soname", "-Xlinker", path);
    return cache_command(path, ".so", command, error);
}

static bool add_allocator(const Variant *variant, WorkerKind kind, Source source, Words *objects,
                          Words *link_flags, GError **error)
{
    const Allocator *allocator = kind == WORKER_SANITIZED ? &allocators[0] : variant->allocator;
    WORDS_ADD(link_flags, "-Wl,--push-state,--no-as-needed", allocator->link_flag);
    if (allocator == &user_allocator &&
        !words_take(link_flags, library_stand_in(variant->library, error)))
        return false;
    WORDS_ADD(link_flags, "-Wl,--pop-state");
    const char *pool = variant_has(variant, TAKES_POOL) ? POOL_SOURCE : NULL;
    g_autofree char *impl = source.impl ? g_strdup(source.impl) : files_source("impl");
    source.is_users = false;
    for (const char *const *name = (const char *[]){allocator->source, pool, NULL}; *name; name++) {
        g_autofree char *path = g_build_filename(impl, *name, NULL);
        source.path = path;
        if (!words_take(objects, compile_source(&source, error)))
            return false;
    }
    return true;
}

static bool is_clang(const Source *source)
{
    return strstr(toolchain_version(source->compiler, false), "clang");
}

/* The C compiler links every worker, so it is told what C++ needs. */
static void add_cxx_runtime(Words *link_flags, const Source *source, WorkerKind kind)
{
    WORDS_ADD(link_flags, "-lstdc++",
              kind == WORKER_SANITIZED && is_clang(source) ? "-fsanitize-link-c++-runtime" : NULL);
}

/* Optimises the parts as one, so that how a core is split into files does not decide its speed.
 * The result is plain code, of which the workloads can inline nothing. */
static char *join_parts(const Source *source, const Words *parts, GError **error)
{
    const char *version = toolchain_version(source->compiler, false);
    g_autoptr(Words) command = toolchain_compiler(source->compiler, false);
    words_extend(command, source->flags);
    words_extend(command, parts);
    WORDS_ADD(command, "-r", "-nostdlib", "-w",
              is_clang(source) ? NULL : "-flinker-output=nolto-rel", "-flto-partition=none");
    g_autofree char *fingerprint = fingerprint_words(command);
    g_autofree char *key = g_strconcat(fingerprint, version, NULL);
    return cache_command(key, ".o", command, error);
}

bool core_compile(const Variant *variant, WorkerKind kind, Words *objects, Words *link_flags,
                  GError **error)
{
    g_auto(Core) core = {0};
    if (!variant_check_installed(variant, error) || !find_core(&core, variant, kind, error))
        return false;
    g_autoptr(json_t) macros = json_copy(variant->macros);
    if (kind >= WORKER_INSPECTOR)
        set_text(macros, "COUNTING_BUILD", "1");
    core.source.macros = macros;
    /* The allocator goes first: the first library with a malloc is the one that serves it. */
    if (!add_allocator(variant, kind, core.source, objects, link_flags, error))
        return false;

    words_add_split(link_flags, toolchain_pkg_config(variant->base->pkg_config, "--libs"));
    if (variant_has(variant, TAKES_PYTHON)) {
        WORDS_ADD(core.flags, "-isystem", python_of(variant, NULL)->include);
        words_add_split(link_flags, python_of(variant, NULL)->link_flags);
    }
    bool is_joined = kind < WORKER_INSPECTOR;
    WORDS_ADD(core.flags, is_joined ? "-flto" : NULL);
    g_autoptr(Words) parts = words_new();
    for (guint i = 0; i < core.paths->len; i++) {
        core.source.path = word_at(core.paths, i);
        if (is_cxx_file(core.source.path))
            add_cxx_runtime(link_flags, &core.source, kind);
        if (!words_take(is_joined ? parts : objects, compile_source(&core.source, error)))
            return false;
    }
    return !is_joined || words_take(objects, join_parts(&core.source, parts, error));
}
