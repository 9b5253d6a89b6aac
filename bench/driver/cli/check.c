#include "cli/cli.h"

#include <math.h>

static bool passes(const Variant *variant, WorkerKind kind, Limits limits, double *failed,
                   GError **error)
{
    g_autofree char *inspector = build_worker(variant, kind, error);
    if (!inspector)
        return false;
    g_autoptr(Process) process = worker_start_check(variant, inspector, kind, true, limits);
    if (process->failure)
        return BROKEN(error, "%s did not start: %s", variant->text, process->failure);
    if (process_ask(process, REQUEST_CHECK, 0)) {
        *failed += fmax(0, reply_number(process, "failed_allocations"));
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
    double failed = 0;
    /* Sanitizers bring their own malloc, so the suite runs again with the variant's. */
    if (!variant || !passes(variant, WORKER_SANITIZED, session.limits, &failed, error) ||
        !passes(variant, WORKER_INSPECTOR, session.limits, &failed, error))
        return false;
    printf("%s passes, under ASan and UBSan and again with its own allocator", variant->text);
    if (failed > 0)
        printf(", with each allocation failed in turn (%.0f in all).\n", failed);
    else
        puts("; no allocation was made to fail.");
    return true;
}

const Command check_command = {
    "check", "VARIANT", "Run the conformance suite on a variant, under sanitizers.",
    "  churnbench check ./mine.c\n  churnbench check py3.8,growth=1.5,alloc=jemalloc\n", check};
