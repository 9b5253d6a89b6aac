#include "cli/cli.h"

#include "common/progress.h"

static bool passes(const Variant *variant, WorkerKind kind, Limits limits, GError **error)
{
    g_autofree char *inspector = build_worker(variant, kind, error);
    if (!inspector)
        return false;
    g_autoptr(Process) process = run_check(
        variant, inspector, kind == WORKER_SANITIZED ? "" : variant->library, true, limits);
    if (process->failure)
        return BROKEN(error, "%s did not start: %s", variant->text, process->failure);
    if (process_ask(process, REQUEST_ADVANCE, 0))
        return true;
    g_autofree char *log = command_log_tail(process->log);
    if (strchr(log, '\n')) /* a sanitizer's report */
        note("%s", log);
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
    /* Sanitizers bring their own malloc, so the suite runs again with the variant's. */
    if (!variant || !passes(variant, WORKER_SANITIZED, session.limits, error) ||
        !passes(variant, WORKER_INSPECTOR, session.limits, error))
        return false;
    printf("%s passes, under ASan and UBSan and again with its own allocator%s.\n", variant->text,
           variant->traits & SURVIVES_NO_MEMORY ? ", with each allocation failed in turn" : "");
    return true;
}

const Command check_command = {
    "check", "VARIANT", "Run the conformance suite on a variant, under sanitizers.",
    "  churnbench check ./mine.c\n  churnbench check py3.8,growth=1.5,alloc=jemalloc\n", check};
