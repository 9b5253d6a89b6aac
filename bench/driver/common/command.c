#include "common/command.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { LAST_WORDS_CHARACTERS = 300 };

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
        g_ptr_array_add(words, g_strdup(word_at(more, i)));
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

bool words_take(Words *words, char *word)
{
    if (word)
        g_ptr_array_add(words, word);
    return word;
}

bool words_contain(const Words *words, const char *word)
{
    return g_ptr_array_find_with_equal_func((Words *)words, word, g_str_equal, NULL);
}

const char *words_add_unique(Words *words, const char *name)
{
    char *unique = g_strdup(name);
    for (int copy = 2; words_contain(words, unique); copy++) {
        g_free(unique);
        unique = g_strdup_printf("%s #%d", name, copy);
    }
    g_ptr_array_add(words, unique);
    return unique;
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

double usage_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static _Thread_local double childrens_seconds;

int command_wait(GPid pid)
{
    int status = 0;
    struct rusage usage = {0};
    wait4(pid, &status, 0, &usage);
    childrens_seconds += usage_seconds(&usage);
    return status;
}

double thread_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage_seconds(&usage) + childrens_seconds;
}

char *command_last_words(const char *log)
{
    g_autofree char *tail = g_strstrip(g_utf8_make_valid(log, -1));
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
    (void)BROKEN(error, "%s %s\n%s", basename(word_at(command, 0)), end, g_strchomp(complaints));
    return NULL;
}

bool command_run(Words *command, const char *folder, GError **error)
{
    g_autofree char *printed = command_output(command, folder, error);
    return printed;
}

bool command_run_all(const char *const *words, const char *folder, GError **error)
{
    g_autoptr(Words) command = words_new();
    words_add_all(command, words);
    return command_run(command, folder, error);
}
