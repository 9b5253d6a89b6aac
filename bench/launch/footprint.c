/* Notes what a program touches that another run of it could touch too. The kernel holds up each
 * system call of these kinds until it has been noted, and then lets it go on unchanged. That works
 * for any program, in any language, without privileges. */
#include "launch/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { NONE = -1, WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, MOST_BYTES = 1 << 22 };

/* The numbers are those of its arguments. With a folder but no path, it is the file itself. */
typedef struct {
    unsigned number;
    int folder, path, flags;
    const char *certainty;
} Call;

#define SHARES_IPC "uses System V or POSIX message IPC"
#define LEAVES_GROUP "starts a process group of its own, which cannot be stopped with the rest"

static const Call calls[] = {
#ifdef SYS_open
    {SYS_open, NONE, 0, 1},
    {SYS_creat, NONE, 0, NONE},
    {SYS_mkdir, NONE, 0, NONE},
    {SYS_rmdir, NONE, 0, NONE},
    {SYS_unlink, NONE, 0, NONE},
    {SYS_rename, NONE, 0, NONE},
    {SYS_rename, NONE, 1, NONE},
    {SYS_link, NONE, 1, NONE},
    {SYS_symlink, NONE, 1, NONE},
#endif
    {SYS_openat, 0, 1, 2},
    {SYS_openat2, 0, 1, NONE},
    {SYS_truncate, NONE, 0, NONE},
    {SYS_mkdirat, 0, 1, NONE},
    {SYS_mknodat, 0, 1, NONE},
    {SYS_unlinkat, 0, 1, NONE},
    {SYS_renameat, 0, 1, NONE},
    {SYS_renameat, 2, 3, NONE},
    {SYS_renameat2, 0, 1, NONE},
    {SYS_renameat2, 2, 3, NONE},
    {SYS_linkat, 2, 3, NONE},
    {SYS_symlinkat, 1, 2, NONE},
    {SYS_flock, 0, NONE, NONE},
    {SYS_bind, NONE, 1, NONE},
    {SYS_connect, NONE, 1, NONE},
    {SYS_shmget, .flags = NONE, SHARES_IPC},
    {SYS_semget, .flags = NONE, SHARES_IPC},
    {SYS_msgget, .flags = NONE, SHARES_IPC},
    {SYS_mq_open, .flags = NONE, SHARES_IPC},
    {SYS_io_uring_setup, .flags = NONE, "uses io_uring, which hides what it touches"},
    {SYS_setsid, .flags = NONE, LEAVES_GROUP},
    {SYS_setpgid, .flags = NONE, LEAVES_GROUP},
};
enum { CALLS = sizeof calls / sizeof *calls };

static int listener;

static void note(FootprintKind kind, const char *start, const char *end)
{
    static long bytes;
    if (bytes > MOST_BYTES)
        return;
    bytes += dprintf(KEEPER_FOOTPRINT, "%c%s%s%c", kind, start, end, 0);
    if (bytes > MOST_BYTES)
        dprintf(KEEPER_FOOTPRINT, "%cwrites more files than can be listed%c", FOOTPRINT_CERTAIN, 0);
}

/* Reads up to the end of what is mapped. */
static bool peek(const struct seccomp_notif *seen, int argument, void *copy, size_t bytes)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/mem", seen->pid);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = pread(memory, copy, bytes, (off_t)seen->data.args[argument]) > 0;
    close(memory);
    if (!is_read)
        note(FOOTPRINT_CERTAIN, "touches something that cannot be seen", "");
    return is_read;
}

static void note_path(FootprintKind kind, unsigned pid, int descriptor, const char *path)
{
    char link[64], folder[PATH_MAX] = "";
    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%u/cwd", pid);
    else
        snprintf(link, sizeof link, "/proc/%u/fd/%d", pid, descriptor);
    ssize_t length = *path == '/' ? 0 : readlink(link, folder, sizeof folder - 2);
    if (length > 0 && *path)
        folder[length] = '/';
    note(kind, folder, path);
}

static void note_address(const struct seccomp_notif *seen)
{
    union {
        struct sockaddr_in internet; /* IPv6 has its port in the same place */
        struct sockaddr_un local;
        char bytes[sizeof(struct sockaddr_un) + 1];
    } address = {.bytes = ""};
    size_t length = seen->data.args[2];
    if (!peek(seen, 1, &address, length < sizeof address.local ? length : sizeof address.local))
        return;
    char port[8];
    snprintf(port, sizeof port, "%d", ntohs(address.internet.sin_port));
    sa_family_t family = address.local.sun_family;
    if ((family == AF_INET || family == AF_INET6) && address.internet.sin_port)
        note(FOOTPRINT_CERTAIN, "uses port ", port);
    else if (family == AF_UNIX && *address.local.sun_path)
        note_path(FOOTPRINT_SOCKET, seen->pid, AT_FDCWD, address.local.sun_path);
    else if (family == AF_UNIX && address.local.sun_path[1])
        note(FOOTPRINT_CERTAIN, "uses the socket @", address.local.sun_path + 1);
}

static void note_call(const Call *call, const struct seccomp_notif *seen)
{
    char path[PATH_MAX + 1] = "";
    if (call->flags != NONE && (seen->data.args[call->flags] & O_TMPFILE) == O_TMPFILE)
        return; /* it has no name */
    if (call->certainty)
        note(FOOTPRINT_CERTAIN, call->certainty, "");
    else if (call->number == SYS_bind || call->number == SYS_connect)
        note_address(seen);
    else if (call->path == NONE || peek(seen, call->path, path, PATH_MAX))
        note_path(FOOTPRINT_FILE, seen->pid,
                  call->folder == NONE ? AT_FDCWD : (int)seen->data.args[call->folder], path);
}

static void *serve(void *unused)
{
    /* The first call is the keeper's own, as it makes the command's process group. */
    for (bool is_first = true;;) {
        struct seccomp_notif seen = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &seen) != 0) {
            if (errno == EINTR || errno == ENOENT)
                continue;
            return unused;
        }
        for (const Call *call = calls; !is_first && call < calls + CALLS; call++)
            if ((int)call->number == seen.data.nr)
                note_call(call, &seen);
        is_first = false;
        ioctl(
            listener, SECCOMP_IOCTL_NOTIF_SEND,
            &(struct seccomp_notif_resp){.id = seen.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
    }
}

static int install_filter(void)
{
    typedef struct sock_filter Step;
    Step steps[6 * CALLS + 2];
    Step *next = steps;
    *next++ = (Step)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (const Call *call = calls; call < calls + CALLS; call++) {
        bool has_flags = call->flags != NONE;
        *next++ = (Step)BPF_JUMP(BPF_JMP | BPF_JEQ, call->number, 0, has_flags ? 4 : 1);
        if (has_flags) {
            size_t flags =
                offsetof(struct seccomp_data, args) + sizeof(__u64) * (size_t)call->flags;
            *next++ = (Step)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (unsigned)flags);
            *next++ = (Step)BPF_JUMP(BPF_JMP | BPF_JSET, WRITING, 1, 0);
            *next++ = (Step)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
        }
        *next++ = (Step)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
    }
    *next++ = (Step)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){(unsigned short)(next - steps), steps});
}

void footprint_watch(void)
{
    /* Only root may filter a process that could still gain privileges. */
    if ((listener = install_filter()) < 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        listener = install_filter();
    pthread_t thread;
    if (listener < 0)
        note(FOOTPRINT_CERTAIN, "cannot be watched on this system, to see what it writes", "");
    else if (pthread_create(&thread, NULL, serve, NULL) != 0)
        _exit(1);
}
