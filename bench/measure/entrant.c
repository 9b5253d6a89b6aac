#include "measure/entrant.h"

#include "common/progress.h"

#include <math.h>

enum { FEWEST_LAYOUTS = 10, MOST_LAYOUTS = 100, LAYOUTS_PER_SECOND = 100 };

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

static void check_quickly(Entrant *entrant, Limits limits)
{
    const Variant *variant = entrant->variant;
    g_autoptr(Process) process =
        run_check(variant, entrant->inspector, variant->library, false, limits);
    if (process->failure) {
        entrant->failure = g_strdup(process->failure);
        return;
    }
    entrant->allocator = g_utf8_make_valid(process->reply.ready.allocator, -1);
    if (!(variant->traits & STORES_NOTHING) && !process_ask(process, REQUEST_ADVANCE, 0))
        entrant->failure = g_strconcat("failed the quick check: ", process->failure, NULL);
}

static void fail_build(Entrant *entrant, const GError *error)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (entrant->failure)
        return;
    note("%s did not build: %s", entrant->variant->text, error->message);
    entrant->failure = g_strdup("did not build");
}

static bool build(Entrant *entrant, GError **error)
{
    entrant->recipe = recipe_new(entrant->variant, WORKER_TIMED, entrant->workload_source, error);
    if (!entrant->recipe || !(entrant->first_layout = recipe_link(entrant->recipe, 0, error)))
        return false;
    g_autoptr(Recipe) inspector =
        recipe_new(entrant->variant, WORKER_INSPECTOR, entrant->workload_source, error);
    return inspector && (entrant->inspector = recipe_link(inspector, NO_LAYOUT, error));
}

static void build_and_check(void *item, void *limits)
{
    Entrant *entrant = item;
    g_autoptr(GError) error = NULL;
    if (build(entrant, &error))
        check_quickly(entrant, *(Limits *)limits);
    else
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
    g_autoptr(GPtrArray) entrants = g_ptr_array_new();
    for (guint i = 0; i < lineups->len; i++)
        g_ptr_array_extend(entrants, lineups->pdata[i], NULL, NULL);
    progress_begin(show_progress ? "Building" : NULL, entrants->len);
    run_in_parallel(entrants, build_and_check, &limits);

    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lineups->len; i++)
        deal_layouts(lineups->pdata[i], layouts, links);
    progress_begin(show_progress ? "Linking" : NULL, links->len);
    run_in_parallel(links, link_layout, NULL);
    progress_end();
}
