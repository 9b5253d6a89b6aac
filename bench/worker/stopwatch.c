#include "worker/stopwatch.h"

#include "worker/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <time.h>
#include <unistd.h>

/* Reading the clock costs more than most ops, so long passes time a few ops together. */
enum { MOST_CLOCK_READINGS = 1 << 16, LARGEST_PAUSE_BATCH = 16 };
enum { LEAD_DIVISOR = 8, NAP_MICROSECONDS = 200, MOST_NAPS = 100, IDLE_NS = 5000 };

/* Linux's ids for this thread's timer ticks: all of them, and those in user code. getrusage
 * scales these by the process's whole life, most of which is starting up. */
enum { CLOCK_ALL_TICKS = -4, CLOCK_USER_TICKS = -3 };

/* A piece that takes this much longer than its turn's median piece has a spike in it. */
static const float SPIKE_RATIO = 1.3F;
static const float SHORTEST_SPIKE_NS = 4000;

typedef struct {
    int64_t sleeps, faults, cpu_ns, all_ticks, user_ticks;
} Usage;

static struct {
    Advance advance;
    int64_t ops, pieces;
    float pieces_ns[MOST_PIECES];
    Usage before;
} turn;

static struct Totals {
    int64_t ops, untimed_ops;
    int64_t other_threads_before_ns;
    double steady_ns;
    Usage usage;
} totals;

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static Usage usage_now(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (Usage){usage.ru_nvcsw, usage.ru_minflt + usage.ru_majflt,
                   read_clock(CLOCK_THREAD_CPUTIME_ID), read_clock(CLOCK_ALL_TICKS),
                   read_clock(CLOCK_USER_TICKS)};
}

/* The processor time of the other threads, once they have finished what they were given. */
static int64_t other_threads_ns(void)
{
    int64_t ns = 0;
    for (int nap = 0; !__libc_single_threaded && nap < MOST_NAPS; nap++) {
        int64_t before = ns;
        ns = read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID);
        if (nap && ns - before < IDLE_NS)
            break;
        usleep(NAP_MICROSECONDS);
    }
    return ns;
}

void stopwatch_prepare(Advance advance, Request request)
{
    if (totals.ops)
        totals.untimed_ops += request.third;
    else
        totals.other_threads_before_ns = other_threads_ns();
    turn.advance = advance;
    turn.ops = request.first;
    turn.pieces = request.second;
    turn.before = usage_now();
}

/* The pieces' times show where it was held up. The first is short for another reason: a loop
 * entered straight from a system call can settle into a slower rhythm, by a fifth on some
 * processors, and keeps it until the loop next ends. */
void stopwatch_run(void)
{
    int64_t lead = turn.ops / turn.pieces / LEAD_DIVISOR;
    int64_t done = 0;
    int64_t start = read_clock(CLOCK_MONOTONIC);
    for (int64_t piece = 0; piece < turn.pieces; piece++) {
        int64_t due = lead + (turn.ops - lead) * piece / (turn.pieces - 1);
        turn.advance(due - done);
        done = due;
        int64_t end = read_clock(CLOCK_MONOTONIC);
        turn.pieces_ns[piece] = (float)(end - start);
        start = end;
    }
}

static int by_size(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

void stopwatch_note(Reply *reply)
{
    Usage now = usage_now();
#define GAINED(field) (now.field - turn.before.field)
    totals.ops += turn.ops;
    totals.usage.sleeps += GAINED(sleeps);
    totals.usage.faults += GAINED(faults);
    totals.usage.all_ticks += GAINED(all_ticks);
    totals.usage.user_ticks += GAINED(user_ticks);

    float *pieces = turn.pieces_ns;
    qsort(pieces, (size_t)turn.pieces, sizeof *pieces, by_size); /* too few for it to allocate */
    float usual = pieces[turn.pieces / 2];
    float spike = fmaxf(SPIKE_RATIO * usual, usual + SHORTEST_SPIKE_NS);
    double wall_ns = 0;
    for (int64_t i = 0; i < turn.pieces; i++) {
        wall_ns += pieces[i];
        totals.steady_ns += pieces[i] > spike ? usual : pieces[i];
    }
    double preempted_ns = GAINED(sleeps) ? 0 : fmax(0, wall_ns - (double)GAINED(cpu_ns));
    reply_add(reply, "pause_ns=%ld", (long)fmax(0, pieces[turn.pieces - 1] - usual - preempted_ns));
}

void stopwatch_totals(Reply *reply, ShimTime time)
{
    /* Other threads work for the ops that were off the clock too. */
    double others_ns = (double)(other_threads_ns() - totals.other_threads_before_ns) *
                       (double)totals.ops / (double)(totals.ops + totals.untimed_ops);
    double cpu_ns = time.cpu_ns + fmax(0, others_ns);
    /* Time lost to other processes is not the code's, so the processor's clock counts. But that
     * clock stops while code sleeps or waits for a disk, and then the wall's counts instead. */
    double charged_ns = totals.usage.sleeps ? fmax(time.real_ns, cpu_ns) : cpu_ns;
    reply_add(reply, "ns=%ld\ncpu_ns=%ld\nsteady_ns=%ld", (long)charged_ns, (long)cpu_ns,
              (long)fmin(totals.steady_ns, charged_ns));
    reply_add_metric(reply, "page_faults_per_op", totals.usage.faults, totals.ops);
    reply_add_metric(reply, "kernel_time_share", totals.usage.all_ticks - totals.usage.user_ticks,
                     totals.usage.all_ticks);
    totals = (struct Totals){0};
}

void stopwatch_pauses(Advance advance, int64_t ops, float *longest_ns)
{
    int64_t batch = 1 + ops / MOST_CLOCK_READINGS;
    batch = batch < LARGEST_PAUSE_BATCH ? batch : LARGEST_PAUSE_BATCH;
    int64_t done = 0;
    for (int64_t bin = 0; bin < PAUSE_BINS; bin++) {
        int64_t longest = 0;
        for (int64_t start = read_clock(CLOCK_MONOTONIC); done * PAUSE_BINS < ops * (bin + 1);
             done += batch) {
            advance(batch);
            int64_t end = read_clock(CLOCK_MONOTONIC);
            longest = end - start > longest ? end - start : longest;
            start = end;
        }
        longest_ns[bin] = (float)longest;
    }
}
