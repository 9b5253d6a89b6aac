#include "measure/process.h"

#include "common/text.h"
#include "measure/machine.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { WATCH_MS = 50, LAST_WORDS_MS = 200 };

Limits default_limits(void)
{
    return (Limits){20, machine_memory_bytes() / 2};
}

static char *read_proc(const Process *process, const char *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process->pid, file);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_steal_pointer(&text) : NULL;
}

double process_bytes(const Process *process, const char *file, const char *field)
{
    g_autofree char *text = read_proc(process, file);
    const char *found = text ? strstr(text, field) : NULL;
    return found ? 1024 * g_ascii_strtod(found + strlen(field), NULL) : NAN;
}

double process_page_faults(const Process *process)
{
    enum { MINOR_FAULTS = 8, MAJOR_FAULTS = 10 }; /* counted from the end of the name */
    g_autofree char *text = read_proc(process, "stat");
    if (!text)
        return NAN;
    g_auto(GStrv) fields = g_strsplit(strrchr(text, ')'), " ", -1);
    return g_ascii_strtod(fields[MINOR_FAULTS], NULL) + g_ascii_strtod(fields[MAJOR_FAULTS], NULL);
}

static int reap(Process *process)
{
    int status = 0;
    kill(process->pid, SIGKILL);
    waitpid(process->pid, &status, 0);
    process->pid = 0;
    return status;
}

/* `cause` is the driver's reason to end it, or NULL if it ended by itself. */
static bool fail(Process *process, const char *cause)
{
    g_autofree char *end = command_describe_end(reap(process));
    g_autofree char *last_words = command_last_words(process->log);
    if (!cause && *last_words && g_str_has_prefix(end, "exited"))
        process->failure = g_steal_pointer(&last_words);
    else
        process->failure =
            g_strdup_printf("%s%s%s", cause ? cause : end, *last_words ? "; " : "", last_words);
    return false;
}

bool process_check_memory(Process *process)
{
    if (process->failure ||
        !(process_bytes(process, "status", "VmHWM:") > process->limits.memory_bytes))
        return !process->failure;
    g_autofree char *limit = text_bytes(process->limits.memory_bytes);
    g_autofree char *cause =
        g_strdup_printf("exceeded the memory limit of %s (--memory-limit)", limit);
    return fail(process, cause);
}

static bool reply_waits(const Process *process, int milliseconds)
{
    return poll(&(struct pollfd){process->replies, POLLIN, 0}, 1, milliseconds) > 0;
}

/* Waits are counted, not clocked, so that a run suspended with Ctrl-Z does not time out. */
bool process_read(Process *process, void *message, size_t bytes)
{
    for (int waits = 1; !process->failure && !reply_waits(process, WATCH_MS); waits++) {
        if (process_check_memory(process) &&
            waits * WATCH_MS > 1000 * process->limits.timeout_seconds) {
            kill(process->pid, SIGTERM); /* lets a check name the operation that it was in */
            reply_waits(process, LAST_WORDS_MS);
            g_autofree char *cause = g_strdup_printf("hung: no answer in %g s (--timeout)",
                                                     process->limits.timeout_seconds);
            fail(process, cause);
        }
    }
    return !process->failure &&
           (read(process->replies, message, bytes) == (ssize_t)bytes || fail(process, NULL));
}

bool process_send(Process *process, Request request)
{
    if (!process->failure && write(process->requests, &request, sizeof request) != sizeof request)
        fail(process, NULL);
    return process_read(process, &process->reply, sizeof process->reply);
}

bool process_ask(Process *process, RequestKind kind, int64_t argument)
{
    return process_send(process, (Request){kind, argument, 0});
}

static void prepare_child(void *addresses)
{
    command_tie_to_parent(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (*(Addresses *)addresses == FIXED_ADDRESSES)
        personality(ADDR_NO_RANDOMIZE);
}

Process *process_start(Words *command, Words *environment, Limits limits, Addresses addresses)
{
    int requests[2] = {-1, -1};
    int replies[2] = {-1, -1};
    bool piped = pipe2(requests, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0;
    Process *process = g_new(Process, 1);
    *process = (Process){.requests = requests[1],
                         .replies = replies[0],
                         .log = memfd_create("log", MFD_CLOEXEC),
                         .limits = limits};
    g_autoptr(GError) error = NULL;
    if (!piped || process->log < 0)
        process->failure = g_strdup("too many open files; raise `ulimit -n`");
    else if (!g_spawn_async_with_pipes_and_fds(
                 NULL, (const char *const *)words_vector(command),
                 (const char *const *)words_vector(environment),
                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, prepare_child, &addresses,
                 -1, -1, process->log, (int[]){requests[0], replies[1]},
                 (int[]){REQUEST_FD, REPLY_FD}, 2, &process->pid, NULL, NULL, NULL, &error))
        process->failure = g_strdup(error->message);
    close(requests[0]);
    close(replies[1]);
    process_read(process, &process->reply, sizeof process->reply);
    return process;
}

void process_free(Process *process)
{
    if (process->pid)
        reap(process);
    close(process->requests);
    close(process->replies);
    close(process->log);
    g_free(process->failure);
    g_free(process);
}
