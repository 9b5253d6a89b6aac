#include "measure/worker.h"

#include "build/core_build.h"
#include "build/fingerprint.h"
#include "build/python.h"
#include "build/toolchain.h"
#include "common/parallel.h"
#include "common/progress.h"
#include "common/text.h"

Worker *worker_new(Variant *variant, const char *workload_source)
{
    return BOXED((Worker){variant, g_strdup(workload_source)});
}

void worker_free(Worker *worker)
{
    variant_free(worker->variant);
    g_free(worker->workload_source);
    g_clear_pointer(&worker->recipe, recipe_free);
    g_free(worker->first_layout);
    g_free(worker->inspector);
    g_free(worker->allocator);
    g_free(worker->fingerprint);
    g_free(worker->failure);
    g_free(worker);
}

Process *worker_start(const Variant *variant, const char *executable, const char *mode,
                      const char *const *arguments, Limits limits)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, executable, mode, variant->library);
    words_add_all(command, arguments);
    g_autoptr(Words) environment = worker_environment(variant);
    /* Aborting lets the suite name the operation. It finds leaks itself, and names those too. */
    if (g_str_equal(mode, "check"))
        WORDS_ADD(environment, "UBSAN_OPTIONS=abort_on_error=1",
                  "TSAN_OPTIONS=halt_on_error=1:abort_on_error=1:allocator_may_return_null=1",
                  "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:allocator_may_return_null=1:print_"
                  "legend=0");
    return process_start(command, environment, limits);
}

/* Sanitizers bring their own malloc. */
Process *worker_start_check(const Variant *variant, const char *inspector, WorkerKind kind,
                            bool full, Limits limits)
{
    Variant checked = *variant;
    checked.library = kind == WORKER_SANITIZED ? "" : variant->library;
    return worker_start(&checked, inspector, "check",
                        (const char *[]){full ? "full" : "quick", NULL}, limits);
}

/* Takes `reason` over. Two threads build for one worker; the first reason stands. */
static bool fail(Worker *worker, char *reason)
{
    bool is_first = g_atomic_pointer_compare_and_exchange(&worker->failure, NULL, reason);
    if (!is_first)
        g_free(reason);
    return is_first;
}

/* Only the loader knows which libraries a worker gets, and those that they need in turn. */
static char *take_fingerprint(const Worker *worker)
{
    g_autoptr(Words) parts = worker_environment(worker->variant);
    WORDS_ADD(parts, "LD_TRACE_LOADED_OBJECTS=1");
    g_autofree char *loaded = NULL;
    g_spawn_sync(NULL, (char *[]){worker->first_layout, NULL}, words_vector(parts), 0, NULL, NULL,
                 &loaded, NULL, NULL, NULL);
    g_auto(GStrv) paths =
        g_regex_split_simple("\t(?:[^/\n]* => )?| \\(0x.*\n", loaded ? loaded : "", G_REGEX_RAW, 0);
    words_add_all(parts, (const char *const *)paths);
    WORDS_ADD(parts, worker->recipe->fingerprint);
    return fingerprint_words(parts);
}

static void build_timed(Worker *worker, GError **error)
{
    worker->recipe = recipe_new(worker->variant, WORKER_TIMED, worker->workload_source, error);
    if (worker->recipe && (worker->first_layout = recipe_link(worker->recipe, 0, error)))
        worker->fingerprint = take_fingerprint(worker);
}

static void build_and_check(Worker *worker, Limits limits, GError **error)
{
    const Variant *variant = worker->variant;
    g_autoptr(Recipe) recipe =
        recipe_new(variant, WORKER_INSPECTOR, worker->workload_source, error);
    if (!recipe || !(worker->inspector = recipe_link(recipe, NO_LAYOUT, error)))
        return;
    g_autoptr(Process) process =
        worker_start_check(variant, worker->inspector, WORKER_INSPECTOR, false, limits);
    worker->allocator = reply_text(process, "allocator");
    if (process->failure)
        fail(worker, g_strdup(process->failure));
    else if (!variant_has(variant, STORES_NOTHING) && !process_ask(process, REQUEST_CHECK, 0))
        fail(worker, g_strconcat("failed the quick check: ", process->failure, NULL));
    if (process->failure)
        process_show_log(process);
}

typedef struct {
    Worker *worker;
    WorkerKind kind;
} Half;

static void build_half(void *item, void *limits)
{
    const Half *half = item;
    g_autoptr(GError) error = NULL;
    if (half->kind == WORKER_TIMED)
        build_timed(half->worker, &error);
    else
        build_and_check(half->worker, *(Limits *)limits, &error);
    if (error && fail(half->worker, g_strdup("did not build")))
        note("%s did not build: %s", half->worker->variant->text, error->message);
    progress_step(1, half->worker->variant->text);
}

void workers_build(const Workers *workers, Limits limits, bool show_progress)
{
    g_autoptr(GPtrArray) halves = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (worker, workers) {
        if (!worker->recipe && !worker->failure) {
            g_ptr_array_add(halves, BOXED((Half){worker, WORKER_TIMED}));
            g_ptr_array_add(halves, BOXED((Half){worker, WORKER_INSPECTOR}));
        }
    }
    progress_begin(show_progress ? "Building" : NULL, halves->len);
    run_in_parallel(halves, build_half, &limits);
    progress_end();
}

json_t *worker_describe(const Worker *worker)
{
    const Variant *variant = worker->variant;
    json_t *settings = json_object();
    for (const Key *key = keys; key->name; key++)
        set_text(settings, key->name, variant_value(variant, key));
    g_autoptr(Words) variables = worker_environment(variant);
    json_t *environment = json_array();
    for (guint i = 0; i < variables->len; i++)
        json_array_append_new(environment, json_string(word_at(variables, i)));
    g_autoptr(Words) words = core_flags(variant, WORKER_TIMED);
    g_autofree char *flags = text_shell_command(words_vector(words));
    const Python *python = variant_has(variant, TAKES_PYTHON)
                               ? toolchain_python(variant_setting(variant, "python"), NULL)
                               : NULL;
    if (python && python->is_free_threaded)
        set_text(settings, "alloc", "its own mimalloc");
    return json_pack("{s:o, s:o, s:s, s:s, s:s*, s:s*, s:o*}", "settings", settings, "environment",
                     environment, "compiler",
                     toolchain_version(variant_setting(variant, "cc"),
                                       g_str_has_suffix(variant->base->sources, ".cc")),
                     "flags", flags, "allocator", worker->allocator, "library_version",
                     python ? python->version
                            : toolchain_pkg_config(variant->base->pkg_config, "--modversion"),
                     "linked_statically", python ? json_boolean(python->links_statically) : NULL);
}
