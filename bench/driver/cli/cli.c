#include "cli/cli.h"

#include "common/text.h"
#include "measure/machine.h"
#include "report/report.h"
#include "store/folder.h"
#include "store/store.h"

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
    g_option_context_set_strict_posix(context, strstr(command->arguments, "PYTHON") != NULL);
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

void measure_options_clear(MeasureOptions *options)
{
    g_free(options->time);
    g_free(options->seed);
    g_free(options->out);
    g_free(options->timeout);
    g_free(options->memory_limit);
}

bool measure_options_apply(const MeasureOptions *options, Session *session, GError **error)
{
    int64_t seed = (int64_t)session->seed;
    double mebibytes = session->limits.memory_bytes / (1 << 20);
    bool valid =
        (!options->time || text_to_number("--time", options->time, SHORTEST_SECONDS,
                                          LONGEST_SECONDS, &session->seconds, error)) &&
        (!options->seed || text_to_integer("--seed", options->seed, 0, INT64_MAX, &seed, error)) &&
        (!options->timeout || text_to_number("--timeout", options->timeout, 0.1, LONGEST_SECONDS,
                                             &session->limits.timeout_seconds, error)) &&
        (!options->memory_limit ||
         text_to_number("--memory-limit", options->memory_limit, 16, 1e8, &mebibytes, error)) &&
        (!options->out || *options->out || BAD_INPUT(error, "--out needs a folder's name"));
    session->seed = (uint64_t)seed;
    session->limits.memory_bytes = mebibytes * (1 << 20);
    return valid;
}

/* Without --out and --resume, which would stop it from running again. */
static char *repeating_command(const Command *command, char **words)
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

json_t *run_header_new(const Command *command, char **words, const Session *session,
                       const char *plan, guint planned)
{
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *line = repeating_command(command, words);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%FT%T%:z");
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:f, s:I, s:i, s:i, s:i, s:o}", "id", id, "version",
                     CHURNBENCH_VERSION, "date", date, "command", line, "plan", plan ? plan : id,
                     "time", session->seconds, "seed", (json_int_t)session->seed, "shard", 1,
                     "shards", 1, "planned", planned, "machine", machine_describe());
}

void comparison_place(Comparison *comparison, const json_t *run, int index, const char *study,
                      const char *title)
{
    comparison->run = g_strdup(run_text(run, "id"));
    comparison->index = index;
    comparison->study = g_strdup(study);
    comparison->title = g_strdup(title);
}

bool present_results(const Results *results, const char *folder, GError **error)
{
    report_print(results);
    if (!store_write(results, folder, "results.json", error) ||
        !folder_publish(results, folder, false, error))
        return false;
    folder_mark_finished(folder);
    printf("Results are in %s: open report.html.\n", folder);
    return true;
}

bool check_no_row_failed(const Results *results, GError **error)
{
    const Row *first = NULL;
    int failed = 0;
    for (guint i = 0; i < results->comparisons->len; i++) {
        const Comparison *comparison = results->comparisons->pdata[i];
        for (guint row = 0; row < comparison->rows->len; row++)
            if (row_at(comparison, row)->failure && failed++ == 0)
                first = row_at(comparison, row);
    }
    return !first || BROKEN(error, "%d %s failed; %s: %s", failed, failed == 1 ? "row" : "rows",
                            first->variant, first->failure);
}
