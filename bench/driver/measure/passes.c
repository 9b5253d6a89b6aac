#include "measure/passes.h"

#include "common/proc.h"
#include "common/progress.h"
#include "measure/machine.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>

enum {
    RSS_SAMPLES = 64,
    LONG_CYCLE_OPS = 1 << 19,
    HIGH_WATER_ERROR_BYTES = 256 << 10,
    PAUSE_RUNS = 3,
};

static const double MEMORY_SHARE = 0.8;
static const double PAUSE_PASS_OPS = 1 << 17;
static const double PAUSE_PASS_NS = 16e6;
static const double PAUSE_SEARCH_SECONDS = 0.1;
/* Interrupts hold a turn up for tens of microseconds, and very seldom for this long. */
static const double LONGEST_INTERRUPT_NS = 300e3;

/* Anonymous pages only, which leaves out code being paged in and a mapped trace. */
static double heap_bytes(const Process *process)
{
    return proc_bytes(process->pid, "smaps_rollup", "Anonymous:");
}

/* The kernel's own mark is coarse, but it sees the moment when a realloc holds both blocks. */
static double high_water_bytes(const Process *process)
{
    return proc_bytes(process->pid, "status", "VmHWM:") -
           proc_bytes(process->pid, "status", "RssFile:") -
           proc_bytes(process->pid, "status", "RssShmem:");
}

static double sample_rss(Row *row, const Process *process, double start_bytes)
{
    double bytes = fmax(0, heap_bytes(process) - start_bytes);
    g_array_append_val(row->series[SERIES_RSS_BYTES], bytes);
    row_set_metric(row, PEAK_RSS, fmax(row_metric(row, PEAK_RSS), bytes));
    return bytes;
}

static double checksum(Process *process)
{
    process_ask(process, REQUEST_CHECKSUM, 0);
    return reply_number(process, "checksum");
}

/* Returns the checksum. A lived-in heap would lend the workload pages that are already resident. */
static double follow_memory(const WorkerSubject *self, uint64_t seed, Shape *shape, int *cycles)
{
    Row *row = self->subject.row;
    g_autoptr(Process) process =
        worker_subject_spawn(self, self->worker->first_layout, seed, "heap=empty");
    if (worker_subject_stands(self, process) && reply_number(process, "cycle_ops") < 1)
        row_fail(row, "the workload's set_up gave a cycle of no operations");
    if (row->failure)
        return NAN;
    shape->cycle_ops = (int64_t)reply_number(process, "cycle_ops");
    *cycles = shape->cycle_ops > LONG_CYCLE_OPS ? 2 : 4;
    int64_t ops = *cycles * shape->cycle_ops;

    process_ask(process, REQUEST_TRIM, 0);
    double start_bytes = heap_bytes(process);
    double start_mark = high_water_bytes(process);
    double sum = 0;
    process_ask(process, REQUEST_POPULATE, 0);
    sample_rss(row, process, start_bytes);
    for (int step = 0; step < RSS_SAMPLES; step++) {
        process_ask(process, REQUEST_ADVANCE,
                    ops * (step + 1) / RSS_SAMPLES - ops * step / RSS_SAMPLES);
        sample_rss(row, process, start_bytes);
        if (step == RSS_SAMPLES - RSS_SAMPLES / *cycles / 2) /* mid-cycle, with most to see */
            sum = checksum(process);
    }
    process_ask(process, REQUEST_DROP, 0);
    row_set_metric(row, RETAINED_RSS, sample_rss(row, process, start_bytes));
    sum += checksum(process);

    double mark = high_water_bytes(process);
    if (mark > fmax(start_mark, start_bytes + row_metric(row, PEAK_RSS)) + HIGH_WATER_ERROR_BYTES)
        row_set_metric(row, PEAK_RSS, mark - start_bytes);
    shape->working_set_bytes = fmax(shape->working_set_bytes, row_metric(row, PEAK_RSS));
    process_check_memory(process);
    bool is_comparable =
        worker_subject_stands(self, process) && !variant_has(self->worker->variant, STORES_NOTHING);
    return is_comparable ? sum : NAN;
}

/* Our own cores are believed over a user's. */
static void compare_checksums(const Subjects *workers, const double *checksums)
{
    guint believed = 0;
    for (guint i = workers->len; i-- > 0;)
        if (!isnan(checksums[i]) &&
            (isnan(checksums[believed]) ||
             ((WorkerSubject *)workers->at[i])->worker->variant->base != &user_base))
            believed = i;
    g_autofree char *reason =
        g_strdup_printf("wrong results: the workload's checksum differs from that under %s",
                        workers->at[believed]->row->label);
    for (guint i = 0; i < workers->len; i++)
        if (!isnan(checksums[i]) && checksums[i] != checksums[believed])
            row_fail(workers->at[i]->row, reason);
}

Shape measure_memory(const Subjects *workers, uint64_t seed, int *rss_cycles)
{
    Shape shape = {.cycle_ops = 1, .takes_turns = true};
    g_autofree double *checksums = g_new(double, workers->len);
    for (guint i = 0; i < workers->len; i++)
        checksums[i] = workers->at[i]->row->failure ? NAN
                                                    : follow_memory((WorkerSubject *)workers->at[i],
                                                                    seed, &shape, rss_cycles);
    compare_checksums(workers, checksums);

    /* Rounds keep all alive at once. Rather than have the kernel kill any, the last give way. */
    double room = MEMORY_SHARE * machine_memory_bytes();
    FOR_EACH (subject, workers) {
        if (row_metric(subject->row, PEAK_RSS) > room)
            row_fail(
                subject->row,
                "does not fit in memory beside the variants before it; compare fewer at a time");
        room -= fmax(0, row_metric(subject->row, PEAK_RSS));
    }
    return shape;
}

void measure_counts(const WorkerSubject *self, uint64_t seed)
{
    g_autoptr(Process) process = worker_subject_spawn(self, self->worker->inspector, seed, NULL);
    process_ask(process, REQUEST_POPULATE, 0);
    process_ask(process, REQUEST_COUNTS, 0);
    if (worker_subject_stands(self, process))
        reply_count_metrics(process, self->subject.row);
}

static Process *populated(const WorkerSubject *self, uint64_t seed)
{
    Process *process = worker_subject_spawn(self, self->worker->first_layout, seed, NULL);
    process_ask(process, REQUEST_POPULATE, 0);
    return process;
}

/* The same ops are run several times. A pause that belongs to the code falls in the same
 * stretch each time, and a preemption does not, so each stretch keeps its least. */
static double longest_op(const WorkerSubject *self, uint64_t seed, int64_t age_ops, int64_t ops)
{
    float least_ns[PAUSE_BINS];
    for (int run = 0; run < PAUSE_RUNS; run++) {
        g_autoptr(Process) process = populated(self, seed);
        float longest_ns[PAUSE_BINS];
        process_ask(process, REQUEST_ADVANCE, age_ops);
        process_ask(process, REQUEST_PAUSES, ops);
        process_read(process, longest_ns, sizeof longest_ns);
        if (!worker_subject_stands(self, process))
            return NAN;
        for (int bin = 0; bin < PAUSE_BINS; bin++)
            least_ns[bin] = run ? fminf(least_ns[bin], longest_ns[bin]) : longest_ns[bin];
    }
    return gsl_stats_float_max(least_ns, 1, PAUSE_BINS);
}

/* The least of PAUSES_KEPT long pauses, or 0 if there are not so many. One or two may be the
 * machine's, so the process then takes more turns, to see if others like them come. */
static double recurring_pause(const WorkerSubject *self, Process *process)
{
    int count = 0;
    double least = INFINITY;
    for (; count < PAUSES_KEPT && self->pauses[count].ns > LONGEST_INTERRUPT_NS; count++)
        least = self->pauses[count].ns;
    Request turn = self->pauses[0].turn;
    turn.third = 0;
    for (double until = seconds_now() + PAUSE_SEARCH_SECONDS; count > 0 && count < PAUSES_KEPT &&
                                                              seconds_now() < until &&
                                                              process_send(process, turn);) {
        double ns = reply_number(process, "pause_ns");
        if (ns > fmax(LONGEST_INTERRUPT_NS, least / 2)) {
            least = fmin(least, ns);
            count++;
        }
    }
    return count == PAUSES_KEPT ? least : 0;
}

/* A pause in the timed work is the code's if it comes back at the same ops; or, as with a timer,
 * if there were several that no interrupt explains. */
static double longest_timed_pause(const WorkerSubject *self)
{
    Pause longest = self->pauses[0];
    g_autoptr(Process) process = NULL;
    for (int run = 0; run < 2; run++) {
        g_clear_pointer(&process, process_free);
        process = populated(self, longest.seed);
        process_send(process, longest.turn);
        if (!(reply_number(process, "pause_ns") > longest.ns / 4))
            return recurring_pause(self, process);
    }
    /* It may be a run of slow ops, and not one. */
    return longest_op(self, longest.seed, longest.turn.third, longest.turn.first);
}

void measure_pauses(const WorkerSubject *self, uint64_t seed, Shape shape, double ns_per_op)
{
    int64_t ops =
        MAX(shape.cycle_ops + 1, (int64_t)fmin(PAUSE_PASS_OPS, PAUSE_PASS_NS / ns_per_op));
    double longest = longest_op(self, seed, shape.cycle_ops, ops);
    if (self->pauses[0].ns > fmax(2 * longest, LONGEST_INTERRUPT_NS / 3))
        longest = fmax(longest, longest_timed_pause(self));
    row_set_metric(self->subject.row, LONGEST_PAUSE, longest);
}
