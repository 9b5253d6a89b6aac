#include "program/program.h"

#include "build/cache.h"
#include "common/files.h"
#include "common/progress.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* -I and -E ignore PYTHONPATH, and -S skips sitecustomize. */
static bool check_options(char **command, GError **error)
{
    for (char **word = command + 1; *word && (*word)[0] == '-' && (*word)[1]; word++) {
        if (g_str_has_prefix(*word, "--"))
            continue;
        const char *stop = strpbrk(*word, "IEScmWX");
        if (stop && strchr("IES", *stop))
            return BAD_INPUT(error,
                             "Python's -%c stops churnbench's module from loading; run without it",
                             *stop);
        if (stop && strchr("cm", *stop))
            break;
        word += stop && !stop[1] && word[1]; /* -W and -X take a value */
    }
    return true;
}

static bool make_startup_folder(const char *folder, void *unused, GError **error)
{
    (void)unused;
    g_autofree char *text = files_read_source("bench/python/sitecustomize.py", error);
    return text && files_make_folder(folder, error) &&
           files_write(folder, "sitecustomize.py", text, error);
}

static bool open_channel(Program *program, GError **error)
{
    int descriptor = memfd_create("channel", MFD_CLOEXEC);
    void *shared =
        ftruncate(descriptor, sizeof(Channel))
            ? MAP_FAILED
            : mmap(NULL, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (shared == MAP_FAILED)
        return BROKEN(error, "cannot share memory with Python: %s", g_strerror(errno));
    program->channel = shared;
    program->channel->driver_pid = getpid();
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    program->environment = g_environ_setenv(program->environment, "CHURNBENCH_CHANNEL", path, TRUE);
    return true;
}

static bool install_module(Program *program, const char *source, GError **error)
{
    g_autofree char *module = build_python_module(source, program->command[0], error);
    g_autofree char *startup =
        module ? cache_make("startup", ".python", make_startup_folder, NULL, error) : NULL;
    if (!startup)
        return false;
    if (strchr(startup, ':'))
        return BAD_INPUT(
            error, "the cache's path holds a colon, which PYTHONPATH cannot; set XDG_CACHE_HOME");
    g_autofree char *search_path = g_strjoin(":", startup, g_getenv("PYTHONPATH"), NULL);
    program->environment = g_environ_setenv(g_get_environ(), "PYTHONPATH", search_path, TRUE);
    program->environment =
        g_environ_setenv(program->environment, "CHURNBENCH_MODULE", module, TRUE);
    return true;
}

Program *program_new(char **command, const char *module, int oldest, int newest, GError **error)
{
    if (!command || !*command) {
        (void)BAD_INPUT(error, "name the program after --, as in `-- python3 app.py`");
        return NULL;
    }
    /* An interpreter is asked about itself, which nothing else may be. */
    if (!g_regex_match_simple("(^|/)python[0-9.]*$", command[0], 0, 0)) {
        (void)BAD_INPUT(
            error, "'%s' is not a Python interpreter; start with one, as in `-- python3 app.py`",
            command[0]);
        return NULL;
    }
    g_autoptr(Program) program = g_new0(Program, 1);
    program->command = command;
    const Python *python = program->python = toolchain_python(command[0], error);
    bool ready =
        python &&
        ((python->minor >= oldest && python->minor <= newest) ||
         BAD_INPUT(error, "%s is CPython %s; this command knows the insides of 3.%d to 3.%d only",
                   command[0], python->version, oldest, newest)) &&
        check_options(command, error) && install_module(program, module, error) &&
        open_channel(program, error);
    return ready ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    g_strfreev(program->environment);
    if (program->channel)
        munmap(program->channel, sizeof(Channel));
    g_free(program);
}

/* The interpreter itself is run, since a wrapper script could start other Pythons first. */
bool program_start(Program *program, char **command, int log, GError **error)
{
    g_autoptr(Words) words = words_new();
    WORDS_ADD(words, program->python->executable);
    words_add_all(words, (const char *const *)command + 1);
    GSpawnFlags streams = log == USERS_STREAMS
                              ? G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN
                              : G_SPAWN_STDOUT_TO_DEV_NULL;
    program->channel->started = program->channel->finished = 0;
    program->wall_seconds = -seconds_now();
    return g_spawn_async_with_fds(NULL, words_vector(words), program->environment,
                                  streams | G_SPAWN_DO_NOT_REAP_CHILD, command_tie_to_parent, NULL,
                                  &program->pid, -1, -1, log, error);
}

bool program_ended(Program *program, bool wait)
{
    struct rusage usage;
    if (wait4(program->pid, &program->wait_status, wait ? 0 : WNOHANG, &usage) <= 0)
        return false;
    program->pid = 0;
    program->wall_seconds += seconds_now();
    program->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    return true;
}
