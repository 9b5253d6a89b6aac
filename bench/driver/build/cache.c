#include "build/cache.h"

#include "build/toolchain.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

typedef struct {
    char *digest;
    GHashTable *texts; /* by path */
    GString *headers;
} Sources;

static void read_sources(Sources *sources, GChecksum *checksum, const char *folder)
{
    g_autoptr(GPtrArray) paths = files_in(folder, "");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL)) {
            read_sources(sources, checksum, path);
            continue;
        }
        g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
        g_hash_table_insert(sources->texts, g_strdup(path), text);
        if (g_str_has_suffix(path, ".h") && !g_str_has_suffix(path, "/policy.h"))
            g_string_append(sources->headers, text);
    }
}

static void *load_sources(void *unused)
{
    (void)unused;
    static const char *const folders[] = {"impl", "bench/worker", "bench/python"};
    static Sources sources;
    sources.texts = g_hash_table_new(g_str_hash, g_str_equal);
    sources.headers = g_string_new(NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = files_source(folders[i]);
        read_sources(&sources, checksum, folder);
    }
    sources.digest = g_strjoin("\n", g_checksum_get_string(checksum), toolchain_version(false),
                               toolchain_version(true), NULL);
    return &sources;
}

static const Sources *our_sources(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_sources, NULL);
}

bool source_can_see(const char *path, const char *word)
{
    const char *text = g_hash_table_lookup(our_sources()->texts, path);
    return !text || strstr(text, word) || strstr(our_sources()->headers->str, word);
}

static bool produce_once(const char *path, Producer produce, void *context, GError **error)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    g_autofree char *temporary = g_strdup_printf("%s.%08x.part", path, g_random_int());
    int lock = g_open(lock_path, O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    bool there = g_access(path, F_OK) == 0 ||
                 (produce(temporary, context, error) &&
                  (g_rename(temporary, path) == 0 ||
                   BROKEN(error, "cannot write '%s': %s", path, g_strerror(errno))));
    g_unlink(temporary);
    g_unlink(lock_path);
    close(lock);
    return there;
}

char *cache_produce(const char *key, const char *suffix, Producer produce, void *context,
                    GError **error)
{
    const char *salt = our_sources()->digest;
    g_autofree char *hash =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)salt, strlen(salt), key, -1);
    g_autofree char *name = g_strdup_printf("%.24s%s", hash, suffix);
    g_autofree char *path = files_cached(name, error);
    bool there = path && (g_access(path, F_OK) == 0 || produce_once(path, produce, context, error));
    return there ? g_steal_pointer(&path) : NULL;
}

static bool run_command(const char *output, void *context, GError **error)
{
    g_autoptr(Words) command = words_new();
    words_extend(command, context);
    WORDS_ADD(command, "-o", output);
    g_autofree char *printed = command_output(command, NULL, error);
    return printed;
}

char *cache_command(Words *command, Words *irrelevant, const char *inputs, const char *suffix,
                    GError **error)
{
    g_autoptr(GString) key = g_string_new(inputs);
    for (guint i = 0; i < command->len; i++)
        if (!irrelevant ||
            !g_ptr_array_find_with_equal_func(irrelevant, command->pdata[i], g_str_equal, NULL))
            g_string_append_printf(key, "\n%s", (const char *)command->pdata[i]);
    return cache_produce(key->str, suffix, run_command, command, error);
}

static bool write_text(const char *output, void *text, GError **error)
{
    return g_file_set_contents_full(output, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

char *cache_text(const char *text, const char *suffix, GError **error)
{
    return cache_produce(text, suffix, write_text, (void *)text, error);
}
