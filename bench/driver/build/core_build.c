#include "build/core_build.h"

#include "build/cache.h"
#include "build/compile.h"
#include "build/python.h"
#include "build/toolchain.h"
#include "common/files.h"

/* Without the -fno-builtin flags a compiler may delete a malloc and its free. */
#define COMMON_FLAGS                                                                               \
    "-D_GNU_SOURCE -fPIE -fno-plt -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc "   \
    "-fno-builtin-free"
#define TIMED_FLAGS "-O2 -DNDEBUG -ffunction-sections -falign-functions=64 -falign-loops=64"
#define SANITIZED_FLAGS "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all"

Words *core_flags(const Variant *variant, WorkerKind kind)
{
    (void)variant;
    Words *flags = words_new();
    words_add_split(flags, COMMON_FLAGS);
    words_add_split(flags, kind == WORKER_SANITIZED ? SANITIZED_FLAGS : TIMED_FLAGS);
    words_add_split(flags, g_getenv("CFLAGS"));
    WORDS_ADD(flags, "-fno-lto"); /* it would inline one core into the workloads and not another */
    return flags;
}

static Words *core_sources(const Variant *variant)
{
    g_autofree char *impl = files_source("impl");
    return variant->base == &user_base ? sources_in(variant->spec->head, NULL)
                                       : sources_in(impl, variant->base->sources);
}

static const Python *python_of(const Variant *variant, GError **error)
{
    const Python *python = toolchain_python(variant_setting(variant, "python"), error);
    if (python && !python->link_flags)
        return REFUSED(error, "%s has no libpython; install libpython3.%d-dev", python->executable,
                       python->minor);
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

static bool core_reads_macro(const Variant *variant, const char *macro)
{
    g_autoptr(Words) paths = core_sources(variant);
    g_autoptr(Words) flags = core_flags(variant, WORKER_TIMED);
    for (guint i = 0; i < paths->len; i++)
        if (source_reads_macro(
                &(Source){word_at(paths, i), NULL, flags, variant->macros, NULL, true}, macro))
            return true;
    return false;
}

bool variant_check_keys(const Variant *variant, GError **error)
{
    FOR_EACH_TEXT (name, value, variant->spec->settings) {
        const Key *key = key_named(name);
        bool is_alloc = key->type == KEY_ALLOCATOR;
        if (variant->base != &user_base || !key->macro ||
            (is_alloc && !g_str_has_prefix(value, "pymalloc")) ||
            core_reads_macro(variant, key->macro))
            continue;
        return BAD_INPUT(error, "%s=%s means nothing for %s, which %s%s", name, value,
                         variant->spec->head, is_alloc ? "allocates for itself" : "never reads ",
                         is_alloc ? "" : key->macro);
    }
    return true;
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
    const char *pool = variant_has(variant, TAKES_POOL) ? "alloc/pymalloc.c" : NULL;
    for (const char *const *name = (const char *[]){allocator->source, pool, NULL}; *name; name++) {
        g_autofree char *impl = files_source("impl");
        g_autofree char *path = g_build_filename(impl, *name, NULL);
        source.path = path;
        if (!words_take(objects, compile_source(&source, error)))
            return false;
    }
    return true;
}

bool core_compile(const Variant *variant, WorkerKind kind, Words *objects, Words *link_flags,
                  GError **error)
{
    g_autoptr(Words) flags = core_flags(variant, kind);
    g_autoptr(json_t) macros = json_copy(variant->macros);
    if (kind >= WORKER_INSPECTOR && variant_has(variant, COUNTS_MEMORY))
        set_text(macros, "POLICY_COUNTING", "1");
    Source source = {.flags = flags, .macros = macros};
    /* The allocator goes first: the first library with a malloc is the one that serves it. */
    if (!variant_check_installed(variant, error) || !variant_check_keys(variant, error) ||
        !add_allocator(variant, kind, source, objects, link_flags, error))
        return false;

    words_add_split(flags, toolchain_pkg_config(variant->base->pkg_config, "--cflags"));
    words_add_split(link_flags, toolchain_pkg_config(variant->base->pkg_config, "--libs"));
    if (variant_has(variant, TAKES_PYTHON)) {
        WORDS_ADD(flags, "-isystem", python_of(variant, NULL)->include);
        words_add_split(link_flags, python_of(variant, NULL)->link_flags);
    }
    source.is_users = variant->base == &user_base;
    g_autoptr(Words) paths = core_sources(variant);
    for (guint i = 0; i < paths->len; i++) {
        source.path = word_at(paths, i);
        if (is_cxx_file(source.path))
            WORDS_ADD(link_flags, "-lstdc++");
        if (!words_take(objects, compile_source(&source, error)))
            return false;
    }
    return true;
}
