/* Other programs, run with no shell in between, and work spread over the processors. */
#ifndef COMMAND_H
#define COMMAND_H

#include "common/error.h"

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
/* Ends the array with NULL, so two threads must not call it on the same words. */
char **words_vector(Words *words);

/* Runs it in `folder`, or here if that is NULL, and returns what it printed. On failure the
 * error's message ends with its stderr, untouched. */
char *command_output(Words *command, const char *folder, GError **error);

/* Where the kernel offers it, clears the predictor at each switch to or from this process. That
 * also slows the process on some processors, so children do not keep it. */
void isolate_branch_predictor(bool isolated);

/* A GSpawnChildSetupFunc: the child dies with the driver, however the driver dies. */
void command_tie_to_parent(void *unused);
/* "exited with status 1", "crashed: Segmentation fault". */
char *command_describe_end(int wait_status);

/* The end of what a program wrote to the file `log`, as UTF-8; and just its last line. */
char *command_log_tail(int log);
char *command_last_words(int log);

/* Calls `job` on each item, on as many threads as there are processors, and waits. */
void run_in_parallel(GPtrArray *items, GFunc job, void *context);

#endif
