/* Loaded into every process of a user's program, before its main().
 *
 * A command says little about what it will run: a console script, a wrapper or a subprocess may
 * start any interpreter. So the command runs as typed, and each process finds out here what it is.
 */
#include "launch/channel.h"
#include "launch/malloc_server.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define RELAUNCHED_VARIABLE "CHURNBENCH_RELAUNCHED"

enum { EXIT_STOPPED = 3, EXIT_CANNOT_RUN = 127 };

static Channel *channel;

static bool is_same_file(const char *left, const char *right)
{
    struct stat one, other;
    return stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static void prove_allocator(const char *file)
{
    const char *server = malloc_server(false);
    if (!is_same_file(server, channel->orders.allocator))
        CHANNEL_COMPLAIN(channel,
                         "the allocator did not take effect: in %.200s, malloc is %.200s's",
                         basename(file), basename(server));
}

static void relaunch(const char *file, char **arguments)
{
    if (getenv(RELAUNCHED_VARIABLE)) {
        unsetenv(RELAUNCHED_VARIABLE);
        return;
    }
    setenv(RELAUNCHED_VARIABLE, "", 1);
    if (*channel->orders.python)
        file = arguments[0] = channel->orders.python;
    execv(file, arguments);
    CHANNEL_COMPLAIN(channel, "cannot run %.400s: %s", file, strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

/* For a script the kernel names the interpreter in the first argument; and for a command found
 * on PATH, only the kernel knows where. */
static void note_launched_path(SeenPython *python, const char *first_argument)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how getauxval gives it
    const char *executed = (const char *)getauxval(AT_EXECFN);
    const char *path = strchr(first_argument, '/') ? first_argument : executed;
    char folder[PATH_MAX / 2] = "";
    bool is_relative = *path != '/' && getcwd(folder, sizeof folder);
    snprintf(python->launched_as, PATH_MAX, "%s%s%s", folder, is_relative ? "/" : "", path);
    if (!is_same_file(python->launched_as, python->file))
        memcpy(python->launched_as, python->file, PATH_MAX);
}

/* NULL if there is no room or no driver. Two that ask at once just both get an answer. */
static const SeenPython *ask_about(const char *file, const char *first_argument)
{
    SeenPython *python = channel->pythons;
    SeenPython *end = python + MOST_PYTHONS;
    while (python < end && !(python->state && strcmp(python->file, file) == 0))
        python++;
    if (python == end) {
        int place = channel->python_count++;
        if (place >= MOST_PYTHONS)
            return NULL;
        python = &channel->pythons[place];
        snprintf(python->file, PATH_MAX, "%s", file);
        note_launched_path(python, first_argument);
        python->state = PYTHON_ASKS;
    }
    while (python->state == PYTHON_ASKS)
        if (!channel_wait(channel))
            return NULL;
    return python;
}

/* sitecustomize.py takes both variables back, so the program sees its own PYTHONPATH. */
static void arrange_for_module(const SeenPython *python)
{
    if (python && python->state == PYTHON_MUST_STOP)
        _exit(EXIT_STOPPED);
    const char *theirs = getenv("PYTHONPATH");
    char *search_path = NULL;
    if (!python || !*python->module ||
        asprintf(&search_path, "%s%s%s", channel->orders.startup, theirs ? ":" : "",
                 theirs ? theirs : "") < 0)
        return;
    setenv("PYTHONPATH", search_path, 1);
    setenv("CHURNBENCH_MODULE", python->module, 1);
    free(search_path);
}

__attribute__((constructor)) static void begin(int count, char **arguments)
{
    char file[PATH_MAX] = "";
    int their_errno = errno;
    if (count > 0 && readlink("/proc/self/exe", file, sizeof file - 1) > 0 &&
        (channel = channel_open(sizeof *channel))) {
        const Orders *orders = &channel->orders;
        /* The driver will ask an interpreter about itself, which no other program may be. */
        bool is_python = strncmp(basename(file), "python", strlen("python")) == 0 &&
                         dlsym(RTLD_DEFAULT, "Py_GetVersion");
        if (is_python && orders->relaunches)
            relaunch(file, arguments);
        sbrk(orders->heap_gap);
        channel->outcome.preloads++;
        if (orders->proving && *orders->allocator)
            prove_allocator(file);
        if (is_python && *orders->startup)
            arrange_for_module(ask_about(file, arguments[0]));
        munmap(channel, sizeof *channel);
    }
    errno = their_errno;
}
