#include "launch/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPTIONS = 1, PRELOAD, COMMAND, EXIT_CANNOT_RUN = 127 };

static const int fatal_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE};
enum { FATAL_SIGNALS = sizeof fatal_signals / sizeof *fatal_signals };

static char children_path[64];
static pid_t group;

/* Orphans become ours, so killing our children until none is left reaches them all. */
static void end_all(int signal_number)
{
    if (group > 0)
        kill(-group, SIGKILL);
    do {
        int file = open(children_path, O_RDONLY);
        pid_t child = 0;
        for (char digit; read(file, &digit, 1) == 1;
             child = digit == ' ' ? 0 : 10 * child + digit - '0')
            if (digit == ' ')
                kill(child, SIGKILL);
        close(file);
    } while (wait(NULL) > 0);
    _exit(128 + signal_number);
}

static void handle_fatal_signals(void (*handler)(int))
{
    for (int i = 0; i < FATAL_SIGNALS; i++)
        signal(fatal_signals[i], handler);
}

static _Noreturn void become_command(char **arguments)
{
    handle_fatal_signals(SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(KEEPER_REPORTS);
    close(KEEPER_FOOTPRINT);
    /* Some containers forbid this, which costs only precision. */
    if (strstr(arguments[OPTIONS], KEEPER_FIXED_ADDRESSES))
        personality(ADDR_NO_RANDOMIZE);
    setenv("LD_PRELOAD", arguments[PRELOAD], 1);
    raise(SIGSTOP);
    execvp(arguments[COMMAND], arguments + COMMAND);
    fprintf(stderr, "cannot run '%s': %s\n", arguments[COMMAND], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

int main(int count, char **arguments)
{
    if (count <= COMMAND)
        return EXIT_FAILURE;
    snprintf(children_path, sizeof children_path, "/proc/self/task/%d/children", getpid());
    handle_fatal_signals(end_all);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (strstr(arguments[OPTIONS], KEEPER_WATCH))
        footprint_watch();
    if ((group = fork()) == 0)
        become_command(arguments);
    if (group < 0 || waitpid(group, NULL, WUNTRACED) < 0 ||
        write(KEEPER_REPORTS, &group, sizeof group) < 0)
        end_all(SIGTERM);

    Ending ending = {0};
    int status = 0;
    for (pid_t ended; (ended = wait(&status)) > 0;)
        if (ended == group)
            ending.wait_status = status;
    group = 0;
    getrusage(RUSAGE_CHILDREN, &ending.usage);
    return write(KEEPER_REPORTS, &ending, sizeof ending) < 0;
}
