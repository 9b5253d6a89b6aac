/* The commands, and what they share. */
#ifndef CLI_H
#define CLI_H

#include "measure/session.h"

typedef struct Command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *examples;
    /* `words` follow the command's name. */
    bool (*run)(const struct Command *command, char **words, GError **error);
} Command;

extern const Command run_command, report_command, list_command, explain_command, build_command,
    check_command, record_command, verify_command, tune_command;

/* All are taken as bytes, since GLib would convert strings to a locale that we never set. */
#define TEXT_OPTION(name, target, value, help)                                                     \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, target, help, value                                     \
    }
#define LIST_OPTION(name, target, value, help)                                                     \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value                               \
    }
#define FLAG_OPTION(name, target, help)                                                            \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, target, help, NULL                                          \
    }

/* Parses `words` and answers --help. The operands, from `fewest` to `most` of them, come back
 * in `*operands`, which is NULL if there are none. `options` may be NULL. */
bool parse_options(const Command *command, char **words, const GOptionEntry *options, guint fewest,
                   guint most, GStrv *operands, GError **error);

/* The options of the commands that measure and write a folder, as typed. */
typedef struct {
    char *time, *seed, *out, *timeout, *memory_limit;
} MeasureOptions;

void measure_options_clear(MeasureOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MeasureOptions, measure_options_clear)

#define OUT_OPTION(options)                                                                        \
    TEXT_OPTION("out", &(options).out, "DIR", "The run's folder (a new one under results/)")
#define WORKER_OPTIONS(options)                                                                    \
    TEXT_OPTION("seed", &(options).seed, "N", "Fixes the workloads' random choices (1)"),          \
        TEXT_OPTION("timeout", &(options).timeout, "SECONDS",                                      \
                    "Fail a worker that does not answer for this long (20)"),                      \
        TEXT_OPTION("memory-limit", &(options).memory_limit, "MIB",                                \
                    "Fail a worker that grows past this (half the machine's memory)")

bool measure_options_apply(const MeasureOptions *options, Session *session, GError **error);

/* What results.json says about this run. `planned` counts its comparisons. */
json_t *run_header_new(const Command *command, char **words, const Session *session,
                       const char *plan, guint planned);

/* Names `comparison` as part of the run. */
void comparison_place(Comparison *comparison, const json_t *run, int index, const char *study,
                      const char *title);

/* Prints the results, writes the folder's files, and says where they are. */
bool present_results(const Results *results, const char *folder, GError **error);
/* False, with exit status 3, if any row failed. */
bool check_no_row_failed(const Results *results, GError **error);

#endif
