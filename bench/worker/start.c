/* Starts a worker, once the loader has said that malloc is the right library's, and a known
 * allocator has recognised a fresh block. */
#include "check/heap_watch.h"
#include "core.h"
#include "launch/malloc_server.h"
#include "worker/worker.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* Null unless that allocator is linked in. */
CORE_OPTIONAL int mallctl(const char *name, void *old, size_t *size, void *new, size_t new_size);
CORE_OPTIONAL bool mi_is_in_heap_region(const void *block);
CORE_OPTIONAL int mi_version(void);
CORE_OPTIONAL int MallocExtension_GetOwnership(const void *block);
CORE_OPTIONAL const char *tc_version(int *major, int *minor, const char **patch);

enum { TCMALLOC_OWNED = 1 };

static void read_jemalloc(const char *name, void *value, size_t size)
{
    if (mallctl)
        mallctl(name, value, &size, NULL, 0);
}

static uint64_t jemalloc_allocated_bytes(void)
{
    uint64_t bytes = 0;
    read_jemalloc("thread.allocated", &bytes, sizeof bytes);
    return bytes;
}

/* Returns whether the allocator that `library` names, if it is a known one, owns new blocks. */
static bool probe(const char *library, char *name, size_t size)
{
    uint64_t before = jemalloc_allocated_bytes();
    void *block = calloc(1, 1);
    bool owned = true;
    if (strcmp(library, "libjemalloc") == 0) {
        const char *version = "";
        read_jemalloc("version", &version, sizeof(const char *));
        snprintf(name, size, "jemalloc %.*s", (int)strcspn(version, "-"), version);
        owned = jemalloc_allocated_bytes() > before;
    } else if (strcmp(library, "libmimalloc") == 0) {
        snprintf(name, size, "mimalloc %d", mi_version());
        owned = mi_is_in_heap_region(block);
    } else if (strcmp(library, "libtcmalloc") == 0) {
        snprintf(name, size, "tcmalloc (%s)", tc_version(NULL, NULL, NULL));
        owned = MallocExtension_GetOwnership(block) == TCMALLOC_OWNED;
    } else if (strcmp(library, "libc.so") == 0) {
        snprintf(name, size, "glibc %s", gnu_get_libc_version());
    } else {
        snprintf(name, size, "%s", basename(library));
    }
    free(block);
    return owned;
}

static void prove_allocator(const char *library, Reply *ready)
{
    const char *server = malloc_server(heap_traffic != NULL);
    bool located = library[0] == '/' ? strcmp(server, library) == 0
                                     : !strncmp(basename(server), library, strlen(library));
    char name[96];
    if (!located || !probe(library, name, sizeof name)) {
        fprintf(stderr, "%s does not serve malloc: %s does\n", basename(library), basename(server));
        exit(EXIT_FAILURE);
    }
    reply_add(ready, "allocator=%s", name);
}

/* The driver ends a worker's whole process group, but not if it is killed itself. */
static void die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

Reply worker_start(const char *library)
{
    Reply reply = {0};
    pthread_atfork(NULL, NULL, die_with_parent);
    if (*library) /* empty under a sanitizer, which brings its own malloc */
        prove_allocator(library, &reply);
    if (core_start() != CORE_OK) {
        fputs("the core did not start\n", stderr);
        exit(EXIT_FAILURE);
    }
    return reply;
}
