#include "interpreter/installation.h"

#include "common/files.h"
#include "common/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_PATH_BYTES = 4096 };

static const char PACKAGES_FILE[] = "command.pth";

char *installation_packages(const char *python, const Version *version, GError **error)
{
    g_autofree char *script = files_source("bench/cpython/packages.py");
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, python, script);
    g_autofree char *answer = command_output(command, NULL, error);
    if (!answer)
        return NULL;
    g_autofree char *its_version = g_strndup(answer, strcspn(answer, "\n"));
    static bool noted;
    if (!g_str_equal(its_version, version->brief) && !noted) {
        note("The command's own Python is %s and the source is %s: packages in C will not load.",
             its_version, version->brief);
        noted = true;
    }
    return g_strdup(answer + strlen(its_version));
}

static bool link_as(const char *target, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return symlink(target, path) == 0 || errno == EEXIST ||
           BROKEN(error, "cannot write '%s': %s", path, g_strerror(errno));
}

/* Links from `folder` to everything in the tree's `part` that it does not have yet. */
static bool link_contents(const char *tree, const char *part, const char *folder, GError **error)
{
    g_autofree char *from = g_build_filename(tree, part, NULL);
    g_autoptr(Words) paths = files_in(from, "");
    bool linked = files_make_folder(folder, error);
    for (guint i = 0; linked && i < paths->len; i++)
        linked = link_as(word_at(paths, i), folder, basename(word_at(paths, i)), error);
    return linked;
}

bool installation_make(const char *prefix, const char *tree, const Version *version,
                       const char *packages, GError **error)
{
    g_autofree char *bin = g_build_filename(prefix, "bin", NULL);
    g_autofree char *lib = g_strdup_printf("%s/lib/python%s", prefix, version->brief);
    g_autofree char *include = g_strdup_printf("%s/include/python%s", prefix, version->brief);
    g_autofree char *site = g_build_filename(lib, "site-packages", NULL);
    g_autofree char *config = g_build_filename(tree, "pyconfig.h", NULL);
    g_autofree char *pointer = g_build_filename(tree, "pybuilddir.txt", NULL);
    g_autofree char *built = files_read(pointer, LONGEST_PATH_BYTES, error);
    g_autofree char *modules = g_build_filename(tree, built, NULL);
    return built && files_make_folder(bin, error) && files_make_folder(site, error) &&
           files_write(site, PACKAGES_FILE, packages, error) &&
           link_contents(tree, "Lib", lib, error) && link_as(modules, lib, "lib-dynload", error) &&
           link_contents(tree, "Include", include, error) &&
           link_as(config, include, "pyconfig.h", error);
}

static void read_afresh(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
    g_autofree char *contents = NULL;
    g_file_get_contents(path, &contents, NULL, NULL);
}

void installation_load(const char *prefix, const Version *version)
{
    g_autofree char *executable = g_build_filename(prefix, INSTALLED_EXECUTABLE, NULL);
    g_autofree char *packages =
        g_strdup_printf("%s/lib/python%s/site-packages/%s", prefix, version->brief, PACKAGES_FILE);
    read_afresh(executable);
    read_afresh(packages);
}
