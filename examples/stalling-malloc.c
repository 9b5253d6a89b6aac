/* glibc's malloc with a planted cost of known size, to test a benchmark against.
 *
 *     cc -O2 -shared -fPIC stalling-malloc.c -o stall.so
 *     churnbench run py3.11,alloc=./stall.so \
 *         py3.11,alloc=./stall.so,env.STALL_EVERY=100000,env.STALL_NS=1000000
 *
 * Once STALL_AFTER calls of malloc or realloc have passed, every STALL_EVERY-th spins for
 * STALL_NS. Besides:
 *
 *     STALL_JITTER=1      each allocation has that chance, so stalls fall at random
 *     STALL_TIMER_NS=t    of those, only the first after each t of wall time stalls
 *     STALL_PERCENT=p     only p in 100 processes stall at all
 *     STALL_BACKGROUND=1  another thread does the spinning */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

void *__libc_malloc(size_t bytes); // NOLINT(bugprone-reserved-identifier): glibc's own
void *__libc_realloc(void *block, size_t bytes); // NOLINT(bugprone-reserved-identifier)

static int64_t every, stall_ns, timer_ns, first_countdown, timer_due;
/* Each thread counts its own calls. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
    int64_t countdown;
    bool has_begun;
} own = {1, false};
static bool has_jitter;
static unsigned short dice[3];
static int orders[2] = {-1, -1}; /* a pipe to the background thread */

static int64_t setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void spin(clockid_t clock)
{
    for (int64_t end = read_ns(clock) + stall_ns; read_ns(clock) < end;) {
    }
}

static void *serve_orders(void *unused)
{
    for (char order; read(orders[0], &order, 1) == 1;)
        spin(CLOCK_THREAD_CPUTIME_ID);
    return unused;
}

__attribute__((constructor)) static void read_settings(void)
{
    every = setting("STALL_EVERY");
    stall_ns = setting("STALL_NS");
    timer_ns = setting("STALL_TIMER_NS");
    timer_due = read_ns(CLOCK_MONOTONIC) + timer_ns;
    has_jitter = setting("STALL_JITTER");
    if (getentropy(dice, sizeof dice) != 0 ||
        (setting("STALL_BACKGROUND") &&
         (pipe(orders) != 0 || pthread_create(&(pthread_t){0}, NULL, serve_orders, NULL) != 0)))
        abort();
    bool is_spared = getenv("STALL_PERCENT") && nrand48(dice) % 100 >= setting("STALL_PERCENT");
    every = is_spared ? 0 : every;
    first_countdown = every ? setting("STALL_AFTER") + (has_jitter ? 1 : every) : 0;
    own.countdown = first_countdown;
    own.has_begun = true;
}

/* With jitter, the dice are thrown for a thousandth of the distance at a time. */
__attribute__((noinline)) static void stall_if_due(void)
{
    enum { THROWS = 1000 };
    bool is_new_thread = !own.has_begun;
    own.has_begun = true;
    own.countdown = is_new_thread ? first_countdown : has_jitter ? 1 + every / THROWS : every;
    if (is_new_thread || (has_jitter && nrand48(dice) % every >= own.countdown) ||
        (timer_ns && read_ns(CLOCK_MONOTONIC) < timer_due))
        return;
    timer_due = timer_ns ? read_ns(CLOCK_MONOTONIC) + timer_ns : 0;
    if (orders[1] < 0 || write(orders[1], "", 1) != 1)
        spin(CLOCK_MONOTONIC);
}

void *malloc(size_t bytes)
{
    if (__builtin_expect(--own.countdown == 0, 0))
        stall_if_due();
    return __libc_malloc(bytes);
}

void *realloc(void *block, size_t bytes)
{
    if (__builtin_expect(--own.countdown == 0, 0))
        stall_if_due();
    return __libc_realloc(block, bytes);
}
