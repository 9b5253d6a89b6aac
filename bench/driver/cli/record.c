#include "cli/cli.h"

#include "common/progress.h"
#include "common/text.h"
#include "program/recording.h"
#include "report/report.h"
#include "trace/profile.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

static bool print_profile(const char *path, GError **error)
{
    g_autoptr(json_t) facts = profile_of_trace(path, error);
    if (!facts)
        return false;
    g_autoptr(Words) lines = profile_lines(facts);
    GStatBuf file = {0};
    g_stat(path, &file);
    g_autofree char *size = text_bytes((double)file.st_size);
    double processes = number_at(facts, "processes");
    note("\nRecorded %.0f events of %.0f process%s in %s (%s).", number_at(facts, "events"),
         processes, processes == 1 ? "" : "es", path, size);
    for (guint i = 0; i < lines->len; i++)
        note("  %s", word_at(lines, i));
    return true;
}

static bool record_into(const char *path, char **command, int *wait_status, GError **error)
{
    g_autoptr(TraceWriter) writer = trace_writer_new(path, error);
    if (!writer)
        return false;
    if (!record_program(command, writer, wait_status, error)) {
        g_prefix_error(error, NO_TRACE);
        return false;
    }
    const char *written = trace_writer_finish(writer, *wait_status != 0, error);
    if (!written || !print_profile(written, error))
        return false;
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
    int wait_status = 0;
    if (!record_into(path, operands, &wait_status, error))
        return false;
    /* End as the program did. */
    if (WIFSIGNALED(wait_status)) {
        signal(WTERMSIG(wait_status), SIG_DFL);
        raise(WTERMSIG(wait_status));
    }
    exit(WEXITSTATUS(wait_status));
}

const Command record_command = {
    "record", "-o TRACE -- COMMAND...",
    "Record a Python program's tuples and lists, to replay under any policy.",
    "  churnbench record -o app.trace -- python3 app.py input.txt\n"
    "  churnbench run --sweep maxfreelist=2000,16,0 --workload replay,trace=app.trace\n",
    record};
