#include "measure/entrant.h"

#include "common/progress.h"

#include <math.h>

enum { FEWEST_LAYOUTS = 6, MOST_LAYOUTS = 100, LAYOUTS_PER_SECOND = 100 };

Entrant *entrant_new(const Variant *variant, const char *workload_source)
{
    Entrant entrant = {
        .variant = variant, .workload_source = workload_source, .layouts = words_new()};
    return g_memdup2(&entrant, sizeof entrant);
}

void entrant_free(Entrant *entrant)
{
    g_clear_pointer(&entrant->recipe, recipe_free);
    g_free(entrant->first_layout);
    g_free(entrant->inspector);
    g_ptr_array_unref(entrant->layouts);
    g_free(entrant->allocator);
    g_free(entrant->failure);
    g_free(entrant);
}

GPtrArray *lineups_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

int layouts_for(double seconds)
{
    return 2 * (int)round(CLAMP(LAYOUTS_PER_SECOND * seconds, FEWEST_LAYOUTS, MOST_LAYOUTS) / 2);
}

Process *run_check(const Variant *variant, const char *inspector, const char *library, bool full,
                   Limits limits)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, inspector, "check", library, full ? "full" : "quick",
              variant->traits & SURVIVES_NO_MEMORY ? "allocation-failures" : "no-failures");
    g_autoptr(Words) environment = words_new();
    words_extend(environment, variant->environment);
    /* Aborting lets the suite name the operation. It finds leaks itself, and names those too. */
    WORDS_ADD(
        environment,
        "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:allocator_may_return_null=1:print_legend=0",
        "UBSAN_OPTIONS=abort_on_error=1");
    return process_start(command, environment, limits, FIXED_ADDRESSES);
}

/* Takes `reason` over. Several threads may be building for one entrant; the first reason stands. */
static bool fail_entrant(Entrant *entrant, char *reason)
{
    bool is_first = g_atomic_pointer_compare_and_exchange(&entrant->failure, NULL, reason);
    if (!is_first)
        g_free(reason);
    return is_first;
}

static void fail_build(Entrant *entrant, const GError *error)
{
    if (fail_entrant(entrant, g_strdup("did not build")))
        note("%s did not build: %s", entrant->variant->text, error->message);
}

static void check_quickly(Entrant *entrant, Limits limits)
{
    const Variant *variant = entrant->variant;
    g_autoptr(Process) process =
        run_check(variant, entrant->inspector, variant->library, false, limits);
    if (process->failure) {
        fail_entrant(entrant, g_strdup(process->failure));
        return;
    }
    entrant->allocator = g_utf8_make_valid(process->reply.ready.allocator, -1);
    if (!(variant->traits & STORES_NOTHING) && !process_ask(process, REQUEST_ADVANCE, 0))
        fail_entrant(entrant, g_strconcat("failed the quick check: ", process->failure, NULL));
}

typedef struct {
    Entrant *entrant;
    WorkerKind kind;
} Build;

static void build_and_check(void *item, void *limits)
{
    const Build *build = item;
    Entrant *entrant = build->entrant;
    g_autoptr(GError) error = NULL;
    g_autoptr(Recipe) recipe =
        recipe_new(entrant->variant, build->kind, entrant->workload_source, &error);
    if (recipe && build->kind == WORKER_TIMED) {
        entrant->first_layout = recipe_link(recipe, 0, &error);
        entrant->recipe = g_steal_pointer(&recipe);
    } else if (recipe && (entrant->inspector = recipe_link(recipe, NO_LAYOUT, &error))) {
        check_quickly(entrant, *(Limits *)limits);
    }
    if (error)
        fail_build(entrant, error);
    progress_step(1, entrant->variant->text);
}

typedef struct {
    Entrant *entrant;
    guint place;
    int number;
} Link;

static void link_layout(void *item, void *unused)
{
    (void)unused;
    const Link *link = item;
    g_autoptr(GError) error = NULL;
    if (!(link->entrant->layouts->pdata[link->place] =
              recipe_link(link->entrant->recipe, link->number, &error)))
        fail_build(link->entrant, error);
    progress_step(1, link->entrant->variant->text);
}

/* Entrants with the same code draw from one stack of layouts, shuffled anew on every run. So
 * they never share one, and the cache cannot hand the same side the lucky ones every time. */
static void deal_layouts(GPtrArray *lineup, int layouts, GPtrArray *links)
{
    for (guint i = 0; i < lineup->len; i++) {
        Entrant *first = lineup->pdata[i];
        if (first->failure || first->layouts->len)
            continue;
        guint start = links->len;
        for (guint twin = i; twin < lineup->len; twin++) {
            Entrant *entrant = lineup->pdata[twin];
            if (entrant->failure || !g_str_equal(entrant->first_layout, first->first_layout))
                continue;
            g_ptr_array_set_size(entrant->layouts, layouts);
            for (guint place = 0; place < (guint)layouts; place++) {
                Link link = {entrant, place, (int)(links->len - start)};
                g_ptr_array_add(links, g_memdup2(&link, sizeof link));
                Link *newest = links->pdata[links->len - 1];
                Link *other = links->pdata[g_random_int_range((int)start, (int)links->len)];
                newest->number = other->number;
                other->number = link.number;
            }
        }
    }
}

void lineups_prepare(GPtrArray *lineups, int layouts, Limits limits, bool show_progress)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lineups->len; i++) {
        const GPtrArray *lineup = lineups->pdata[i];
        for (guint job = 0; job < 2 * lineup->len; job++) {
            Build build = {lineup->pdata[job / 2], job % 2 ? WORKER_INSPECTOR : WORKER_TIMED};
            g_ptr_array_add(builds, g_memdup2(&build, sizeof build));
        }
    }
    progress_begin(show_progress ? "Building" : NULL, builds->len);
    run_in_parallel(builds, build_and_check, &limits);

    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lineups->len; i++)
        deal_layouts(lineups->pdata[i], layouts, links);
    progress_begin(show_progress ? "Linking" : NULL, links->len);
    run_in_parallel(links, link_layout, NULL);
    progress_end();
}
