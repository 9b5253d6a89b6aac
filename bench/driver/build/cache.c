#include "build/cache.h"

#include "build/fingerprint.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <utime.h>

#define SEAL ".seal"
enum { LIMIT_MIB = 1024 };

static int users = -1; /* the cache's folder, which every process that uses it has locked */
static int has_grown;

static void *join_users(void *folder)
{
    users = g_open(folder, O_RDONLY | O_CLOEXEC, 0);
    flock(users, LOCK_SH);
    return NULL;
}

/* Adds a line for each file under `path`, and returns the bytes that they take. */
static goffset list_sizes(const char *path, size_t root_length, GString *lines)
{
    GStatBuf status = {0};
    g_lstat(path, &status);
    if (lines && S_ISREG(status.st_mode))
        g_string_append_printf(lines, "%ld %s\n", status.st_size, path + root_length);
    goffset bytes = 512 * status.st_blocks;
    g_autoptr(Words) within = S_ISDIR(status.st_mode) ? files_in(path, "") : words_new();
    for (guint i = 0; i < within->len; i++)
        bytes += list_sizes(word_at(within, i), root_length, lines);
    return bytes;
}

/* A file's fingerprint; or, as a folder may be large, just its files' sizes. */
static char *seal_for(const char *path)
{
    GString *seal = g_string_new(fingerprint_file(path));
    list_sizes(path, strlen(path), seal);
    return g_string_free(g_string_append(seal, "end"), FALSE);
}

/* A folder may have gained files, as when Python compiles a module in it. */
static bool is_whole(const char *path, const char *seal_path)
{
    g_autofree char *sealed = NULL;
    if (!g_file_get_contents(seal_path, &sealed, NULL, NULL) || !g_str_has_suffix(sealed, "end"))
        return false;
    g_autofree char *seal = seal_for(path);
    g_auto(GStrv) lines = g_strsplit(sealed, "\n", -1);
    const char *rest = seal;
    for (char **line = lines; rest && *line; line++)
        rest = strstr(rest, *line);
    return rest && g_utime(seal_path, NULL) == 0;
}

static bool produce_and_seal(const char *path, const char *seal_path, Producer produce,
                             void *context, GError **error)
{
    g_autofree char *temporary = g_strconcat(path, ".part", NULL);
    files_remove(temporary);
    files_remove(path);
    g_atomic_int_set(&has_grown, true);
    bool made = produce(temporary, context, error) &&
                (g_rename(temporary, path) == 0 ||
                 BROKEN(error, "cannot write '%s': %s", path, g_strerror(errno)));
    files_remove(temporary);
    g_autofree char *seal = made ? seal_for(path) : NULL;
    return made && g_file_set_contents_full(seal_path, seal, -1, 0, 0666, error);
}

char *cache_make(const char *key, const char *suffix, Producer produce, void *context,
                 GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_autofree char *folder = files_cached("", error);
    if (!folder)
        return NULL;
    g_once(&once, join_users, folder);
    g_autofree char *hash = fingerprint_text(key);
    g_autofree char *path = g_strconcat(folder, "/", hash, suffix, NULL);
    g_autofree char *seal_path = g_strconcat(path, SEAL, NULL);
    int lock = g_open(seal_path, O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    bool there =
        is_whole(path, seal_path) || produce_and_seal(path, seal_path, produce, context, error);
    close(lock);
    return there ? g_steal_pointer(&path) : NULL;
}

static bool run_command(const char *output, void *context, GError **error)
{
    g_autoptr(Words) command = words_new();
    words_extend(command, context);
    WORDS_ADD(command, "-o", output);
    return command_run(command, NULL, error);
}

char *cache_command(const char *key, const char *suffix, Words *command, GError **error)
{
    return cache_make(key, suffix, run_command, command, error);
}

static bool write_text(const char *output, void *text, GError **error)
{
    return g_file_set_contents_full(output, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

char *cache_text(const char *text, const char *suffix, GError **error)
{
    return cache_make(text, suffix, write_text, (void *)text, error);
}

void cache_demote(const char *path)
{
    g_autofree char *seal_path = g_strconcat(path, SEAL, NULL);
    g_utime(seal_path, &(struct utimbuf){1, 1});
}

typedef struct {
    double used; /* when its seal was last touched; 0 if it has none */
    const char *path;
} Entry;

static int newest_first(const void *left, const void *right)
{
    double difference = ((const Entry *)right)->used - ((const Entry *)left)->used;
    return (difference > 0) - (difference < 0);
}

void cache_prune(void)
{
    if (!has_grown || flock(users, LOCK_EX | LOCK_NB) != 0)
        return;
    g_autofree char *folder = files_cached("", NULL);
    g_autoptr(Words) paths = files_in(folder, "");
    g_autofree Entry *entries = g_new(Entry, paths->len);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = word_at(paths, i);
        g_autofree char *seal = g_strconcat(path, g_str_has_suffix(path, SEAL) ? "" : SEAL, NULL);
        GStatBuf status = {0};
        g_stat(seal, &status);
        entries[i] = (Entry){(double)status.st_mtime + (double)status.st_mtim.tv_nsec / 1e9, path};
    }
    qsort(entries, paths->len, sizeof *entries, newest_first);
    const char *limit = g_getenv("CHURNBENCH_CACHE_MIB");
    double room = (limit ? g_ascii_strtod(limit, NULL) : LIMIT_MIB) * (1 << 20);
    for (guint i = 0; i < paths->len; i++)
        if (entries[i].used == 0 || (room -= (double)list_sizes(entries[i].path, 0, NULL)) < 0)
            files_remove(entries[i].path);
}
