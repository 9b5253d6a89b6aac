#include "program/reach.h"

#include "common/proc.h"
#include "program/descendants.h"
#include "program/parts.h"

/* An interpreter loads its module only after starting up. So time without it is forgiven if
 * it arrives in the end, unless it was longer than any start; and a moment is always forgiven. */
static const double REAL_WORK_SECONDS = 0.03, LONGEST_START_SECONDS = 0.5;

typedef enum { NEED_ALLOCATOR, NEED_INTERPRETER, NEED_MODULE, NEED_PRELOAD, NEEDS } Need;

typedef struct {
    char *name;
    double cpu_seconds;
    double seconds_without[NEEDS];
} Process;

struct Reach {
    const Program *program;
    GHashTable *processes; /* by pid */
    int starts_seen;
    char *python; /* the wanted interpreter's own file, or NULL */
};

static void process_free(void *process)
{
    g_free(((Process *)process)->name);
    g_free(process);
}

Reach *reach_new(const Program *program)
{
    return BOXED((Reach){program,
                         g_hash_table_new_full(g_int_hash, g_int_equal, g_free, process_free), 0,
                         realpath(program->channel->orders.python, NULL)});
}

void reach_free(Reach *reach)
{
    g_hash_table_unref(reach->processes);
    free(reach->python);
    g_free(reach);
}

static bool holds_module(const Channel *channel, const char *mappings)
{
    for (int i = 0; i < MIN(channel->python_count, MOST_PYTHONS); i++)
        if (*channel->pythons[i].module && strstr(mappings, channel->pythons[i].module))
            return true;
    return false;
}

static void look_at(const Reach *reach, GPid pid, Process *process, double seconds)
{
    const Channel *channel = reach->program->channel;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *file = g_file_read_link(link, NULL);
    g_autofree char *mappings = proc_file(pid, "maps");
    if (!file || !mappings || !strstr(mappings, "[stack]"))
        return; /* it is ending */
    bool is_python = g_str_has_prefix(basename(file), "python") ||
                     g_str_has_prefix(basename(file), "pypy") || strstr(mappings, "/libpython");
    const bool lacks[NEEDS] = {[NEED_ALLOCATOR] = !strstr(mappings, channel->orders.allocator),
                               [NEED_INTERPRETER] =
                                   is_python && reach->python && !g_str_equal(file, reach->python),
                               [NEED_MODULE] = is_python && reach->program->needs_module &&
                                               !holds_module(channel, mappings),
                               [NEED_PRELOAD] = !strstr(mappings, PRELOAD_NAME)};
    for (Need need = 0; need < NEEDS; need++)
        process->seconds_without[need] += lacks[need] ? seconds : 0;
    g_free(process->name);
    process->name = g_utf8_make_valid(basename(file), -1);
}

static void forgive_starts(Reach *reach)
{
    const Outcome *outcome = &reach->program->channel->outcome;
    while (reach->starts_seen < outcome->modules) {
        GPid pid = outcome->latest_starts[reach->starts_seen++ % KEPT_STARTS];
        Process *process = g_hash_table_lookup(reach->processes, &pid);
        if (process && process->seconds_without[NEED_MODULE] < LONGEST_START_SECONDS)
            process->seconds_without[NEED_MODULE] = 0;
    }
}

void reach_look(Reach *reach, const GArray *tree)
{
    forgive_starts(reach);
    for (guint i = 0; i < tree->len; i++) {
        GPid pid = g_array_index(tree, Descendant, i).pid;
        Process *process = g_hash_table_lookup(reach->processes, &pid);
        if (!process)
            g_hash_table_insert(reach->processes, BOXED(pid), process = g_new0(Process, 1));
        double seconds = proc_cpu_seconds(pid) - process->cpu_seconds;
        if (seconds > 0) {
            process->cpu_seconds += seconds;
            look_at(reach, pid, process, seconds);
        }
    }
}

static const Process *worker_without(const Reach *reach, Need need)
{
    g_autoptr(GList) processes = g_hash_table_get_values(reach->processes);
    for (const GList *each = processes; each; each = each->next)
        if (((const Process *)each->data)->seconds_without[need] > REAL_WORK_SECONDS)
            return each->data;
    return NULL;
}

#define DROPS_LIBRARY "is statically linked, or loses LD_PRELOAD on the way"
#define IGNORES_MODULE "runs with -I, -E or -S, is embedded in another program, " DROPS_LIBRARY

static bool unreached(const Program *program, Need need, const char *who, GError **error)
{
    static const char *const what[NEEDS] = {"the allocator", "the interpreter",
                                            "churnbench's module"};
    if (need == NEED_MODULE && program->refusal)
        return BAD_INPUT(error, "%s", program->refusal);
    return BAD_INPUT(error, "%s did not reach %s. That happens if it %s", what[need], who,
                     need == NEED_MODULE ? IGNORES_MODULE : DROPS_LIBRARY);
}

bool reach_check(Reach *reach, GError **error)
{
    const Program *program = reach->program;
    const Channel *channel = program->channel;
    forgive_starts(reach);
    if (channel->outcome.has_problem)
        return BAD_INPUT(error, "%.*s", PATH_MAX, channel->outcome.problem);
    for (Need need = 0; need < NEED_PRELOAD; need++) {
        const Process *process = worker_without(reach, need);
        g_autofree char *who = process
                                   ? g_strdup_printf("a process of %s that worked for %.2f s",
                                                     process->name, process->seconds_without[need])
                                   : NULL;
        if (who)
            return unreached(program, need, who, error);
    }
    /* A short run can slip between two looks. */
    if (*channel->orders.allocator && !channel->outcome.preloads)
        return unreached(program, NEED_ALLOCATOR, "the program", error);
    if (program->needs_module && channel->python_count && !channel->outcome.modules)
        return unreached(program, NEED_MODULE, "its Python", error);
    return !program->needs_python || channel->python_count ||
           BAD_INPUT(error, "the program started no Python, or only one that " DROPS_LIBRARY);
}

bool reach_was_total(const Reach *reach)
{
    return reach->program->channel->outcome.preloads && !worker_without(reach, NEED_PRELOAD);
}

double reach_cpu_seconds(const Reach *reach)
{
    double seconds = 0;
    g_autoptr(GList) processes = g_hash_table_get_values(reach->processes);
    for (const GList *each = processes; each; each = each->next)
        seconds += ((const Process *)each->data)->cpu_seconds;
    return seconds;
}
