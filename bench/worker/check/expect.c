#include "check/expect.h"

#include "check/heap_watch.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 1 << 16 };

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

/* Unlike stdio, safe in a signal handler. */
static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

_Noreturn static void fail_suddenly(const char *how, const char *detail)
{
    say(step);
    say(how);
    say(detail);
    if (heap_allocation_failed())
        say("; a core that gives up when memory runs out must say so, with `const bool "
            "core_aborts_without_memory = true;`");
    say("\n");
    _exit(EXIT_FAILURE);
}

static void fail_at_signal(int number)
{
    if (number == SIGTERM)
        fail_suddenly(": never returned", "");
    fail_suddenly(": crashed: ", sigdescr_np(number));
}

static void fail_at_exit(void)
{
    fail_suddenly(": the core called exit", "");
}

/* A sanitizer keeps the signals that it has taken: it explains the fault, then aborts. */
void expect_no_sudden_end(void)
{
    atexit(fail_at_exit);
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler == SIG_DFL)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = fail_at_signal, .sa_flags = SA_ONSTACK},
                      NULL);
    }
}
