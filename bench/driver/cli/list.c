#include "cli/cli.h"

#include <stdio.h>

static void print_keys(void)
{
    puts("\nKeys (BASE,KEY=VALUE,...), with " DEFAULT_BASE "'s defaults:");
    g_autoptr(Variant) variant = variant_parse(DEFAULT_BASE, NULL);
    for (const Key *key = keys; key->name; key++) {
        const char *value = variant_value(variant, key);
        g_autofree char *values = key_values_text(key);
        printf("  %-13s %-9s %s: %s\n", key->name, value ? value : "-", values, key->about);
    }
    puts(
        "\nGrowth rules (growth=), besides a factor above 1, FACTOR+CONSTANT, or a preset's name:");
    for (const Choice *rule = growth_rules; rule->name; rule++)
        printf("  %-13s %s\n", rule->name, rule->about);
}

static void print_allocators(void)
{
    puts("\nAllocators (alloc=):");
    for (const Allocator *allocator = allocators; allocator->name; allocator++)
        printf("  %-13s %s%s\n", allocator->name,
               allocator->needs.package ? "needs " : "always there",
               allocator->needs.package ? allocator->needs.package : "");
    printf("  %-13s %s\n", user_allocator.name, "any shared library that defines malloc");
    printf("  %-13s %s\n", "pymalloc",
           "CPython's small-object pool, over glibc; or pymalloc+jemalloc and so on");
}

static void print_workloads_and_studies(void)
{
    puts("\nWorkloads (--workload NAME,KEY=VALUE,...), with their defaults; all take "
         "heap=lived|empty:");
    for (const WorkloadKind *kind = workload_kinds; kind->name; kind++) {
        g_autofree char *defaults = parameters_text(kind->parameters);
        printf("  %-13s %-29s %s\n", kind->name, defaults, kind->about);
    }
    printf("  %-13s %-29s %s\n", "FILE.c", "len,live,lists", "your own, written to workload.h");
    puts("\nStudies (--study):");
    g_autoptr(Words) paths = shipped_study_paths();
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(Study) study = study_read(word_at(paths, i), NULL);
        if (study)
            printf("  %-13s %s\n", study->name, study->title ? study->title : "");
    }
}

static bool list(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    if (!parse_options(command, words, NULL, 0, 0, &operands, error))
        return false;
    puts("Bases:");
    for (const Base *base = bases; base->name; base++)
        printf("  %-13s %s\n", base->name, base->about);
    printf("  %-13s %s\n", user_base.name, user_base.about);
    print_keys();
    print_allocators();
    print_workloads_and_studies();
    return true;
}

const Command list_command = {
    "list", "", "Show the presets, keys, allocators, workloads and studies, with defaults.",
    "  churnbench list\n", list};
