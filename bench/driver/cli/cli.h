/* The commands, and what they share. */
#pragma once

#include "run/run.h"

typedef struct Command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *examples;
    /* `words` follow the command's name. */
    bool (*run)(const struct Command *command, char **words, GError **error);
} Command;

extern const Command run_command, report_command, list_command, explain_command, profile_command,
    build_command, check_command, record_command, verify_command, tune_command;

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

#define TABLES_OPTION(target)                                                                      \
    FLAG_OPTION("tables", target, "Print every row, however many studies there are")

/* Parses `words` and answers --help. The operands, from `fewest` to `most` of them, come back
 * in `*operands`, which is NULL if there are none. `options` may be NULL. */
bool parse_options(const Command *command, char **words, const GOptionEntry *options, guint fewest,
                   guint most, GStrv *operands, GError **error);

/* The same for a command whose usage ends in `[-- COMMAND...]`, which comes back in `*program`. */
bool parse_with_program(const Command *command, char **words, const GOptionEntry *options,
                        guint most, GStrv *operands, GStrv *program, GError **error);

enum { PROGRAM_TIMEOUT_SECONDS = 600 };

/* The options of the commands that measure, as typed. */
typedef struct {
    char *time, *precision, *gate, *seed, *out, *timeout, *memory_limit;
} MeasureOptions;

void measure_options_clear(MeasureOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MeasureOptions, measure_options_clear)

#define SHARED_OPTIONS(options)                                                                    \
    TEXT_OPTION("out", &(options).out, "DIR", "The run's folder (a new one under results/)"),      \
        TEXT_OPTION("seed", &(options).seed, "N", "Fixes the workloads' random choices (1)"),      \
        TEXT_OPTION(                                                                               \
            "timeout", &(options).timeout, "SECONDS",                                              \
            "Fail a worker that is silent this long (20), or such a run of a program (600)"),      \
        TEXT_OPTION("memory-limit", &(options).memory_limit, "MIB",                                \
                    "Fail a worker that grows past this (half the machine's memory)")

bool measure_options_apply(const MeasureOptions *options, Session *session, GError **error);

/* The command line that would run this again: without --out and --resume. */
char *repeating_command(const Command *command, char **words);
