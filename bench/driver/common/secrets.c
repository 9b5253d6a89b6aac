#include "common/secrets.h"

#include "common/command.h"

enum { SHORTEST_REMEMBERED = 6 }; /* a shorter value would turn up by chance */

#define NAME                                                                                       \
    "(?:(?:secret|passw(?:or)?d)\\w*|token|passphrase|credentials?|apikey|[-_.](?:key|pass|pwd|"   \
    "auth))"
#define VALUE "'[^']*'|(?:\\\\,|[^\\s,'])+"

static const char pattern[] = "(?|'[^'\\s]*" NAME "=\\K([^']+)|" NAME "=\\K(" VALUE
                              ")|(?<!\\S)-\\S*" NAME " +\\K((?!-)(?:" VALUE "))"
                              "|bearer +\\K([^\\s']+)|://[^/:\\s]*:\\K([^@/\\s]+)(?=@))";

static GMutex lock;
static GList *remembered; /* the longest first, as one may hold another */

static int longest_first(const void *left, const void *right)
{
    return (int)strlen(right) - (int)strlen(left);
}

static void remember(const char *value)
{
    if (strlen(value) >= SHORTEST_REMEMBERED &&
        !g_list_find_custom(remembered, value, (GCompareFunc)strcmp))
        remembered = g_list_insert_sorted(remembered, g_strdup(value), longest_first);
}

void secrets_note(const char *name, const char *value)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (g_regex_match_simple(NAME "$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        g_autoptr(GString) escaped = g_string_new(value);
        g_string_replace(escaped, ",", "\\,", 0);
        remember(value);
        remember(escaped->str);
    }
}

static gboolean mask(const GMatchInfo *match, GString *masked, void *unused)
{
    (void)unused;
    g_autofree char *value = g_match_info_fetch(match, 1);
    remember(g_strstrip(g_strdelimit(value, "'", ' ')));
    g_string_append(masked, "***");
    return FALSE;
}

char *secrets_masked(const char *text)
{
    static GRegex *regex;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!regex)
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) known = g_string_new(text);
    for (const GList *value = remembered; value; value = value->next)
        g_string_replace(known, value->data, "***", 0);
    return g_regex_replace_eval(regex, known->str, -1, 0, 0, mask, NULL, NULL);
}
