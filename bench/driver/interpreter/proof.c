#include "interpreter/proof.h"

#include "build/cache.h"
#include "build/fingerprint.h"
#include "build/toolchain.h"
#include "common/files.h"
#include "policy.h"

/* A burst must overflow the cap to show it. A cap above this is only shown to be this large. */
enum { LARGEST_BURST = 200000, OVERFLOW = 100 };

static long setting_or(const Variant *variant, const char *macro, long stock)
{
    const char *value = text_at(variant->macros, macro);
    return value ? strtol(value, NULL, 10) : stock;
}

static bool names_any(const Variant *variant, const char *const *names)
{
    while (*names && !variant_setting(variant, *names))
        names++;
    return *names;
}
#define NAMES(variant, ...) names_any(variant, (const char *const[]){__VA_ARGS__, NULL})

/* Only what the variant names, since a user's patch may have changed the rest. */
static Words *experiments_for(const Variant *variant)
{
    Words *experiments = words_new();
    if (NAMES(variant, "growth", "first"))
        WORDS_ADD(experiments, "grow", "extend");
    if (NAMES(variant, "growth", "first", "shrink"))
        WORDS_ADD(experiments, "shrink");
    long lists = setting_or(variant, "POLICY_LISTFREELIST", POLICY_LISTFREELIST) + OVERFLOW;
    if (NAMES(variant, "freelist", "listfreelist"))
        words_add_printf(experiments, "lists:%ld", MIN(lists, LARGEST_BURST));
    long tuples = setting_or(variant, "POLICY_MAXFREELIST", POLICY_MAXFREELIST) + OVERFLOW;
    if (NAMES(variant, "freelist", "maxfreelist"))
        words_add_printf(experiments, "tuples:%ld:1", MIN(tuples, LARGEST_BURST));
    long longest = setting_or(variant, "POLICY_MAXSAVESIZE", -1);
    for (long length = MAX(1, longest); length <= longest + 1; length++)
        words_add_printf(experiments, "tuples:%d:%ld", OVERFLOW, length);
    return experiments;
}

static char *model_probe(const Variant *variant, GError **error)
{
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    g_autofree char *model = files_source("impl");
    g_autoptr(Words) sources = files_in(model, ".c");
    words_take(sources, files_source("impl/alloc/malloc.c"));
    words_take(sources, files_source("impl/alloc/pymalloc.c"));
    words_take(sources, files_source("bench/cpython/probe.c"));
    WORDS_ADD(command, "-std=gnu11", "-D_GNU_SOURCE", "-DCOUNTING_BUILD=1", "-I", model);
    FOR_EACH_TEXT (macro, value, variant->macros)
        if (g_str_has_prefix(macro, "POLICY_") && !g_str_equal(macro, "POLICY_POOL"))
            words_add_printf(command, "-D%s=%s", macro, value);
    words_extend(command, sources);
    g_autoptr(Words) inputs = files_in(model, ".h");
    words_take(inputs, files_source("impl/alloc/memory.h"));
    words_extend(inputs, command);
    g_autofree char *key = fingerprint_words(inputs);
    return cache_command(key, ".probe", command, error);
}

static GStrv lines_from(const char *const *program, const Words *experiments, GError **error)
{
    g_autoptr(Words) command = words_new();
    words_add_all(command, program);
    words_extend(command, experiments);
    g_autofree char *printed = command_output(command, NULL, error);
    return printed ? g_strsplit(printed, "\n", -1) : NULL;
}

bool proof_of_policy(const Variant *variant, const char *python, GError **error)
{
    g_autoptr(Words) experiments = experiments_for(variant);
    if (experiments->len == 0)
        return true;
    g_autofree char *script = files_source("bench/cpython/probe.py");
    g_autofree char *model = model_probe(variant, error);
    g_auto(GStrv) expected =
        model ? lines_from((const char *[]){model, NULL}, experiments, error) : NULL;
    g_auto(GStrv) seen = expected ? lines_from((const char *[]){python, "-I", "-S", script, NULL},
                                               experiments, error)
                                  : NULL;
    for (size_t i = 0; seen && seen[i] && expected[i]; i++)
        if (!g_str_equal(seen[i], expected[i]))
            return BAD_INPUT(error,
                             "the policy did not take effect in this source\n"
                             "  in the interpreter, %s\n  in the model, %s",
                             *seen[i] ? seen[i] : "nothing more changes",
                             *expected[i] ? expected[i] : "nothing more changes");
    return seen;
}
