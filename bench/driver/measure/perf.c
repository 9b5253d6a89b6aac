#include "measure/perf.h"

#include "common/files.h"
#include "common/proc.h"

#include <math.h>
#include <unistd.h>

enum { LAYOUTS = 5, LARGEST_OUTPUT_BYTES = 1 << 20 };

static const double STEP_NS = 50e6; /* well within any timeout */
static const char EVENTS[] = "cycles,instructions,branch-misses,cache-misses,page-faults";

bool perf_check(GError **error)
{
    g_autofree char *path = g_find_program_in_path("perf");
    if (!path)
        return BROKEN(error, "perf is not installed; on Debian its package is linux-perf");
    g_autoptr(Words) trial = words_new();
    WORDS_ADD(trial, "perf", "stat", "--event=cpu-clock", "true");
    g_autoptr(GError) refusal = NULL;
    g_autofree char *output = command_output(trial, NULL, &refusal);
    return output ||
           BROKEN(error,
                  "perf may not watch processes here. Allow it with `sudo sysctl "
                  "kernel.perf_event_paranoid=1`, or start a container with `--cap-add PERFMON`. "
                  "`churnbench run` names the causes that need no perf.\n%s",
                  refusal->message);
}

/* What a worker did while perf watched. */
typedef struct {
    double ops, cpu_ns;
} Watched;

static void advance(Process *process, double ops, double ns_per_op)
{
    int64_t step = (int64_t)ceil(STEP_NS / ns_per_op);
    for (int64_t left = (int64_t)ops; left > 0; left -= step)
        process_ask(process, REQUEST_ADVANCE, MIN(left, step));
}

/* Runs `perf`, a command that lacks only its target, on a new worker for whole cycles. Perf watches
 * for as long as a command of its own runs. That is `cat`, which shows by its echo that the watch
 * has begun, and ends when its input does. */
static bool watch(const WorkerSubject *worker, int layout, uint64_t seed, double ns_per_op,
                  double seconds, Words *perf, Watched *total, GError **error)
{
    g_autofree char *executable = recipe_link(worker->worker->recipe, layout, error);
    if (!executable)
        return false;
    g_autoptr(Process) process =
        worker_subject_spawn(worker, executable, seed + (uint64_t)layout * ATTEMPTS, NULL);
    double cycle_ops = fmax(1, reply_number(process, "cycle_ops"));
    process_ask(process, REQUEST_POPULATE, 0);
    advance(process, 2 * cycle_ops, ns_per_op);
    if (process->failure)
        return BROKEN(error, "the worker failed: %s", process->failure);

    words_add_printf(perf, "--pid=%d", process->pid);
    WORDS_ADD(perf, "--", "cat");
    GPid pid = 0;
    int input = -1;
    int echo = -1;
    if (!g_spawn_async_with_pipes(NULL, words_vector(perf), NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  command_tie_to_parent, NULL, &pid, &input, &echo, NULL, error))
        return false;
    char byte = '\n';
    bool has_begun = write(input, &byte, 1) == 1 && read(echo, &byte, 1) == 1;
    double ops = has_begun ? cycle_ops * ceil(seconds * 1e9 / ns_per_op / cycle_ops) : 0;
    double start_seconds = proc_cpu_seconds(process->pid);
    advance(process, ops, ns_per_op);
    total->cpu_ns += 1e9 * (proc_cpu_seconds(process->pid) - start_seconds);
    total->ops += ops;
    close(input);
    int status = command_wait(pid);
    close(echo);
    if (process->failure)
        return BROKEN(error, "the worker failed: %s", process->failure);
    g_autofree char *end = command_describe_end(status);
    return (has_begun && status == 0) || BROKEN(error, "perf %s %s", word_at(perf, 1), end);
}

static void add_to(json_t *sums, const char *name, double amount)
{
    g_autofree char *key = g_utf8_make_valid(name, -1);
    json_object_set_new(sums, key, json_real(number_at(sums, key) + amount));
}

static json_t *divided(json_t *sums, double divisor)
{
    const char *name = NULL;
    json_t *sum = NULL;
    json_object_foreach (sums, name, sum)
        json_real_set(sum, json_real_value(sum) / divisor);
    return json_incref(sums);
}

/* Adds each sample's nanoseconds to its function, and to `*sampled_ns`. The parts into which a
 * compiler splits a function, such as grow.part.0, are one function. The kernel's are too many to
 * be of use. */
static bool add_samples(json_t *sums, const char *path, double *sampled_ns, GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "perf", "script", "--fields=period,ip,sym,dso", "--input", path);
    g_autofree char *script = command_output(command, NULL, error);
    if (!script)
        return false;
    g_autoptr(GRegex) line =
        g_regex_new("^ *(\\d+) +([0-9a-f]+) (.*?)(?:\\.\\w+)* \\((?:/.*/)?([^/\n]*)\\)$",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, script, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) fields = g_match_info_fetch_all(match);
        if (g_ascii_strtoull(fields[2], NULL, 16) > INT64_MAX)
            continue;
        bool is_library = strstr(fields[4], ".so") || *fields[4] == '[';
        g_autofree char *name =
            g_strjoin("\t", g_str_equal(fields[3], "[unknown]") ? "(unnamed)" : fields[3],
                      is_library ? fields[4] : "worker", NULL);
        add_to(sums, name, g_ascii_strtod(fields[1], NULL));
        *sampled_ns += g_ascii_strtod(fields[1], NULL);
    }
    return true;
}

static char *scratch_file(GError **error)
{
    char *path = NULL;
    int file = g_file_open_tmp("churnbench-perf-XXXXXX", &path, error);
    if (file >= 0)
        close(file);
    return path;
}

/* Few users may sample the kernel. Its time is what the samples leave of the processor's. */
json_t *perf_sample(const WorkerSubject *worker, uint64_t seed, double ns_per_op, double seconds,
                    GError **error)
{
    g_autoptr(json_t) sums = json_object();
    Watched total = {0};
    double sampled_ns = 0;
    for (int layout = 0; layout < LAYOUTS; layout++) {
        g_autofree char *path = scratch_file(error);
        if (!path)
            return NULL;
        g_autoptr(Words) perf = words_new();
        WORDS_ADD(perf, "perf", "record", "--quiet", "--event=cpu-clock:u", "--freq=3989",
                  "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "--output", path);
        bool is_read =
            watch(worker, layout, seed, ns_per_op, seconds / LAYOUTS, perf, &total, error) &&
            add_samples(sums, path, &sampled_ns, error);
        files_remove(path);
        if (!is_read)
            return NULL;
    }
    if (sampled_ns == 0)
        return (void)BROKEN(error, "perf took no samples; try a longer --time"), NULL;
    add_to(sums, "page faults and system calls\tkernel", fmax(0, total.cpu_ns - sampled_ns));
    return divided(sums, fmax(total.cpu_ns, sampled_ns));
}

json_t *perf_count(const WorkerSubject *worker, uint64_t seed, double ns_per_op, double seconds,
                   GError **error)
{
    g_autofree char *path = scratch_file(error);
    Watched total = {0};
    bool has_run = path;
    for (int layout = 0; has_run && layout < LAYOUTS; layout++) {
        g_autoptr(Words) perf = words_new();
        WORDS_ADD(perf, "perf", "stat", "--field-separator=;", "--event", EVENTS, "--append",
                  "--output", path);
        has_run = watch(worker, layout, seed, ns_per_op, seconds / LAYOUTS, perf, &total, error);
    }
    g_autofree char *output = has_run ? files_read(path, LARGEST_OUTPUT_BYTES, error) : NULL;
    if (path)
        files_remove(path);
    if (!output)
        return NULL;
    g_autoptr(json_t) sums = json_object();
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ";", 4); /* count, unit, event */
        if (g_strv_length(fields) == 4 && g_ascii_isdigit(*fields[0]))
            add_to(sums, fields[2], g_ascii_strtod(fields[0], NULL));
    }
    return divided(sums, total.ops);
}
