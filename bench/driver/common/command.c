#include "common/command.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { LOG_BYTES = 16384, LAST_WORDS_CHARACTERS = 300 };

Words *words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void words_add_all(Words *words, const char *const *more)
{
    for (; more && *more; more++)
        g_ptr_array_add(words, g_strdup(*more));
}

void words_extend(Words *words, const Words *more)
{
    for (guint i = 0; more && i < more->len; i++)
        g_ptr_array_add(words, g_strdup(more->pdata[i]));
}

void words_add_printf(Words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void words_add_split(Words *words, const char *line)
{
    g_auto(GStrv) split = NULL;
    if (line && g_shell_parse_argv(line, NULL, &split, NULL))
        words_add_all(words, (const char *const *)split);
}

char **words_vector(Words *words)
{
    g_ptr_array_add(words, NULL);
    g_ptr_array_remove_index(words, words->len - 1);
    return (char **)words->pdata;
}

void isolate_branch_predictor(bool isolated)
{
    prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_INDIRECT_BRANCH,
          isolated ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0, 0);
}

void command_tie_to_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    isolate_branch_predictor(false);
}

char *command_describe_end(int wait_status)
{
    return WIFSIGNALED(wait_status)
               ? g_strdup_printf("crashed: %s", g_strsignal(WTERMSIG(wait_status)))
               : g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}

char *command_log_tail(int log)
{
    char text[LOG_BYTES];
    ssize_t length = pread(log, text, sizeof text, MAX(0, lseek(log, 0, SEEK_END) - LOG_BYTES));
    return g_strstrip(g_utf8_make_valid(text, MAX(0, length)));
}

char *command_last_words(int log)
{
    g_autofree char *tail = command_log_tail(log);
    const char *newline = strrchr(tail, '\n');
    const char *line = newline ? newline + 1 : tail;
    return g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LAST_WORDS_CHARACTERS));
}

char *command_output(Words *command, const char *folder, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, words_vector(command), NULL, G_SPAWN_SEARCH_PATH,
                      command_tie_to_parent, NULL, &output, &complaints, &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    g_autofree char *end = command_describe_end(status);
    (void)BROKEN(error, "%s %s\n%s", basename(command->pdata[0]), end, g_strchomp(complaints));
    return NULL;
}

void run_in_parallel(GPtrArray *items, GFunc job, void *context)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    GThreadPool *pool = g_thread_pool_new(job, context, CPU_COUNT(&allowed), TRUE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}
