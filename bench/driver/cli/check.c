#include "cli/cli.h"

#include <math.h>

typedef struct {
    double failed_allocations;
    bool serves_threads;
} Findings;

static bool passes(const Variant *variant, WorkerKind kind, Limits limits, Findings *found,
                   GError **error)
{
    g_autofree char *inspector = build_worker(variant, kind, error);
    if (!inspector)
        return false;
    g_autoptr(Process) process = worker_start_check(variant, inspector, kind, true, limits);
    if (process->failure)
        return BROKEN(error, "%s did not start: %s", variant->text, process->failure);
    if (process_ask(process, REQUEST_CHECK, 0)) {
        found->failed_allocations += fmax(0, reply_number(process, "failed_allocations"));
        found->serves_threads = reply_number(process, "serves_threads") > 0;
        return true;
    }
    process_show_log(process);
    return FAIL(error, EXIT_CHECK_FAILED, "%s failed the check: %s", variant->text,
                process->failure);
}

static bool check(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_auto(MeasureOptions) options = {0};
    g_auto(Session) session = session_new(DEFAULT_SECONDS);
    const GOptionEntry entries[] = {
        TEXT_OPTION("timeout", &options.timeout, "SECONDS", "Fail if the suite takes longer (60)"),
        {0}};
    session.limits.timeout_seconds = 60;
    if (!parse_options(command, words, entries, 1, 1, &operands, error) ||
        !measure_options_apply(&options, &session, error))
        return false;
    g_autoptr(Variant) variant = variant_parse(operands[0], error);
    Findings found = {0};
    /* Sanitizers bring their own malloc, so the suite runs again with the variant's. */
    if (!variant || !passes(variant, WORKER_SANITIZED, session.limits, &found, error) ||
        !passes(variant, WORKER_INSPECTOR, session.limits, &found, error))
        return false;
    printf("%s passes, under ASan and UBSan and again with its own allocator", variant->text);
    if (found.failed_allocations > 0)
        printf(", with each allocation failed in turn (%.0f in all).\n", found.failed_allocations);
    else
        puts("; no allocation was made to fail.");
    g_autoptr(Variant) threaded = found.serves_threads ? variant_for(variant, true, NULL) : NULL;
    if (!threaded)
        return true;
    /* A sanitizer would not see how an interpreter's threads wait for each other. */
    bool is_sanitized = !variant_has(variant, TAKES_PYTHON);
    if ((is_sanitized && !passes(threaded, WORKER_SANITIZED, session.limits, &found, error)) ||
        !passes(threaded, WORKER_INSPECTOR, session.limits, &found, error))
        return false;
    printf("With threads it passes too%s.\n", is_sanitized ? ", under TSan and again without" : "");
    return true;
}

const Command check_command = {
    "check", "VARIANT", "Run the conformance suite on a variant, under sanitizers.",
    "  churnbench check ./mine.c\n  churnbench check py3.8,growth=1.5,alloc=jemalloc\n", check};
