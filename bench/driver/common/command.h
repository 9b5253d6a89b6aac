/* Other programs, run with no shell in between. */
#pragma once

#include "common/error.h"

#include <sys/resource.h>

/* A command's words, or any list of strings that it owns. */
typedef GPtrArray Words;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Words, g_ptr_array_unref)

Words *words_new(void);
void words_add_all(Words *words, const char *const *more);
#define WORDS_ADD(words, ...) words_add_all(words, (const char *const[]){__VA_ARGS__, NULL})
G_GNUC_PRINTF(2, 3) void words_add_printf(Words *words, const char *format, ...);
/* Splits `line` as a shell would, without expanding anything. NULL adds nothing. */
void words_add_split(Words *words, const char *line);
/* Copies `more`, which may be NULL. */
void words_extend(Words *words, const Words *more);
/* Takes `word` over, unless it is NULL; returns whether it did. */
bool words_take(Words *words, char *word);
bool words_contain(const Words *words, const char *word);
/* Adds `name`, or "name #2" and so on if that is there already, and returns what it added. */
const char *words_add_unique(Words *words, const char *name);
/* Ends the array with NULL, so two threads must not call it on the same words. */
char **words_vector(Words *words);

static inline const char *word_at(const Words *words, guint index)
{
    return words->pdata[index];
}

/* Runs it in `folder`, or here if that is NULL, and returns what it printed. On failure the
 * error's message ends with its stderr, untouched. */
char *command_output(Words *command, const char *folder, GError **error);
/* The same for a command whose output is of no interest. COMMAND_RUN takes its words. */
bool command_run(Words *command, const char *folder, GError **error);
bool command_run_all(const char *const *words, const char *folder, GError **error);
#define COMMAND_RUN(folder, error, ...)                                                            \
    command_run_all((const char *const[]){__VA_ARGS__, NULL}, folder, error)

/* Where the kernel offers it, clears the predictor at each switch to or from this process. That
 * also slows the process on some processors, so children do not keep it. */
void isolate_branch_predictor(bool isolated);

/* A GSpawnChildSetupFunc: the child dies with the driver, however the driver dies. */
void command_tie_to_parent(void *unused);
/* "exited with status 1", "crashed: Segmentation fault". */
char *command_describe_end(int wait_status);

/* Processor time, in user code and in the kernel. */
double usage_seconds(const struct rusage *usage);

/* Returns a child's wait status, once it has ended. */
int command_wait(GPid pid);
/* The processor time of this thread, and of the children that it has waited for in that way. */
double thread_seconds(void);

/* The last line of what a program wrote, as UTF-8 and not too long. */
char *command_last_words(const char *log);
