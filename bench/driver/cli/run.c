/* `run`, and `verify`, which is `run` on whole programs. */
#include "cli/cli.h"

#include "common/text.h"
#include "store/merge.h"

static bool parse_shard(const char *text, RunRequest *request, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text ? text : "1/1", "/", 2);
    return (g_strv_length(halves) == 2 &&
            text_to_integer("N", halves[1], 1, MOST_SHARDS, &request->shards, NULL) &&
            text_to_integer("I", halves[0], 1, request->shards, &request->shard, NULL)) ||
           BAD_INPUT(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                     MOST_SHARDS, text);
}

static bool run(const Command *command, char **words, GError **error)
{
    bool is_verify = command == &verify_command;
    g_auto(PlanRequest) plan = {0};
    GOptionEntry workloads = LIST_OPTION("workload", &plan.workloads, "WORKLOAD",
                                         "A workload to run (every synthetic one but handoff)");
    GOptionEntry programs =
        LIST_OPTION("program", &plan.programs, "COMMAND", "A program to run, besides any after --");
    g_auto(MeasureOptions) options = {0};
    g_autofree char *shard = NULL;
    gboolean resume = FALSE;
    gboolean tables = FALSE;
    const GOptionEntry entries[] = {
        LIST_OPTION("study", &plan.studies, "FILE", "Run a study file, or a shipped study by name"),
        LIST_OPTION("sweep", &plan.sweeps, "KEY=V1,V2,...",
                    "Multiply the variants, or the workloads, by a key's values"),
        is_verify ? programs : workloads,
        TEXT_OPTION("time", &options.time, "SECONDS",
                    "Measuring time for each row (0.2); up to 16 times that while it is unclear"),
        TEXT_OPTION(
            "precision", &options.precision, "PERCENT",
            "Go on until each interval reaches no further each way, up to 100 times --time"),
        TEXT_OPTION(
            "fail-above", &options.gate, "PERCENT",
            "Exit 1 unless each row is shown to be at most this much slower than its baseline"),
        TEXT_OPTION("shard", &shard, "I/N", "Take share I of N; `report` merges the shares"),
        FLAG_OPTION("resume", &resume, "Go on with an interrupted run of the same command"),
        TABLES_OPTION(&tables),
        SHARED_OPTIONS(options),
        {0}};
    g_auto(Session) session = session_new(DEFAULT_SECONDS);
    g_auto(GStrv) program = NULL;
    if (is_verify)
        session.limits.timeout_seconds = PROGRAM_TIMEOUT_SECONDS;
    if (!parse_with_program(command, words, entries, G_MAXUINT, &plan.variants, &program, error) ||
        !measure_options_apply(&options, &session, error))
        return false;
    if (program) {
        guint count = plan.programs ? g_strv_length(plan.programs) : 0;
        plan.programs = g_renew(char *, plan.programs, count + 2);
        plan.programs[count] = text_shell_command(program);
        plan.programs[count + 1] = NULL;
    }
    if (is_verify && !plan.programs && !plan.studies)
        return BAD_INPUT(error, "name the program after --, as in `-- python3 app.py`");
    g_autofree char *line = repeating_command(command, words);
    RunRequest request = {line, options.out, resume, tables};
    return parse_shard(shard, &request, error) && run_plan(&session, &plan, &request, error);
}

const Command run_command = {
    "run", "[VARIANT...]",
    "Compare variants with the first. With nothing named, run the shipped studies.",
    "  churnbench run py3.11 py3.11,freelist=off --workload tuple-churn\n"
    "  churnbench run py3.11 --sweep maxfreelist=2000,0,16 --workload tuple-burst,live=5000\n"
    "  churnbench run py3.11 ./mine.c --fail-above 5\n",
    run};

const Command verify_command = {
    "verify", "[KEYS...] [-- COMMAND...]",
    "Time whole programs under other policies, allocators or builds.",
    "  churnbench verify --sweep maxfreelist=2000,16,0 --time 10 -- python3 app.py\n"
    "  churnbench verify source=system --sweep growth=py3.11,1.5,2 -- pytest -q\n"
    "  churnbench verify name=plain alloc=jemalloc --program './tool a.txt' --program './tool "
    "b.txt'\n",
    run};
