#include "measure/process.h"

#include "common/proc.h"
#include "common/progress.h"
#include "common/text.h"
#include "measure/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/resource.h>

enum { WATCH_MS = 50, LAST_WORDS_MS = 200, LOG_BYTES = 16384 };

Limits default_limits(void)
{
    return (Limits){20, machine_memory_bytes() / 2};
}

/* Takes what it has written to stderr, and keeps the end. */
static void take_complaints(Process *process)
{
    char text[4 * LOG_BYTES]; /* all that a pipe holds */
    ssize_t length = read(process->complaints, text, sizeof text);
    g_string_append_len(process->log, text, MAX(0, length));
    g_string_erase(process->log, 0, MAX(0, (gssize)process->log->len - LOG_BYTES));
    if (length == 0) {
        close(process->complaints);
        process->complaints = -1;
    }
}

static int reap(Process *process)
{
    kill(-process->pid, SIGKILL);
    int status = command_wait(process->pid);
    process->pid = 0;
    take_complaints(process);
    return status;
}

/* `cause` is the driver's reason to end it, or NULL if it ended by itself. */
static bool fail(Process *process, const char *cause)
{
    g_autofree char *end = command_describe_end(reap(process));
    g_autofree char *last_words = command_last_words(process->log->str);
    if (!cause && *last_words && g_str_has_prefix(end, "exited"))
        process->failure = g_steal_pointer(&last_words);
    else
        process->failure =
            g_strdup_printf("%s%s%s", cause ? cause : end, *last_words ? "; " : "", last_words);
    return false;
}

void process_show_log(const Process *process)
{
    g_autofree char *log = g_strstrip(g_utf8_make_valid(process->log->str, -1));
    if (strchr(log, '\n'))
        note("%s", log);
}

bool process_check_memory(Process *process)
{
    if (process->failure ||
        !(proc_bytes(process->pid, "status", "VmHWM:") > process->limits.memory_bytes))
        return !process->failure;
    g_autofree char *limit = text_bytes(process->limits.memory_bytes);
    g_autofree char *cause =
        g_strdup_printf("exceeded the memory limit of %s (--memory-limit)", limit);
    return fail(process, cause);
}

static bool reply_waits(Process *process, int milliseconds)
{
    struct pollfd pipes[] = {{process->replies, POLLIN}, {process->complaints, POLLIN}};
    double deadline = seconds_now() + milliseconds / 1e3;
    while (poll(pipes, 2, milliseconds) > 0 && !pipes[0].revents && seconds_now() < deadline) {
        take_complaints(process);
        pipes[1].fd = process->complaints;
    }
    return pipes[0].revents;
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
    return process_send(process, (Request){kind, argument});
}

char *reply_text(const Process *process, const char *name)
{
    g_auto(GStrv) lines = g_strsplit(process->failure ? "" : process->reply.text, "\n", -1);
    return g_strdup(g_environ_getenv(lines, name));
}

double reply_number(const Process *process, const char *name)
{
    g_autofree char *text = reply_text(process, name);
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

void reply_count_metrics(const Process *process, Row *row)
{
    g_auto(GStrv) lines = g_strsplit(process->reply.text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit_set(*line, "=/", 3);
        if (g_strv_length(parts) == 3)
            row_count(row, parts[0], g_ascii_strtod(parts[1], NULL),
                      g_ascii_strtod(parts[2], NULL));
    }
}

typedef struct {
    char **command, **environment;
    int requests, replies, complaints;
} Child;

static int become_worker(void *context)
{
    const Child *child = context;
    command_tie_to_parent(NULL);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    personality(ADDR_NO_RANDOMIZE);
    /* All are first moved clear of the numbers that they are to have. */
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int wanted[] = {nothing, nothing, child->complaints, [REQUEST_FD] = child->requests,
                    child->replies};
    for (int number = 0; number <= REPLY_FD; number++)
        wanted[number] = fcntl(wanted[number], F_DUPFD_CLOEXEC, REPLY_FD + 1);
    for (int number = 0; number <= REPLY_FD; number++)
        dup2(wanted[number], number);
    execve(child->command[0], child->command, child->environment);
    const char *problem = strerrordesc_np(errno);
    return write(STDERR_FILENO, problem, strlen(problem)) > 0 ? EXIT_FAILURE : 2;
}

/* A run starts ten thousand workers, and a fork would copy the driver's page tables for each. */
static GPid spawn(Child child)
{
    char stack[1 << 16];
    GPid pid = clone(become_worker, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
    return MAX(0, pid);
}

Process *process_start(Words *command, Words *environment, Limits limits)
{
    int requests[2] = {-1, -1};
    int replies[2] = {-1, -1};
    int complaints[2] = {-1, -1};
    bool piped = pipe2(requests, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0 &&
                 pipe2(complaints, O_CLOEXEC) == 0 &&
                 fcntl(complaints[0], F_SETFL, O_NONBLOCK) == 0;
    Process *process =
        BOXED((Process){0, requests[1], replies[0], complaints[0], g_string_new(NULL), limits});
    if (piped)
        process->pid = spawn((Child){words_vector(command), words_vector(environment), requests[0],
                                     replies[1], complaints[1]});
    if (!process->pid)
        process->failure =
            g_strconcat("cannot start a worker (see `ulimit -a`): ", g_strerror(errno), NULL);
    close(requests[0]);
    close(replies[1]);
    close(complaints[1]);
    process_read(process, &process->reply, sizeof process->reply);
    return process;
}

void process_free(Process *process)
{
    if (process->pid)
        reap(process);
    close(process->requests);
    close(process->replies);
    close(process->complaints);
    g_string_free(process->log, TRUE);
    g_free(process->failure);
    g_free(process);
}
