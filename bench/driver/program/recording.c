#include "program/recording.h"

#include "common/proc.h"
#include "common/progress.h"
#include "program/descendants.h"
#include "program/reach.h"
#include "trace/transcribe.h"

#include <math.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Reading in batches keeps off the cache lines that the program is writing. */
enum { IDLE_MICROSECONDS = 1000 };
static const double LOOK_SECONDS = 0.005, PATIENCE_SECONDS = 2;

/* The driver's side of a ring. */
typedef struct {
    Transcriber *transcriber; /* NULL until something is written */
    double cpu_seconds;
} Follower;

typedef struct {
    Channel *channel;
    TraceWriter *writer;
    Follower followers[MOST_RINGS];
    int processes;
} Recording;

static volatile sig_atomic_t recorded_pid;
static volatile sig_atomic_t must_finish;

/* The terminal sends Ctrl-C to the program itself. Anything else is passed on, and either way
 * the trace is finished once the program has ended. */
static void pass_on(int signal_number, siginfo_t *origin, void *unused)
{
    (void)unused;
    must_finish = !recorded_pid;
    if (origin->si_code != SI_KERNEL && recorded_pid)
        kill(recorded_pid, signal_number);
}

/* Once a process has finished or gone, it adds nothing; so that is asked before its ring is read.
 */
static void follow_ring(Recording *recording, int index, bool is_last_time)
{
    Ring *ring = &recording->channel->rings[index];
    Follower *follower = &recording->followers[index];
    GPid pid = ring->pid;
    if (pid == RING_FREE)
        return;
    double cpu_seconds = pid == RING_ABANDONED ? -1 : proc_cpu_seconds(pid);
    bool is_over = is_last_time || cpu_seconds < 0 || ring->finished;
    follower->cpu_seconds = MAX(follower->cpu_seconds, cpu_seconds);
    if (!follower->transcriber && ring->written) {
        follower->transcriber = transcriber_open(recording->writer, ring->python_minor);
        recording->processes++;
    }
    if (follower->transcriber)
        transcribe_waiting(follower->transcriber, ring);
    if (!is_over)
        return;
    if (follower->transcriber)
        transcriber_close(follower->transcriber, !ring->finished,
                          MAX(0, follower->cpu_seconds - ring->start_seconds));
    *follower = (Follower){0};
    if (is_last_time)
        return; /* its process may still be writing */
    ring->written = ring->read = 0;
    ring->finished = false;
    ring->pid = RING_FREE;
}

static void follow_rings(Recording *recording, bool is_last_time)
{
    for (int i = 0; i < recording->channel->rings_used; i++)
        follow_ring(recording, i, is_last_time);
}

/* Returns whether any descendant is left. */
static bool reap(int *wait_status)
{
    int status = 0;
    GPid ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == recorded_pid) {
            *wait_status = status;
            recorded_pid = 0;
        }
    }
    return ended == 0;
}

static void follow(Program *program, Recording *recording, Reach *reach, int *wait_status)
{
    double next_look = 0;
    double out_of_patience = INFINITY;
    while (reap(wait_status) && !must_finish) {
        program_answer(program);
        follow_rings(recording, false);
        double now = seconds_now();
        if (now > next_look) {
            g_autoptr(GArray) tree = descendants_of(getpid());
            reach_look(reach, tree);
            next_look = now + LOOK_SECONDS;
        }
        if (recorded_pid) {
            out_of_patience = now + PATIENCE_SECONDS;
        } else if (now > out_of_patience) {
            note("Waiting for the processes that the program left running. Ctrl-C ends the trace "
                 "here.");
            out_of_patience = INFINITY;
        }
        g_usleep(IDLE_MICROSECONDS);
    }
    follow_rings(recording, true);
}

static bool start(Program *program, GError **error)
{
    g_autofree char *preload = program_prepare(program, 0);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(program->environment), "LD_PRELOAD", preload, TRUE);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that orphans stay below us */
    GPid pid = 0;
    g_autoptr(GError) problem = NULL;
    if (!g_spawn_async(NULL, program->command, environment,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                       command_tie_to_parent, NULL, &pid, &problem))
        return BAD_INPUT(error, "%s", problem->message);
    recorded_pid = pid;
    const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART},
                  NULL);
    return true;
}

bool record_program(char *const *command, TraceWriter *writer, int *wait_status, GError **error)
{
    g_autoptr(Program) program = program_new(command, NULL, (Limits){INFINITY, INFINITY}, error);
    if (!program)
        return false;
    program_use_module(program, &recorder_module);
    program->needs_module = program->needs_python = true;
    if (!start(program, error))
        return false;
    Recording recording = {program->channel, writer};
    g_autoptr(Reach) reach = reach_new(program);
    follow(program, &recording, reach, wait_status);
    return reach_check(reach, error) &&
           (recording.processes || BAD_INPUT(error, "the program made no tuple or list"));
}
