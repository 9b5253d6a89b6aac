#include "worker/stopwatch.h"

#include "worker/worker.h"
#include "workloads/stage.h"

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

/* What one thread saw of the latest turn. */
static struct Lap {
    _Alignas(128) int64_t ops;
    float pieces_ns[MOST_PIECES];
    Usage before, gained;
    int64_t working_ns; /* processor time, less that of waiting for the others */
    double wall_ns, steady_ns, pause_ns;
    double all_charged_ns, all_steady_ns; /* over the turns so far */
} laps[CORE_THREADS ? CORE_MOST_THREADS : 1];

static int64_t pieces;

static struct Totals {
    int64_t ops, untimed_ops;
    int64_t other_threads_before_ns, working_ns;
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

/* The processor time of threads outside the crew, once they have finished what they were given. */
static int64_t other_threads_ns(void)
{
    int64_t ns = 0;
    for (int nap = 0; !__libc_single_threaded && nap < MOST_NAPS; nap++) {
        int64_t before = ns;
        ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
        for (int thread = 0; thread < crew_size(); thread++)
            ns -= read_clock(crew_clock(thread));
        if (nap && ns - before < IDLE_NS)
            break;
        usleep(NAP_MICROSECONDS);
    }
    return ns;
}

static void prepare_lap(void *ops)
{
    struct Lap *lap = &laps[thread_number()];
    lap->ops = crew_share(*(int64_t *)ops);
    lap->before = usage_now();
}

static void prepare_laps(Request request)
{
    pieces = request.second;
    crew_run(prepare_lap, &request.first);
}

void stopwatch_prepare(Request request)
{
    /* The crew is still asleep, so the clocks of its threads can be read one after another. */
    if (!totals.ops)
        totals.other_threads_before_ns = other_threads_ns();
    stage_advance(request.third);
    totals.untimed_ops += request.third;
    totals.ops += request.first;
    prepare_laps(request);
}

/* The pieces' times show where it was held up. The first is short for another reason: a loop
 * entered straight from a system call can settle into a slower rhythm, by a fifth on some
 * processors, and keeps it until the loop next ends. */
static void run_lap(void *unused)
{
    (void)unused;
    struct Lap *lap = &laps[thread_number()];
    int64_t cpu_start = CORE_THREADS ? read_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
    int64_t lead = lap->ops / pieces / LEAD_DIVISOR;
    int64_t done = 0;
    int64_t start = read_clock(CLOCK_MONOTONIC);
    for (int64_t piece = 0; piece < pieces; piece++) {
        int64_t due = lead + (lap->ops - lead) * piece / (pieces - 1);
        stage_advance_here(due - done);
        done = due;
        int64_t end = read_clock(CLOCK_MONOTONIC);
        lap->pieces_ns[piece] = (float)(end - start);
        start = end;
    }
    lap->working_ns = CORE_THREADS ? read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_start : 0;
}

void stopwatch_run(void)
{
    crew_run(run_lap, NULL);
}

static int by_size(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

static void note_lap(void *unused)
{
    (void)unused;
    struct Lap *lap = &laps[thread_number()];
    Usage now = usage_now();
#define GAINED(field) (now.field - lap->before.field)
    lap->gained = (Usage){GAINED(sleeps), GAINED(faults), GAINED(cpu_ns), GAINED(all_ticks),
                          GAINED(user_ticks)};

    float *times = lap->pieces_ns;
    qsort(times, (size_t)pieces, sizeof *times, by_size); /* too few for it to allocate */
    float usual = times[pieces / 2];
    float spike = fmaxf(SPIKE_RATIO * usual, usual + SHORTEST_SPIKE_NS);
    lap->wall_ns = lap->steady_ns = 0;
    for (int64_t i = 0; i < pieces; i++) {
        lap->wall_ns += times[i];
        lap->steady_ns += times[i] > spike ? usual : times[i];
    }
    double preempted_ns =
        lap->gained.sleeps ? 0 : fmax(0, lap->wall_ns - (double)lap->gained.cpu_ns);
    lap->pause_ns = times[pieces - 1] - usual - preempted_ns;
}

void stopwatch_note(Reply *reply)
{
    crew_run(note_lap, NULL);
    struct Lap *end = laps + crew_size();
    double wall_ns = 0, steady_ns = 0, pause_ns = 0;
    int64_t sleeps = 0;
    for (const struct Lap *lap = laps; lap < end; lap++) {
        sleeps += lap->gained.sleeps;
        totals.usage.faults += lap->gained.faults;
        totals.usage.all_ticks += lap->gained.all_ticks;
        totals.usage.user_ticks += lap->gained.user_ticks;
        totals.working_ns += lap->working_ns;
        wall_ns = fmax(wall_ns, lap->wall_ns);
        steady_ns = fmax(steady_ns, lap->steady_ns);
        pause_ns = fmax(pause_ns, lap->pause_ns);
    }
    totals.usage.sleeps += sleeps;
    /* Once a thread has slept, as on a lock, each is held up by the others. */
    for (struct Lap *lap = laps; lap < end; lap++) {
        lap->all_charged_ns += sleeps ? wall_ns : (double)lap->working_ns;
        lap->all_steady_ns += sleeps ? steady_ns : lap->steady_ns;
    }
    reply_add(reply, "steady_ns=%ld\npause_ns=%ld", crew_is_crowded() ? 0 : (long)steady_ns,
              (long)pause_ns);
}

/* Several threads take as long as the slowest. That is judged over all the turns, or the worst luck
 * would count in each. Threads that share a core take turns in it, which only the wall's
 * clock shows. */
static double crew_charge(Reply *reply, ShimTime time, double cpu_ns, double *steady_ns)
{
    double slowest_ns = 0;
    for (const struct Lap *lap = laps; lap < laps + crew_size(); lap++) {
        slowest_ns = fmax(slowest_ns, lap->all_charged_ns);
        *steady_ns = fmax(*steady_ns, lap->all_steady_ns);
    }
    /* An allocator's own threads have taken their time from the same cores. */
    slowest_ns += (cpu_ns - (double)totals.working_ns) / crew_size();
    if (crew_is_crowded())
        slowest_ns = *steady_ns = time.real_ns;
    reply_add_metric(reply, "cpu_ns", (int64_t)cpu_ns, totals.ops);
    reply_add_metric(reply, "held_up_share", (int64_t)(time.real_ns - slowest_ns),
                     (int64_t)time.real_ns);
    return slowest_ns;
}

static void forget_turns(void)
{
    totals = (struct Totals){0};
    memset(laps, 0, (size_t)crew_size() * sizeof *laps);
}

void stopwatch_totals(Reply *reply, ShimTime time)
{
    /* Other threads work for the ops that were off the clock too. */
    double others_ns = (double)(other_threads_ns() - totals.other_threads_before_ns) *
                       (double)totals.ops / (double)(totals.ops + totals.untimed_ops);
    double cpu_ns = (CORE_THREADS ? (double)totals.working_ns : time.cpu_ns) + fmax(0, others_ns);
    double steady_ns = laps[0].all_steady_ns;
    /* Time lost to other processes is not the code's, so the processor's clock counts. But that
     * clock stops while code sleeps or waits for a disk, and then the wall's counts instead. */
    double charged_ns = crew_size() > 1       ? crew_charge(reply, time, cpu_ns, &steady_ns)
                        : totals.usage.sleeps ? fmax(time.real_ns, cpu_ns)
                                              : cpu_ns;
    reply_add(reply, "ns=%ld\ncpu_ns=%ld\nsteady_ns=%ld", (long)charged_ns, (long)cpu_ns,
              (long)fmin(steady_ns, charged_ns));
    reply_add_metric(reply, "page_faults_per_op", totals.usage.faults, totals.ops);
    reply_add_metric(reply, "kernel_time_share", totals.usage.all_ticks - totals.usage.user_ticks,
                     totals.usage.all_ticks);
    forget_turns();
}

void stopwatch_age(Request request, Reply *reply)
{
    prepare_laps(request);
    stopwatch_run();
    stopwatch_note(reply);
    forget_turns();
}

typedef struct {
    int64_t ops;
    float *longest_ns;
    pthread_mutex_t lock;
} PausePass;

static void seek_pauses(void *context)
{
    PausePass *pass = context;
    int64_t ops = crew_share(pass->ops);
    float longest_ns[PAUSE_BINS];
    int64_t batch = 1 + ops / MOST_CLOCK_READINGS;
    batch = batch < LARGEST_PAUSE_BATCH ? batch : LARGEST_PAUSE_BATCH;
    int64_t done = 0;
    for (int64_t bin = 0; bin < PAUSE_BINS; bin++) {
        int64_t longest = 0;
        for (int64_t start = read_clock(CLOCK_MONOTONIC); done * PAUSE_BINS < ops * (bin + 1);
             done += batch) {
            stage_advance_here(smaller(batch, ops - done));
            int64_t end = read_clock(CLOCK_MONOTONIC);
            longest = end - start > longest ? end - start : longest;
            start = end;
        }
        longest_ns[bin] = (float)longest;
    }
    pthread_mutex_lock(&pass->lock);
    for (int bin = 0; bin < PAUSE_BINS; bin++)
        pass->longest_ns[bin] = fmaxf(pass->longest_ns[bin], longest_ns[bin]);
    pthread_mutex_unlock(&pass->lock);
}

void stopwatch_pauses(int64_t ops, float *longest_ns)
{
    memset(longest_ns, 0, PAUSE_BINS * sizeof *longest_ns);
    crew_run(seek_pauses, &(PausePass){ops, longest_ns, PTHREAD_MUTEX_INITIALIZER});
}
