#include "tune/advice.h"

#include "common/files.h"
#include "common/secrets.h"
#include "common/text.h"
#include "interpreter/interpreter.h"

#include <math.h>
#include <stdio.h>

enum { LONGEST_PATCH_SHOWN_BYTES = 2000 };
static const double PAGE_BYTES = 4096;
static const char PATCH_FILE[] = "cpython.patch";

G_GNUC_PRINTF(1, 2) static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *masked = secrets_masked(text);
    puts(masked);
}

static const char *name_of(const Variant *start)
{
    return *start->text ? start->text : "the plain program";
}

void advise_keeping(const Variant *start)
{
    say("\nRecommendation: keep what you have. Nothing tried is surely faster than %s.",
        name_of(start));
}

static void say_gain_and_cost(StudyView final, const Variant *start)
{
    Interval time = estimate_interval(study_mean(final, CHALLENGER), 0.95);
    double memory = 0;
    double added_bytes = -INFINITY;
    for (guint i = 0; i < final.count; i++) {
        double before = row_metric(row_at(final.comparisons[i], START), PEAK_RSS);
        double after = row_metric(row_at(final.comparisons[i], CHALLENGER), PEAK_RSS);
        memory = fmax(memory, after / fmax(before, PAGE_BYTES));
        added_bytes = fmax(added_bytes, after - before);
    }
    g_autofree char *added = text_bytes(added_bytes);
    say("  time: %.3f of %s's (%.3f to %.3f), measured afresh", time.ratio, name_of(start),
        time.low, time.high);
    say("  peak memory: at most %.2f times, %s%s", memory, added_bytes < 0 ? "" : "+", added);
}

static void say_constants(const Variant *best)
{
    say("As constants, ahead of impl/policy.h:");
    FOR_EACH_TEXT (macro, value, best->macros)
        say("  #define %s %s", macro, value);
    if (best->allocator != allocators)
        say("  /* and link with %s */",
            best->allocator->link_flag ? best->allocator->link_flag : best->library);
}

static void say_environment(const Variant *best, const Row *row)
{
    g_autoptr(Words) words = words_new();
    const char *library =
        best->allocator == &user_allocator ? best->library : text_at(row->setup, "allocator");
    bool is_python = text_at(row->setup, "library_version");
    if (is_python && !variant_uses_pool(best))
        WORDS_ADD(words, "PYTHONMALLOC=malloc");
    if (best->allocator != allocators)
        words_add_printf(words, "LD_PRELOAD=%s", library);
    words_extend(words, best->environment);
    g_autofree char *line = text_shell_command(words_vector(words));
    if (words->len)
        say("Run the program under: env %s", line);
}

static bool offer_patch(const Variant *best, const char *folder, GError **error)
{
    g_autofree char *patch = interpreter_patch(best, error);
    if (!patch || !*patch)
        return patch;
    if (!files_write(folder, PATCH_FILE, patch, error))
        return false;
    say("As a patch for CPython, to apply with `patch -p1`: %s/%s", folder, PATCH_FILE);
    if (strlen(patch) <= LONGEST_PATCH_SHOWN_BYTES)
        printf("\n%s", patch);
    return true;
}

bool advise_change(StudyView final, const Variant *start, const Variant *best, const char *folder,
                   GError **error)
{
    g_autofree char *pasteable = text_shell_command((char *[]){best->text, NULL});
    say("\nRecommendation: %s", pasteable);
    say_gain_and_cost(final, start);
    if (variant_has(best, IS_PROGRAM))
        say_environment(best, row_at(final.comparisons[0], CHALLENGER));
    else
        say_constants(best);
    return !variant_has(best, IS_PROGRAM) || !variant_setting(best, "source") ||
           offer_patch(best, folder, error);
}
