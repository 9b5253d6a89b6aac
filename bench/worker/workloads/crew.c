#include "workloads/crew.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int size = 1;
static bool is_crowded;
static pthread_t threads[CORE_MOST_THREADS];
static cpu_set_t cores;
static PER_THREAD int number;

static struct {
    _Alignas(128) _Atomic unsigned count;
    _Atomic bool is_resting;
    void (*job)(void *);
    void *context;
    _Alignas(128) _Atomic int unfinished;
} orders;

int crew_size(void)
{
    return CORE_THREADS ? size : 1;
}

bool crew_is_crowded(void)
{
    return is_crowded;
}

int thread_number(void)
{
    return number;
}

void thread_wait(void)
{
    if (is_crowded)
        sched_yield();
}

static void move_to_own_core(void)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    size_t core = 0;
    for (int skipped = number % CPU_COUNT(&cores); !CPU_ISSET(core, &cores) || skipped-- > 0;)
        core++;
    CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static void *follow_orders(void *unused)
{
    (void)unused;
    static _Atomic int started;
    number = ++started;
    move_to_own_core();
    if (core_enter_thread() != CORE_OK) {
        fprintf(stderr, "the core did not start on thread %d\n", number + 1);
        exit(EXIT_FAILURE);
    }
    for (unsigned done = 0;; done++) {
        while (orders.count == done) {
            if (orders.is_resting)
                syscall(SYS_futex, &orders.count, FUTEX_WAIT_PRIVATE, done, NULL);
            else
                thread_wait();
        }
        orders.job(orders.context);
        orders.unfinished--;
    }
}

const char *crew_start(int wanted)
{
    threads[0] = pthread_self();
    if (wanted == 1)
        return NULL;
    if (!CORE_THREADS)
        return "this executable serves one thread; build it with --threads";
    if (!core_enter_thread)
        return "the core serves one thread: see core_enter_thread in core.h";
    sched_getaffinity(0, sizeof cores, &cores);
    is_crowded = wanted > CPU_COUNT(&cores);
    orders.is_resting = true;
    for (; size < wanted; size++)
        if (pthread_create(&threads[size], NULL, follow_orders, NULL) != 0)
            return "cannot start that many threads (see `ulimit -a`)";
    move_to_own_core();
    return NULL;
}

void crew_run(void (*job)(void *), void *context)
{
    if (crew_size() > 1) {
        orders.job = job;
        orders.context = context;
        orders.unfinished = size - 1;
        bool were_resting = atomic_exchange(&orders.is_resting, false);
        orders.count++;
        if (were_resting)
            syscall(SYS_futex, &orders.count, FUTEX_WAKE_PRIVATE, INT_MAX);
    }
    job(context);
    while (crew_size() > 1 && orders.unfinished)
        thread_wait();
}

void crew_rest(void)
{
    orders.is_resting = true;
}

int64_t crew_share(int64_t ops)
{
    static PER_THREAD int64_t dealt;
    int64_t before = (dealt + number) / crew_size();
    dealt += ops;
    return (dealt + number) / crew_size() - before;
}

clockid_t crew_clock(int thread)
{
    clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
    pthread_getcpuclockid(threads[thread], &clock);
    return clock;
}
