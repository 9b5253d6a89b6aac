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
    "Time whole programs under other policies, allocators or builds.",
    "  churnbench verify --sweep maxfreelist=2000,16,0 --time 10 -- python3 app.py\n"
    "  churnbench verify source=system --sweep growth=py3.11,1.5,2 -- pytest -q\n"
    "  churnbench verify name=plain alloc=jemalloc --program './tool a.txt' --program './tool "
    "b.txt'\n",
    verify};
