#include "common/secrets.h"

#include "common/command.h"

enum { SHORTEST_REMEMBERED = 6 }; /* a shorter value would turn up by chance */

#define NAME                                                                                       \
    "(?:token|secret|passw(?:or)?d|passphrase|credentials?|apikey|[-_.](?:key|pass|pwd|auth))"
#define VALUE "'[^']*'|(?:\\\\,|[^\\s,'])+"

static const char pattern[] = "(?|'[^'\\s]*" NAME "=\\K([^']+)|" NAME "=\\K(" VALUE
                              ")|(?<!\\S)-\\S*" NAME " +\\K((?!-)(?:" VALUE "))"
                              "|bearer +\\K([^\\s']+)|://[^/:\\s]*:\\K([^@/\\s]+)(?=@))";

static gboolean mask(const GMatchInfo *match, GString *masked, void *remembered)
{
    g_autofree char *value = g_match_info_fetch(match, 1);
    if (strlen(g_strstrip(g_strdelimit(value, "'", ' '))) >= SHORTEST_REMEMBERED)
        g_hash_table_add(remembered, g_steal_pointer(&value));
    g_string_append(masked, "***");
    return FALSE;
}

char *secrets_masked(const char *text)
{
    static GMutex lock;
    static GRegex *regex;
    static GHashTable *remembered;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        remembered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    g_autofree char *named = g_regex_replace_eval(regex, text, -1, 0, 0, mask, remembered, NULL);
    GString *masked = g_string_new(named);
    g_autoptr(GList) values = g_hash_table_get_keys(remembered);
    for (const GList *value = values; value; value = value->next)
        g_string_replace(masked, value->data, "***", 0);
    return g_string_free(masked, FALSE);
}
