/* The executable from `churnbench build`: the timed worker's objects as an ordinary Google
 * Benchmark program. No driver is there to prepare its environment, so it starts itself again
 * with the one that the variant calls for. */
#include "worker/shim.h"
#include "worker/worker.h"
#include "workloads/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The driver defines these: a string, and strings each followed by a comma. */
#ifndef VARIANT_LIBRARY
#define VARIANT_LIBRARY "libc.so"
#define VARIANT_ENVIRONMENT
#endif

enum { MOST_VARIABLES = 256 };

static void enter_variant_environment(char **argv)
{
    if (getenv("CHURNBENCH_PLAIN"))
        return;
    const char *environment[MOST_VARIABLES + 1] = {VARIANT_ENVIRONMENT "CHURNBENCH_PLAIN=1"};
    size_t count = 0;
    while (environment[count])
        count++;
    for (char **entry = environ; *entry && count < MOST_VARIABLES; entry++)
        if (strncmp(*entry, "BENCHMARK_", 10) == 0 || strncmp(*entry, "TERM=", 5) == 0)
            environment[count++] = *entry;
    execve("/proc/self/exe", argv, (char **)environment);
    perror("cannot restart");
    exit(EXIT_FAILURE);
}

static int64_t set_up(const void *staging)
{
    int64_t cycle_ops = stage_set_up(staging, DEFAULT_SEED);
    stage_populate();
    return cycle_ops;
}

static void tear_down(void)
{
    stage_drop();
    stage_free_scratch();
}

static bool differ_in(const Staging *one, const Staging *other, const char *name)
{
    return parameter_value(&one->parameters, name) != parameter_value(&other->parameters, name);
}

/* Takes a workload as `run` does, such as `tuple-burst,live=1000000`. */
static void add_workload(const char *text)
{
    static const Staging *first;
    struct {
        Staging staging;
        char text[];
    } *added = calloc(1, sizeof *added + strlen(text) + 1);
    if (!added)
        workload_fail(CORE_NO_MEMORY);
    char *words[MOST_PARAMETERS + 2] = {0};
    char *rest = memcpy(added->text, text, strlen(text) + 1);
    for (int i = 0; i <= MOST_PARAMETERS; i++)
        words[i] = strsep(&rest, i < MOST_PARAMETERS ? "," : "");
    Staging *staging = &added->staging;
    stage_choose(staging, words[0], words + 1);
    first = first ? first : staging;
    if (parameter_named(&staging->parameters, "trace") || differ_in(first, staging, "heap") ||
        differ_in(first, staging, "threads")) {
        fprintf(stderr,
                "%s: one process cannot have two kinds of heap or two counts of threads, nor "
                "replay a trace\n",
                text);
        exit(2);
    }
    shim_register((ShimBenchmark){text, staging, set_up, stage_advance, tear_down});
}

int main(int argc, char **argv)
{
    enter_variant_environment(argv);
    worker_start(VARIANT_LIBRARY);
    int flags = 1;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-')
            argv[flags++] = argv[i];
        else
            add_workload(argv[i]);
    }
    if (flags == argc && &custom_workload)
        add_workload("custom.c");
    for (const CatalogEntry *entry = catalog; flags == argc && !&custom_workload && entry->name;
         entry++)
        if (parameters_are_usual(entry->parameters))
            add_workload(entry->name);
    return shim_main(flags, argv);
}
