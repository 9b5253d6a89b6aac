#include "interpreter/origin.h"

#include "build/cache.h"
#include "build/fingerprint.h"
#include "build/revision.h"
#include "common/files.h"
#include "common/progress.h"

#include <glib/gstdio.h>

enum { OLDEST_MINOR = 11, LARGEST_HEADER_BYTES = 1 << 20 };

static const char SYSTEM_PYTHON[] = "/usr/bin/python3";

/* What an earlier build left in a checkout. With these gone, make starts afresh. */
static const char *const build_products[] = {"*.o",     "*.a",     "*.so",     "*.gc??",
                                             "*-stamp", "./build", "./python", "__pycache__"};

static const char *digest_of(const char *path, GError **error)
{
    const char *digest = fingerprint_file(path);
    return digest ? digest : REFUSED(error, "cannot read '%s'", path);
}

/* A tarball has one folder at its top, whatever that is called. */
static bool unpack(const char *output, void *tarball, GError **error)
{
    return files_make_folder(output, error) &&
           COMMAND_RUN(output, error, "tar", "--extract", "--no-same-owner", "--strip-components=1",
                       "--file", tarball);
}

static char *from_tarball(const char *path, GError **error)
{
    g_autofree char *tarball = g_canonicalize_filename(path, NULL);
    const char *digest = digest_of(path, error);
    return digest ? cache_make(digest, ".source", unpack, tarball, error) : NULL;
}

/* The same files give the same tarball. Links are followed, so that no later step can write
 * through one. */
static char *from_checkout(const char *folder, GError **error)
{
    Version version;
    g_autofree char *name = g_strdup_printf("%08x.tar.part", g_random_int());
    g_autofree char *tarball =
        origin_version(folder, &version, error) ? files_cached(name, error) : NULL;
    if (!tarball)
        return NULL;
    g_autoptr(Words) tar = words_new();
    WORDS_ADD(tar, "tar", "--create", "--file", tarball, "--dereference", "--sort=name",
              "--format=gnu", "--mtime=2000-01-01 00:00Z", "--owner=:0", "--group=:0", "--mode=u+w",
              "--exclude-vcs");
    for (size_t i = 0; i < G_N_ELEMENTS(build_products); i++)
        WORDS_ADD(tar, "--exclude", build_products[i]);
    WORDS_ADD(tar, ".");
    char *source = command_run(tar, folder, error) ? from_tarball(tarball, error) : NULL;
    g_unlink(tarball);
    return source;
}

static bool download(const char *output, void *package, GError **error)
{
    note("Fetching the source package %s.", (const char *)package);
    g_autofree char *script = files_source("bench/cpython/fetch.sh");
    return files_make_folder(output, error) && COMMAND_RUN(output, error, "sh", script, package);
}

/* The distribution's package is named after its python3, and fetched again when that changes. */
static char *from_distribution(GError **error)
{
    g_autoptr(Words) ask = words_new();
    WORDS_ADD(ask, SYSTEM_PYTHON, "-I", "-c",
              "import sys; print('python%d.%d %d' % sys.version_info[:3])");
    g_autofree char *release = command_output(ask, NULL, error);
    g_autofree char *package = release ? g_strndup(release, strcspn(release, " ")) : NULL;
    g_autofree char *folder =
        package ? cache_make(release, ".download", download, package, error) : NULL;
    if (!folder) {
        g_prefix_error(error, "cannot fetch the distribution's source through apt; name a CPython "
                              "tarball or folder in its place: ");
        return NULL;
    }
    g_autofree char *tarball = g_build_filename(folder, "tarball", NULL);
    return from_tarball(tarball, error);
}

char *origin_folder(const Variant *variant, GError **error)
{
    const char *source = variant_setting(variant, "source");
    const char *revision = variant_setting(variant, "rev");
    bool is_folder = g_file_test(source, G_FILE_TEST_IS_DIR) && !g_str_equal(source, "system");
    if (revision && !is_folder)
        return REFUSED(error, "rev needs a git checkout as source, not '%s'", source);
    if (!is_folder)
        return g_str_equal(source, "system") ? from_distribution(error)
                                             : from_tarball(source, error);
    g_autofree char *folder =
        revision ? revision_export(source, revision, error) : g_strdup(source);
    return folder ? from_checkout(folder, error) : NULL;
}

typedef struct {
    const char *source;
    const char *patch;
} Patching;

/* patch replaces the files that it changes, so the others can be links. It says which hunk
 * failed on its standard output. */
static bool apply_patch(const char *output, void *context, GError **error)
{
    const Patching *patching = context;
    if (!COMMAND_RUN(NULL, error, "cp", "--archive", "--link", patching->source, output))
        return false;
    g_autoptr(GError) failure = NULL;
    return COMMAND_RUN(output, &failure, "sh", "-c",
                       "patch -p1 --force --fuzz=0 --no-backup-if-mismatch --input \"$0\" >&2",
                       patching->patch) ||
           BAD_INPUT(error, "'%s' does not fit this source%s", patching->patch,
                     strchrnul(failure->message, '\n'));
}

char *origin_patched(const Variant *variant, const char *source, GError **error)
{
    if (!variant_setting(variant, "patch"))
        return g_strdup(source);
    g_autofree char *patch = g_canonicalize_filename(variant_setting(variant, "patch"), NULL);
    const char *digest = digest_of(patch, error);
    g_autofree char *key = g_strjoin("\n", basename(source), digest, NULL);
    return digest ? cache_make(key, ".source", apply_patch, &(Patching){source, patch}, error)
                  : NULL;
}

bool origin_version(const char *folder, Version *version, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "Include/patchlevel.h", NULL);
    g_autofree char *text = files_read(path, LARGEST_HEADER_BYTES, NULL);
    g_autoptr(GRegex) pattern =
        g_regex_new("PY_VERSION\\s+\"((\\d\\.(\\d+))[\\w.+]*)\"", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(pattern, text, 0, &match))
        return BAD_INPUT(error, "source is not CPython's: it has no Include/patchlevel.h");
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_strlcpy(version->whole, parts[1], sizeof version->whole);
    g_strlcpy(version->brief, parts[2], sizeof version->brief);
    return g_ascii_strtoll(parts[3], NULL, 10) >= OLDEST_MINOR ||
           BAD_INPUT(error, "source is CPython %s; rebuilding needs 3.%d or later", version->whole,
                     OLDEST_MINOR);
}
