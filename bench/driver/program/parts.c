#include "program/parts.h"

#include "build/cache.h"
#include "build/compile.h"
#include "build/fingerprint.h"
#include "build/toolchain.h"
#include "common/files.h"

/* `names` are files of `folder`, and `linking` is flags; both are separated by spaces. */
static char *build(const char *folder, const char *names, const char *include, const char *linking,
                   GError **error)
{
    g_autofree char *path = files_source(folder);
    g_autoptr(Words) sources = sources_in(path, names);
    g_autoptr(Words) flags = words_new();
    WORDS_ADD(flags, "-O2", "-DNDEBUG", "-D_GNU_SOURCE", "-fPIC", "-fno-plt");
    if (include)
        WORDS_ADD(flags, "-isystem", include);
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    for (guint i = 0; i < sources->len; i++)
        if (!words_take(command,
                        compile_source(&(Source){word_at(sources, i), NULL, flags}, error)))
            return NULL;
    words_add_split(command, linking);
    g_autofree char *fingerprint = fingerprint_words(command);
    return cache_command(fingerprint, strstr(linking, "-shared") ? ".so" : ".keeper", command,
                         error);
}

char *keeper_executable(GError **error)
{
    static char *path; /* it is wanted for every run */
    if (!path)
        path = build("bench/launch", "keeper.c footprint.c", NULL, "-pthread", error);
    return g_strdup(path);
}

GBytes *preload_library(GError **error)
{
    g_autofree char *path = build("bench/launch", "preload.c", NULL, "-shared -ldl", error);
    char *contents = NULL;
    gsize bytes = 0;
    return path && g_file_get_contents(path, &contents, &bytes, error)
               ? g_bytes_new_take(contents, bytes)
               : NULL;
}

char *python_module(const char *source, const Python *python, GError **error)
{
    return build("bench/python", source, python->include, "-shared", error);
}

static bool make_startup_folder(const char *folder, void *text, GError **error)
{
    return files_make_folder(folder, error) && files_write(folder, "sitecustomize.py", text, error);
}

char *startup_folder(GError **error)
{
    g_autofree char *text = files_read_source("bench/python/sitecustomize.py", error);
    g_autofree char *folder =
        text ? cache_make(text, ".python", make_startup_folder, text, error) : NULL;
    if (folder && strchr(folder, ':'))
        return REFUSED(
            error, "the cache's path holds a colon, which PYTHONPATH cannot; set XDG_CACHE_HOME");
    return g_steal_pointer(&folder);
}
