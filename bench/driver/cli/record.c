#include "cli/cli.h"

#include "common/progress.h"
#include "common/text.h"
#include "program/program.h"
#include "report/report.h"
#include "trace/transcribe.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

enum { OLDEST_MINOR = 8, NEWEST_MINOR = 14, IDLE_MICROSECONDS = 1000 };

static GPid recorded_pid;

/* The terminal sends Ctrl-C to the program itself. Anything else is passed on, and either way
 * the trace is finished once the program has ended. */
static void pass_on(int signal_number, siginfo_t *origin, void *unused)
{
    (void)unused;
    if (origin->si_code != SI_KERNEL && recorded_pid)
        kill(recorded_pid, signal_number);
}

static void follow(Program *program, Transcriber *transcriber)
{
    recorded_pid = program->pid;
    const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART},
                  NULL);
    /* Reading in batches keeps off the cache lines that the program is writing. */
    while (!program_ended(program, false)) {
        transcribe_waiting(transcriber, program->channel);
        g_usleep(IDLE_MICROSECONDS);
    }
    recorded_pid = 0;
    transcribe_waiting(transcriber, program->channel);
    transcribe_end(transcriber, !program->channel->finished, program->cpu_seconds);
}

static void print_profile(const Profile *profile, const char *path)
{
    g_autoptr(json_t) facts = profile_to_json(profile);
    g_autoptr(Words) lines = profile_lines(facts);
    GStatBuf file = {0};
    g_stat(path, &file);
    g_autofree char *size = text_bytes((double)file.st_size);
    note("\nRecorded %.0f events in %s (%s).", number_at(facts, "events"), path, size);
    for (guint i = 0; i < lines->len; i++)
        note("  %s", word_at(lines, i));
}

static bool record_into(const char *path, Program *program, GError **error)
{
    g_autoptr(TraceWriter) writer = trace_writer_new(path, error);
    if (!writer || !program_start(program, program->command, USERS_STREAMS, error))
        return false;
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(Transcriber) transcriber = transcriber_new(writer, profile, program->python->minor);
    follow(program, transcriber);
    if (!program->channel->started)
        return BAD_INPUT(error, "%s ended without loading the recorder, so there is no trace",
                         program->command[0]);
    const char *written = trace_writer_finish(writer, program->wait_status != 0, error);
    if (!written)
        return false;
    print_profile(profile, written);
    if (!g_str_equal(written, path))
        note("The program failed, so %s stays as it was.", path);
    return true;
}

static bool record(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "The trace to write", "TRACE"}, {0}};
    if (!parse_options(command, words, entries, 1, G_MAXUINT, &operands, error))
        return false;
    if (!path)
        return BAD_INPUT(error, "name the trace with -o, as in `-o app.trace`");
    g_autoptr(Program) program =
        program_new(operands, "recorder.c", OLDEST_MINOR, NEWEST_MINOR, error);
    if (!program || !record_into(path, program, error))
        return false;
    /* End as the program did. */
    if (WIFSIGNALED(program->wait_status)) {
        signal(WTERMSIG(program->wait_status), SIG_DFL);
        raise(WTERMSIG(program->wait_status));
    }
    exit(WEXITSTATUS(program->wait_status));
}

const Command record_command = {
    "record", "-o TRACE -- PYTHON ARGS...",
    "Record a Python program's tuples and lists, to replay under any policy.",
    "  churnbench record -o app.trace -- python3 app.py input.txt\n"
    "  churnbench run --sweep maxfreelist=2000,16,0 --workload replay,trace=app.trace\n",
    record};
