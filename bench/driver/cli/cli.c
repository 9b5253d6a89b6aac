#include "cli/cli.h"

#include "common/text.h"

#include <math.h>
#include <stdio.h>

static const double SHORTEST_SECONDS = 0.001;
static const double LONGEST_SECONDS = 86400;

bool parse_options(const Command *command, char **words, const GOptionEntry *options, guint fewest,
                   guint most, GStrv *operands, GError **error)
{
    g_autofree char *name = g_strconcat("churnbench ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_description(context, examples);
    /* What follows a program's name is that program's own. */
    g_option_context_set_strict_posix(context, g_str_has_prefix(command->arguments, "-o"));
    gboolean help = FALSE;
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(
        context,
        (GOptionEntry[]){{"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, {0}},
        NULL);

    g_autoptr(Words) line = words_new();
    WORDS_ADD(line, name);
    words_add_all(line, (const char *const *)words);
    g_auto(GStrv) rest = g_strdupv(words_vector(line));
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &rest, &problem))
        return BAD_INPUT(error, "%s; see `%s --help`", problem->message, name);
    if (help) {
        g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
        fputs(text, stdout);
        exit(EXIT_DONE);
    }
    char **first = rest + 1 + (g_strcmp0(rest[1], "--") == 0);
    *operands = *first ? g_strdupv(first) : NULL;
    guint count = g_strv_length(first);
    if (count > most)
        return BAD_INPUT(error, "unexpected '%s'; usage: %s %s", first[most], name,
                         command->arguments);
    return count >= fewest || BAD_INPUT(error, "usage: %s %s", name, command->arguments);
}

bool parse_with_program(const Command *command, char **words, const GOptionEntry *options,
                        guint most, GStrv *operands, GStrv *program, GError **error)
{
    g_autoptr(Words) own = words_new();
    for (; *words && !(g_str_equal(*words, "--") && strstr(command->arguments, "COMMAND")); words++)
        WORDS_ADD(own, *words);
    *program = *words && words[1] ? g_strdupv(words + 1) : NULL;
    return parse_options(command, words_vector(own), options, 0, most, operands, error);
}

void measure_options_clear(MeasureOptions *options)
{
    g_free(options->time);
    g_free(options->precision);
    g_free(options->gate);
    g_free(options->seed);
    g_free(options->out);
    g_free(options->timeout);
    g_free(options->memory_limit);
}

bool measure_options_apply(const MeasureOptions *options, Session *session, GError **error)
{
    int64_t seed = (int64_t)session->goal.seed;
    double seconds = session->goal.seconds;
    double precision = NAN;
    double gate = NAN;
    double mebibytes = session->limits.memory_bytes / (1 << 20);
    bool valid =
        (!options->time || text_to_number("--time", options->time, SHORTEST_SECONDS,
                                          LONGEST_SECONDS, &seconds, error)) &&
        (!options->precision ||
         text_to_number("--precision", options->precision, 0.01, 100, &precision, error)) &&
        (!options->gate || text_to_number("--fail-above", options->gate, 0, 1e6, &gate, error)) &&
        (!options->seed || text_to_integer("--seed", options->seed, 0, INT64_MAX, &seed, error)) &&
        (!options->timeout || text_to_number("--timeout", options->timeout, 0.1, LONGEST_SECONDS,
                                             &session->limits.timeout_seconds, error)) &&
        (!options->memory_limit ||
         text_to_number("--memory-limit", options->memory_limit, 16, 1e8, &mebibytes, error)) &&
        (!options->out || *options->out || BAD_INPUT(error, "--out needs a folder's name"));
    session->goal = goal_new(seconds, precision, gate, (uint64_t)seed);
    session->limits.memory_bytes = mebibytes * (1 << 20);
    return valid;
}

char *repeating_command(const Command *command, char **words)
{
    g_autoptr(Words) kept = words_new();
    WORDS_ADD(kept, "churnbench", command->name);
    for (; *words && !g_str_equal(*words, "--"); words++) {
        if (g_str_equal(*words, "--out") && words[1])
            words++;
        else if (!g_str_has_prefix(*words, "--out=") && !g_str_equal(*words, "--resume"))
            WORDS_ADD(kept, *words);
    }
    words_add_all(kept, (const char *const *)words);
    return text_shell_command(words_vector(kept));
}
