#include "common/files.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdio.h>

char *files_source(const char *relative)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *checkout = g_canonicalize_filename("../..", executable);
    g_autofree char *marker = g_build_filename(checkout, "impl", "core.h", NULL);
    bool installed = !g_file_test(marker, G_FILE_TEST_EXISTS);
    return g_build_filename(checkout, installed ? "share/churnbench" : "", relative, NULL);
}

char *files_cached(const char *name, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "churnbench", NULL);
    if (!files_make_folder(folder, error)) {
        g_prefix_error(error, "no cache (set XDG_CACHE_HOME to move it): ");
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return g_build_filename(absolute, name, NULL);
}

char *files_resolve(const char *folder, const char *path)
{
    if (!folder || g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, base);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *within = g_strconcat(current, "/", NULL);
    if (!g_str_has_prefix(absolute, within))
        return g_steal_pointer(&absolute);
    return g_strconcat("./", absolute + strlen(within), NULL);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

Words *files_in(const char *folder, const char *suffix)
{
    Words *paths = words_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_name);
    return paths;
}

bool files_check_readable(const char *path, GError **error)
{
    int problem = g_access(path, R_OK) ? errno : 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        problem = EISDIR;
    return !problem || BAD_INPUT(error, "cannot read '%s': %s", path, g_strerror(problem));
}

char *files_read(const char *path, goffset limit_bytes, GError **error)
{
    if (!files_check_readable(path, error))
        return NULL;
    /* A pipe or a device has no size to check first, so it is read in pieces. */
    GStatBuf status = {0};
    g_stat(path, &status);
    FILE *file = fopen(path, "re");
    g_autoptr(GString) text = g_string_new(NULL);
    char piece[1 << 16];
    for (size_t got; file && MAX(status.st_size, (goffset)text->len) <= limit_bytes &&
                     (got = fread(piece, 1, sizeof piece, file));)
        g_string_append_len(text, piece, (gssize)got);
    int problem = file && !ferror(file) ? 0 : errno;
    if (file)
        fclose(file);
    if (problem)
        return REFUSED(error, "cannot read '%s': %s", path, g_strerror(problem));
    if (MAX(status.st_size, (goffset)text->len) > limit_bytes)
        return REFUSED(error, "'%s' is over the limit of %d MiB", path, (int)(limit_bytes >> 20));
    if (strlen(text->str) != text->len)
        return REFUSED(error, "%s:1: not UTF-8 text; if it is UTF-16, save it again as UTF-8",
                       path);
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char *files_read_source(const char *relative, GError **error)
{
    g_autofree char *path = files_source(relative);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

bool files_write(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
        error);
}

bool files_make_folder(const char *path, GError **error)
{
    return (g_mkdir_with_parents(path, 0777) == 0 && g_access(path, W_OK | X_OK) == 0) ||
           BAD_INPUT(error, "cannot write to '%s': %s", path, g_strerror(errno));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    g_remove(path);
    return 0;
}

void files_remove(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}
