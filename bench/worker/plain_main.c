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

static int64_t set_up(const void *context)
{
    const CatalogEntry *entry = context;
    int64_t cycle_ops = stage_set_up(entry->workload, &entry->defaults, DEFAULT_SEED).cycle_ops;
    stage_populate();
    return cycle_ops;
}

static void tear_down(void)
{
    stage_drop();
    stage_free_scratch();
}

/* An argument such as `tuple-burst,live=1000000` adds that workload at another size. */
static bool add_sized(const char *text)
{
    size_t name_length = strcspn(text, ",");
    const CatalogEntry *known = catalog;
    while (known->name &&
           (strlen(known->name) != name_length || strncmp(known->name, text, name_length) != 0))
        known++;
    if (!known->name || known->defaults.trace)
        return false;
    CatalogEntry *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = *known;
    shim_register((ShimBenchmark){text, entry, set_up, entry->workload->advance, tear_down});
    for (char *key = strchr(text, ','); key && *key;) {
        int64_t *size = NULL;
        if (strncmp(key, ",len=", 5) == 0)
            size = &entry->defaults.len;
        else if (strncmp(key, ",live=", 6) == 0)
            size = &entry->defaults.live;
        else if (strncmp(key, ",lists=", 7) == 0)
            size = &entry->defaults.lists;
        if (!size || !*size || (*size = strtoll(strchr(key, '=') + 1, &key, 10)) < 1)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    enter_variant_environment(argv);
    worker_start(VARIANT_LIBRARY);
    int flags = 1;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-') {
            argv[flags++] = argv[i];
        } else if (!add_sized(argv[i])) {
            fprintf(stderr, "'%s' is not a synthetic workload with valid keys\n", argv[i]);
            return 2;
        }
    }
    for (const CatalogEntry *entry = catalog; flags == argc && entry->name; entry++)
        if (!entry->defaults.trace)
            add_sized(entry->name);
    return shim_main(flags, argv);
}
