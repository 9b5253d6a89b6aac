#include "plan/task.h"

#include "common/files.h"
#include "common/text.h"

#include <inttypes.h>

enum { LARGEST_SIZE = 100000000, MOST_ITEMS = 1000000000 };

const WorkloadKind workload_kinds[] = {
#define WORKLOAD(symbol, name, about, ...) {name, about, {__VA_ARGS__}},
#include "workloads/catalog.def"
#undef WORKLOAD
    {0}};

static const struct {
    const char *name;
    size_t offset;
} size_keys[] = {{"lists", offsetof(WorkloadSettings, lists)},
                 {"len", offsetof(WorkloadSettings, len)},
                 {"live", offsetof(WorkloadSettings, live)}};

static int64_t *size_field(const WorkloadSettings *settings, const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(size_keys); i++)
        if (g_str_equal(size_keys[i].name, key))
            return G_STRUCT_MEMBER_P(settings, size_keys[i].offset);
    return NULL;
}

static const WorkloadKind *find_kind(const char *name)
{
    for (const WorkloadKind *kind = workload_kinds; kind->name; kind++)
        if (g_str_equal(kind->name, name))
            return kind;
    return NULL;
}

bool is_workload_key(const char *key)
{
    return g_str_equal(key, "trace") || size_field(&workload_kinds->defaults, key);
}

/* A user's workload may be given any size. */
bool workload_takes(const char *name, const char *key)
{
    const WorkloadKind *kind = find_kind(name);
    const int64_t *size = size_field(kind ? &kind->defaults : &workload_kinds->defaults, key);
    if (size)
        return !kind || *size;
    return kind && kind->defaults.trace && g_str_equal(key, "trace");
}

char *workload_defaults_text(const WorkloadKind *kind)
{
    GString *text = g_string_new(kind->defaults.trace ? "trace=FILE" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(size_keys); i++) {
        int64_t size = *size_field(&kind->defaults, size_keys[i].name);
        if (size)
            g_string_append_printf(text, "%s%s=%" PRId64, text->len ? "," : "", size_keys[i].name,
                                   size);
    }
    return g_string_free(text, FALSE);
}

static bool choose_kind(Task *task, GError **error)
{
    const char *head = task->phrase->head;
    if (g_str_has_suffix(head, ".c")) {
        task->source = head;
        return files_check_readable(head, error);
    }
    if (find_kind(head)) {
        task->settings = find_kind(head)->defaults;
        return true;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (const WorkloadKind *kind = workload_kinds; kind->name; kind++)
        text_append_listed(names, kind->name);
    return BAD_INPUT(error, "unknown workload; choose from %s, or a path ending in .c", names->str);
}

static bool apply_setting(Task *task, const Setting *setting, GError **error)
{
    const char *head = task->phrase->head;
    if (!workload_takes(head, setting->key)) {
        g_autofree char *keys = task->source ? g_strdup("len, live and lists")
                                             : workload_defaults_text(find_kind(head));
        return BAD_INPUT(error, "unknown key '%s'; %s takes %s", setting->key, head, keys);
    }
    int64_t *size = size_field(&task->settings, setting->key);
    if (!size) {
        task->settings.trace = setting->value;
        return files_check_readable(setting->value, error);
    }
    bool may_be_empty = g_str_has_prefix(head, "tuple-") && size == &task->settings.len;
    return text_to_integer(setting->key, setting->value, !may_be_empty, LARGEST_SIZE, size, error);
}

static bool resolve(Task *task, GError **error)
{
    if (!choose_kind(task, error))
        return false;
    for (guint i = 0; i < task->phrase->settings->len; i++)
        if (!apply_setting(task, phrase_setting(task->phrase, i), error))
            return false;
    const WorkloadSettings *settings = &task->settings;
    if (settings->len * MAX(settings->live, settings->lists) > MOST_ITEMS)
        return BAD_INPUT(error, "over the limit of %d items alive at once", MOST_ITEMS);
    return !settings->trace || *settings->trace ||
           BAD_INPUT(error, "needs trace=FILE, from `churnbench record`");
}

Task *task_new(const Phrase *phrase, GError **error)
{
    g_autoptr(Task) task = g_new0(Task, 1);
    task->phrase = phrase_copy(phrase);
    task->text = phrase_text(phrase);
    if (resolve(task, error))
        return g_steal_pointer(&task);
    g_prefix_error(error, "workload '%s': ", task->text);
    return NULL;
}

void task_free(Task *task)
{
    phrase_free(task->phrase);
    g_free(task->text);
    g_free(task);
}
