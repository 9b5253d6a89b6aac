#include "build/fingerprint.h"

#include <glib/gstdio.h>

/* Nobody here is after a collision, and of GLib's hashes this is the fastest. */
static const GChecksumType HASH = G_CHECKSUM_MD5;

const char *fingerprint_file(const char *path)
{
    static GData *known;
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    g_autofree char *state =
        g_strdup_printf("%lu %lu %ld %ld %ld", status.st_dev, status.st_ino, status.st_size,
                        status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    const char *hash = g_datalist_get_data(&known, state);
    g_autoptr(GMappedFile) file = hash ? NULL : g_mapped_file_new(path, FALSE, NULL);
    if (file) {
        g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
        g_autofree char *fresh = g_compute_checksum_for_bytes(HASH, bytes);
        g_datalist_set_data(&known, state, (void *)(hash = g_intern_string(fresh)));
    }
    return hash;
}

char *fingerprint_words(const Words *words)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++) {
        const char *word = word_at(words, i);
        const char *contents = fingerprint_file(word);
        const char *mark = contents ? NULL : strpbrk(word, "@=");
        const char *named = mark ? fingerprint_file(mark + 1) : NULL;
        g_string_append_printf(all, "%s%s\n", contents ? contents : word, named ? named : "");
    }
    return fingerprint_text(all->str);
}

char *fingerprint_text(const char *text)
{
    return g_compute_checksum_for_string(HASH, text, -1);
}
