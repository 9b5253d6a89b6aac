#include "cli/cli.h"

#include "build/cache.h"
#include "common/progress.h"
#include "common/text.h"

#include <errno.h>
#include <signal.h>

static const Command *const commands[] = {
    &run_command,   &report_command, &list_command,   &explain_command, &profile_command,
    &build_command, &check_command,  &record_command, &verify_command,  &tune_command};

static void print_help(FILE *to)
{
    fputs("Usage: churnbench COMMAND [OPTION...]\n\n"
          "Which free list, cap, growth rule and allocator suit your workload, and how sure is "
          "that?\n\n"
          "Commands:\n",
          to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fprintf(to,
            "\nExamples:\n%s\n`churnbench COMMAND --help` has more; `churnbench --version` gives "
            "the version.\n"
            "Exit status: 0 done, 1 a gate or check failed, 2 bad usage or input, 3 a build or "
            "worker failed.\n",
            run_command.examples);
}

static bool dispatch(char **words, GError **error)
{
    if (g_str_equal(*words, "--version"))
        return puts("churnbench " CHURNBENCH_VERSION);
    bool wants_help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, *words);
    if (wants_help && !words[1]) {
        print_help(stdout);
        return true;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(words[wants_help], commands[i]->name))
            return commands[i]->run(commands[i],
                                    wants_help ? (char *[]){"--help", NULL} : words + 1, error);
        text_append_listed(names, commands[i]->name);
    }
    return BAD_INPUT(error, "unknown command '%s'; choose from %s", words[wants_help], names->str);
}

/* A caught signal is back to its default in a child, where an ignored one would stay ignored. */
static void carry_on(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    /* A dead worker or a file size limit must come back as an error from write(). */
    signal(SIGPIPE, carry_on);
    signal(SIGXFSZ, carry_on);

    g_autoptr(GError) error = NULL;
    if (dispatch(argv + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        (void)BROKEN(&error, "cannot write the output: %s", g_strerror(errno));
    cache_prune();
    if (error)
        note("churnbench: %s", error->message);
    return error ? (int)error_status(error) : EXIT_DONE;
}
