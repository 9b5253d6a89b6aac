#include "cli/cli.h"

#include "build/core_build.h"
#include "common/files.h"

#include <stdio.h>

static bool build(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_autofree char *source = NULL;
    gboolean has_threads = FALSE;
    const GOptionEntry entries[] = {
        TEXT_OPTION("workload", &source, "FILE.c", "A workload of your own to link in"),
        FLAG_OPTION("threads", &has_threads, "Build it for workloads with threads"),
        {0}};
    if (!parse_options(command, words, entries, 1, 1, &operands, error))
        return false;
    g_autoptr(Variant) typed = variant_parse(operands[0], error);
    g_autoptr(Variant) variant = typed ? variant_admitted(typed, has_threads, error) : NULL;
    if (!variant || (source && !files_check_readable(source, error)))
        return false;
    g_autoptr(Recipe) recipe = recipe_new(variant, WORKER_PLAIN, source, error);
    g_autofree char *executable = recipe ? recipe_link(recipe, 0, error) : NULL;
    if (!executable)
        return false;
    /* It proves its allocator as it starts. */
    g_autoptr(Words) trial = words_new();
    WORDS_ADD(trial, executable, "--benchmark_list_tests");
    g_autofree char *names = command_output(trial, NULL, error);
    return names && puts(executable);
}

const Command build_command = {
    "build", "VARIANT", "Print the path of a plain Google Benchmark executable for a variant.",
    "  \"$(churnbench build py3.11,alloc=jemalloc)\" --benchmark_filter=tuple\n"
    "  perf record \"$(churnbench build tuned)\" tuple-burst,live=1000000\n"
    "  \"$(churnbench build tuned --threads)\" handoff\n"
    "  \"$(churnbench build tuned --workload queue.c)\" queue.c,depth=100\n",
    build};
