#include "cli/cli.h"

#include "common/text.h"
#include "tune/tune.h"

#include <math.h>

static const double DEFAULT_TUNING_SECONDS = 60;

static bool tune(const Command *command, char **words, GError **error)
{
    g_auto(MeasureOptions) options = {0};
    g_auto(PlanRequest) plan = {0};
    g_auto(GStrv) program = NULL;
    g_autofree char *max_memory = NULL;
    const GOptionEntry entries[] = {
        LIST_OPTION("workload", &plan.workloads, "WORKLOAD",
                    "A workload or trace to tune for; each weighs the same"),
        TEXT_OPTION("max-memory", &max_memory, "RATIO",
                    "The most peak memory allowed, as a ratio to the start's (no limit)"),
        TEXT_OPTION("time", &options.time, "SECONDS",
                    "Time for the whole search (60; for a program, no limit)"),
        LIST_OPTION("sweep", &plan.sweeps, "KEY=V1,V2,...", "Search these keys and values only"),
        SHARED_OPTIONS(options),
        {0}};
    if (!parse_with_program(command, words, entries, 1, &plan.variants, &program, error))
        return false;
    if (!program == !plan.workloads)
        return BAD_INPUT(error, "name what to tune for, either with --workload or after --");
    g_auto(Session) session = session_new(DEFAULT_TUNING_SECONDS);
    if (program) {
        session.limits.timeout_seconds = PROGRAM_TIMEOUT_SECONDS;
        plan.programs = BOXED((char *[]){text_shell_command(program), NULL});
    }
    if (!measure_options_apply(&options, &session, error))
        return false;
    Budget budget = {program && !options.time ? INFINITY : session.goal.seconds, INFINITY};
    g_autofree char *line = repeating_command(command, words);
    return (!max_memory ||
            text_to_number("--max-memory", max_memory, 0.01, 1e6, &budget.max_memory, error)) &&
           tune_plan(&session, &plan, budget, &(RunRequest){line, options.out}, error);
}

const Command tune_command = {
    "tune", "[VARIANT] [--workload WORKLOAD...] [-- COMMAND...]",
    "Search for the best settings for a workload, a trace or a whole program.",
    "  churnbench tune -- python3 app.py\n"
    "  churnbench tune --workload replay,trace=app.trace --max-memory 1.1\n"
    "  churnbench tune py3.8 --workload list-many --workload list-small --time 30\n",
    tune};
