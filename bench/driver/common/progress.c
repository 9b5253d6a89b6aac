#include "common/progress.h"

#include "common/secrets.h"

#include <stdbool.h>
#include <unistd.h>

static GMutex lock;
static const char *current_phase;
static double started;
static double last_line; /* a log gets at most one a second */
static double units_total;
static double units_done;
static bool line_open;

double seconds_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void clear_line(void)
{
    if (line_open)
        fputs("\r\033[K", stderr);
    line_open = false;
}

void progress_begin(const char *phase, double total)
{
    current_phase = phase;
    started = seconds_now();
    units_total = total;
    units_done = last_line = 0;
}

void progress_step(double done, const char *what)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!current_phase)
        return;
    units_done += done;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s %3.0f%%", current_phase, 100 * units_done / units_total);
    if (units_done > 0)
        g_string_append_printf(line, ", %.0f s left",
                               (seconds_now() - started) * (units_total / units_done - 1));
    clear_line();
    line_open = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (!line_open && seconds_now() < last_line + 1)
        return;
    last_line = seconds_now();
    g_autofree char *shown = secrets_masked(what);
    /* Wrapping is off meanwhile: a carriage return cannot take back a wrapped line. */
    fprintf(stderr, line_open ? "\033[?7l%s: %s\033[?7h" : "%s: %s\n", line->str, shown);
}

void progress_end(void)
{
    clear_line();
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = secrets_masked(text);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    clear_line();
    fflush(stdout);
    fprintf(stderr, "%s\n", shown);
}
