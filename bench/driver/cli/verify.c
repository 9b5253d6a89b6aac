#include "cli/cli.h"

static bool verify(const Command *command, char **words, GError **error)
{
    g_auto(PlanRequest) plan = {0};
    GOptionEntry own =
        LIST_OPTION("program", &plan.programs, "COMMAND", "A program to run, besides any after --");
    return run_with_options(command, words, own, &plan, error);
}

const Command verify_command = {
    "verify", "[KEYS...] [-- COMMAND...]",
    "Change the cap in the real interpreter and time the whole program.",
    "  churnbench verify --sweep maxfreelist=2000,16,0 --time 10 -- python3 app.py\n", verify};
