#include "program/launch.h"

#include "common/progress.h"
#include "program/parts.h"

#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <sys/wait.h>

enum { LOG_BYTES = 4096, LONGEST_LOG_BYTES = 1 << 24 };
static const double LONGEST_SLEEP_SECONDS = 0.1;

static void set_up_keeper(void *cores)
{
    command_tie_to_parent(NULL);
    if (cores)
        sched_setaffinity(0, sizeof(cpu_set_t), cores);
}

static bool spawn_keeper(Launch *launch, int report_end, GError **error)
{
    const Conditions *conditions = &launch->conditions;
    g_autoptr(Words) words = words_new();
    if (!words_take(words, keeper_executable(error)))
        return false;
    words_add_printf(words, "-%s%s", conditions->fixes_addresses ? KEEPER_FIXED_ADDRESSES : "",
                     conditions->is_watched ? KEEPER_WATCH : "");
    words_take(words, program_prepare(launch->program, conditions->seed));
    words_add_all(words, (const char *const *)launch->program->command);

    g_autofree char *hash_seed = g_strdup_printf("%u", conditions->seed);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(launch->program->environment),
                                                 "PYTHONHASHSEED", hash_seed, FALSE);
    environment = g_environ_unsetenv(environment, "LD_PRELOAD");
    return g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)words_vector(words), (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, set_up_keeper,
        (void *)conditions->cores, -1, -1, launch->log, (int[]){report_end, launch->footprint},
        (int[]){KEEPER_REPORTS, KEEPER_FOOTPRINT}, 2, &launch->keeper, NULL, NULL, NULL, error);
}

Launch *launch_new(Program *program, Conditions conditions, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    g_autoptr(Launch) launch = BOXED((Launch){program, conditions, .reports = ends[0],
                                              .log = memfd_create("log", MFD_CLOEXEC),
                                              .footprint = memfd_create("footprint", MFD_CLOEXEC)});
    bool spawned = spawn_keeper(launch, ends[1], error);
    close(ends[1]);
    bool started = spawned && (read(launch->reports, &launch->group, sizeof launch->group) > 0 ||
                               BROKEN(error, "cannot start a process for the program"));
    return started ? g_steal_pointer(&launch) : NULL;
}

void launch_free(Launch *launch)
{
    if (launch->keeper) {
        kill(launch->keeper, SIGTERM);
        waitpid(launch->keeper, NULL, 0);
    }
    close(launch->reports);
    close(launch->log);
    close(launch->footprint);
    g_free(launch);
}

static void count_wall_time(Launch *launch)
{
    double now = seconds_now();
    launch->wall_seconds += now - launch->resumed_at;
    launch->resumed_at = now;
}

/* Only the end of the log is ever wanted. */
static void trim_log(const Launch *launch)
{
    off_t excess = lseek(launch->log, 0, SEEK_CUR) - LONGEST_LOG_BYTES;
    if (excess > 0)
        fallocate(launch->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, excess);
}

bool launch_run(Launch *launch, double seconds, GError **error)
{
    if (launch->resumed_at == 0) {
        launch->resumed_at = seconds_now();
        kill(-launch->group, SIGCONT);
    }
    double timeout = launch->program->limits.timeout_seconds;
    while (seconds > 0 && launch->wall_seconds < timeout) {
        double sleep = fmin(seconds, LONGEST_SLEEP_SECONDS);
        seconds -= sleep;
        int ready = ppoll(&(struct pollfd){launch->reports, POLLIN}, 1,
                          &(struct timespec){0, (long)(1e9 * sleep)}, NULL);
        count_wall_time(launch);
        if (ready > 0) {
            launch->has_ended = read(launch->reports, &launch->ending, sizeof launch->ending) > 0;
            return launch->has_ended ||
                   BROKEN(error, "the process that keeps the program was killed");
        }
        trim_log(launch);
        program_answer(launch->program);
        launch->resumed_at = seconds_now(); /* a module may have been built meanwhile */
    }
    return launch->wall_seconds < timeout ||
           BROKEN(error, "%s after %g s; --timeout allows more",
                  kill(launch->group, 0) == 0 ? "the program had not ended"
                                              : "the program left a process that was still running",
                  timeout);
}

void launch_pause(Launch *launch)
{
    kill(-launch->group, SIGSTOP);
    count_wall_time(launch);
    launch->resumed_at = 0;
}

double launch_cpu_seconds(const Launch *launch)
{
    return usage_seconds(&launch->ending.usage);
}

double launch_peak_bytes(const Launch *launch)
{
    return 1024.0 * (double)launch->ending.usage.ru_maxrss;
}

char *launch_last_words(const Launch *launch)
{
    char tail[LOG_BYTES + 1] = "";
    off_t start = MAX(0, lseek(launch->log, 0, SEEK_END) - LOG_BYTES);
    return command_last_words(pread(launch->log, tail, LOG_BYTES, start) > 0 ? tail : "");
}

Words *launch_footprint(const Launch *launch)
{
    Words *entries = words_new();
    size_t bytes = (size_t)lseek(launch->footprint, 0, SEEK_END);
    g_autofree char *text = g_malloc0(bytes + 1);
    ssize_t length = pread(launch->footprint, text, bytes, 0);
    for (const char *entry = text; entry < text + length; entry += strlen(entry) + 1)
        WORDS_ADD(entries, entry);
    return entries;
}
