#include "check/check.h"

#include "worker/worker.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EPISODE_STEPS = 120, QUICK_EPISODES = 5, FULL_EPISODES = 80, SIGNAL_STACK_BYTES = 1 << 16 };

static char step[200] = "starting the core";

void check_step(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
}

void check_fail(const char *format, ...)
{
    fprintf(stderr, "%s: ", step);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

void expect_status(CoreStatus actual, CoreStatus expected)
{
    static const char *const names[] = {"CORE_OK",        "CORE_NO_MEMORY", "CORE_NEGATIVE_SIZE",
                                        "CORE_TOO_LARGE", "CORE_BAD_INDEX", "CORE_NOT_FOUND",
                                        "CORE_MODIFIED"};
    if (actual != expected)
        check_fail("returned %s, expected %s",
                   (unsigned)actual <= CORE_MODIFIED ? names[actual] : "no known status",
                   names[expected]);
}

void expect_number(const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        check_fail("%s is %lld, expected %lld", what, (long long)actual, (long long)expected);
}

static void name_fatal_step(int signal_number)
{
    const char *what = signal_number == SIGTERM ? ": never returned\n" : ": crashed\n";
    bool said = write(STDERR_FILENO, step, strlen(step)) > 0 &&
                write(STDERR_FILENO, what, strlen(what)) > 0;
    _exit(said ? EXIT_FAILURE : 2);
}

/* A sanitizer keeps the signals that it has taken: it explains the fault, then aborts. */
static void catch_fatal_signals(void)
{
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler == SIG_DFL)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = name_fatal_step, .sa_flags = SA_ONSTACK},
                      NULL);
    }
}

/* A core may keep blocks for later, but a leak takes more every time. */
static bool episode_leaks(uint64_t seed, int steps, bool fail_allocations)
{
    int64_t blocks = INT64_MIN;
    for (int run = 0; run < 4; run++) {
        run_episode(seed, steps, fail_allocations);
        core_clear_free_lists();
        if (heap_live_blocks() <= blocks)
            return false;
        blocks = heap_live_blocks();
    }
    return true;
}

static void check_episode(uint64_t seed, bool fail_allocations)
{
    if (!episode_leaks(seed, EPISODE_STEPS, fail_allocations))
        return;
    for (int steps = 1; steps <= EPISODE_STEPS; steps++)
        if (episode_leaks(seed, steps, fail_allocations))
            check_fail("leaks: with this step, a block outlives the release of every object");
}

void check_core(char **arguments)
{
    Reply reply = worker_start(arguments[0]);
    bool full = strcmp(arguments[1], "full") == 0;
    bool may_fail_allocations = !&core_aborts_without_memory;
    catch_fatal_signals();
    worker_send(&reply, sizeof reply);
    worker_receive();

    for (uint64_t seed = 1; seed <= (full ? FULL_EPISODES : QUICK_EPISODES); seed++)
        check_episode(seed, may_fail_allocations && seed % 2 == 0);
    check_small_cases();
    if (full)
        check_large_cases();
    worker_send(&reply, sizeof reply);
    _exit(EXIT_SUCCESS);
}
