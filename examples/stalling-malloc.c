/* glibc's malloc with a planted cost of known size, to test a benchmark against.
 *
 *     cc -O2 -shared -fPIC stalling-malloc.c -o stall.so
 *     churnbench run py3.11,alloc=./stall.so \
 *         py3.11,alloc=./stall.so,env.STALL_EVERY=100000,env.STALL_NS=1000000
 *
 * Once STALL_AFTER allocations have passed, every STALL_EVERY-th spins for STALL_NS. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

void *__libc_malloc(size_t bytes); // NOLINT(bugprone-reserved-identifier): glibc's own

static int64_t every;
static int64_t stall_ns;
static int64_t countdown;

static int64_t setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    every = setting("STALL_EVERY");
    stall_ns = setting("STALL_NS");
    countdown = every ? setting("STALL_AFTER") + every : 0;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void *malloc(size_t bytes)
{
    if (--countdown == 0) {
        countdown = every;
        for (int64_t end = now_ns() + stall_ns; now_ns() < end;) {
        }
    }
    return __libc_malloc(bytes);
}
