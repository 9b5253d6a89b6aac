#include "cli/cli.h"

#include <stdio.h>

static bool build(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    if (!parse_options(command, words, NULL, 1, 1, &operands, error))
        return false;
    g_autoptr(Variant) variant = variant_parse(operands[0], error);
    g_autofree char *executable = variant ? build_worker(variant, WORKER_PLAIN, error) : NULL;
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
    "  perf record \"$(churnbench build tuned)\" tuple-burst,live=1000000\n",
    build};
