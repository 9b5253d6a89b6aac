/* The passes that are not timed. Memory and counts do a fixed amount of work in a process of
 * their own, so that neither depends on the clock or on what else is in the run. */
#include "measure/match.h"

#include <math.h>

enum {
    RSS_SAMPLES = 64,
    LONG_CYCLE_OPS = 1 << 19,
    HIGH_WATER_ERROR_BYTES = 256 << 10,
    PAUSE_RUNS = 3,
};

static const double PAUSE_PASS_OPS = 1 << 17;
static const double PAUSE_PASS_NS = 4e6;

/* Does step number `step` of `steps` equal ones through `ops`. */
static void advance_step(Process *process, int64_t ops, int step, int steps)
{
    process_ask(process, REQUEST_ADVANCE, ops * (step + 1) / steps - ops * step / steps);
}

static CensusReply census(Process *process, bool every_item)
{
    process_ask(process, REQUEST_CENSUS, every_item);
    return process->reply.census;
}

/* Anonymous pages only, which leaves out code being paged in and a mapped trace. */
static double heap_bytes(const Process *process)
{
    return process_bytes(process, "smaps_rollup", "Anonymous:");
}

/* The kernel's own mark is coarse, but it sees the moment when a realloc holds both blocks. */
static double high_water_bytes(const Process *process)
{
    return process_bytes(process, "status", "VmHWM:") -
           process_bytes(process, "status", "RssFile:") -
           process_bytes(process, "status", "RssShmem:");
}

static double sample_rss(Row *row, const Process *process, double start_bytes)
{
    double bytes = fmax(0, heap_bytes(process) - start_bytes);
    g_array_append_val(row->rss_bytes, bytes);
    row->metrics[METRIC_PEAK_RSS_BYTES] = fmax(row->metrics[METRIC_PEAK_RSS_BYTES], bytes);
    return bytes;
}

void measure_memory(Match *match, Side *side)
{
    Row *row = side->row;
    g_autoptr(Process) process =
        match_start(match, side, side->entrant->first_layout, FIXED_ADDRESSES);
    if (!side_stands(side, process))
        return;
    ReadyReply ready = process->reply.ready;
    if (ready.cycle_ops < 1) {
        row_fail(row, "the workload's set_up gave a cycle of no operations");
        return;
    }
    match->cycle_ops = ready.cycle_ops;
    int cycles = match->comparison->rss_cycles = ready.cycle_ops > LONG_CYCLE_OPS ? 2 : 4;
    int last_cycle = RSS_SAMPLES - RSS_SAMPLES / cycles;

    process_ask(process, REQUEST_TRIM, 0);
    double start_bytes = heap_bytes(process);
    double start_mark = high_water_bytes(process);
    double faults = 0;
    process_ask(process, REQUEST_POPULATE, 0);
    sample_rss(row, process, start_bytes);
    for (int step = 0; step < RSS_SAMPLES; step++) {
        if (step == last_cycle)
            faults = process_page_faults(process);
        advance_step(process, cycles * ready.cycle_ops, step, RSS_SAMPLES);
        sample_rss(row, process, start_bytes);
        if (step == (last_cycle + RSS_SAMPLES) / 2) /* mid-cycle, when there is most to see */
            side->checksum = census(process, true).checksum;
    }
    row->metrics[METRIC_PAGE_FAULTS] =
        (process_page_faults(process) - faults) / (double)ready.cycle_ops;
    process_ask(process, REQUEST_DROP, 0);
    row->metrics[METRIC_RETAINED_RSS_BYTES] = sample_rss(row, process, start_bytes);
    side->checksum += census(process, true).checksum;

    double *peak = &row->metrics[METRIC_PEAK_RSS_BYTES];
    double mark = high_water_bytes(process);
    if (mark > fmax(start_mark, start_bytes + *peak) + HIGH_WATER_ERROR_BYTES)
        *peak = mark - start_bytes;
    match->working_set_bytes = fmax(match->working_set_bytes, *peak);
    process_check_memory(process);
    side_stands(side, process);
}

static double share(int64_t part, int64_t rest)
{
    return part + rest > 0 ? (double)part / (double)(part + rest) : NAN;
}

void measure_counts(const Match *match, Side *side)
{
    g_autoptr(Process) process =
        match_start(match, side, side->entrant->inspector, FIXED_ADDRESSES);
    /* A census walks all that is held, so a large workload gets fewer. */
    int censuses = process->reply.ready.scratch_bytes > 1 << 16 ? 8 : 64;
    int64_t ops = match->cycle_ops;
    process_ask(process, REQUEST_POPULATE, 0);
    process_ask(process, REQUEST_ADVANCE, ops);

    CensusReply start = census(process, false);
    CensusReply end = start;
    int64_t used_slots = 0;
    int64_t allocated_slots = 0;
    for (int step = 0; step < censuses; step++) {
        advance_step(process, ops, step, censuses);
        end = census(process, false);
        used_slots += end.used_slots;
        allocated_slots += end.allocated_slots;
    }

    double *metrics = side->row->metrics;
    unsigned traits = side->entrant->variant->traits;
    metrics[METRIC_SPARE_SLOT_SHARE] = share(allocated_slots - used_slots, used_slots);
    if (traits & COUNTS_FREE_LISTS) {
        metrics[METRIC_TUPLE_HIT_RATE] =
            share(end.tuple_hits - start.tuple_hits, end.tuple_misses - start.tuple_misses);
        metrics[METRIC_LIST_HIT_RATE] =
            share(end.list_hits - start.list_hits, end.list_misses - start.list_misses);
    }
    if (traits & COUNTS_MEMORY) {
        metrics[METRIC_ALLOCATOR_CALLS] =
            (double)(end.allocator_calls - start.allocator_calls) / (double)ops;
        metrics[METRIC_BUFFER_RESIZES] =
            (double)(end.buffer_resizes - start.buffer_resizes) / (double)ops;
        metrics[METRIC_BYTES_MOVED] = (double)(end.bytes_moved - start.bytes_moved) / (double)ops;
    }
    side_stands(side, process);
}

/* The same ops are run several times. A pause that belongs to the code falls in the same
 * stretch each time, and a preemption does not, so each stretch keeps its least. */
void measure_pauses(const Match *match, guint index)
{
    Side *side = &match->sides[index];
    double affordable_ops = PAUSE_PASS_NS / row_ns_per_op(match->comparison, index);
    int64_t ops = MAX(match->cycle_ops + 1, (int64_t)fmin(PAUSE_PASS_OPS, 4 * affordable_ops));
    float least_ns[PAUSE_BINS];
    for (int run = 0; run < PAUSE_RUNS; run++) {
        g_autoptr(Process) process =
            match_start(match, side, side->entrant->first_layout, FIXED_ADDRESSES);
        float longest_ns[PAUSE_BINS];
        process_ask(process, REQUEST_POPULATE, 0);
        process_ask(process, REQUEST_ADVANCE, match->cycle_ops);
        process_ask(process, REQUEST_PAUSES, ops);
        process_read(process, longest_ns, sizeof longest_ns);
        if (!side_stands(side, process))
            return;
        for (int bin = 0; bin < PAUSE_BINS; bin++)
            least_ns[bin] = run ? fminf(least_ns[bin], longest_ns[bin]) : longest_ns[bin];
    }
    double *longest = &side->row->metrics[METRIC_LONGEST_PAUSE_NS];
    for (int bin = 0; bin < PAUSE_BINS; bin++)
        *longest = fmax(*longest, least_ns[bin]);
}
