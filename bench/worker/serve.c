/* Runs one workload, a piece at a time, as the driver asks. */
#include "worker/shim.h"
#include "worker/worker.h"
#include "workloads/stage.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* Reading the clock costs more than most ops, so long passes time a few ops together. */
enum { MOST_CLOCK_READINGS = 1 << 16, LARGEST_PAUSE_BATCH = 16 };
enum { LEAD_DIVISOR = 8 };

static const Workload *workload;
static Reply reply; /* to the last request; sent when the worker is ready for the next */
static int64_t slice_ops;
static int64_t slice_pieces;
static long sleeps_before_slice;
static long sleeps;

static long voluntary_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The longest op in each of PAUSE_BINS equal stretches. */
static void time_pauses(int64_t ops, float *longest_ns)
{
    int64_t batch = smaller(LARGEST_PAUSE_BATCH, 1 + ops / MOST_CLOCK_READINGS);
    int64_t done = 0;
    for (int64_t bin = 0; bin < PAUSE_BINS; bin++) {
        int64_t longest = 0;
        for (int64_t start = now_ns(); done * PAUSE_BINS < ops * (bin + 1); done += batch) {
            workload->advance(batch);
            int64_t end = now_ns();
            longest = end - start > longest ? end - start : longest;
            start = end;
        }
        longest_ns[bin] = (float)longest;
    }
}

static CensusReply take_census(bool every_item)
{
    Census census = stage_census(every_item);
    CensusReply counts = {.checksum = census.checksum,
                          .used_slots = census.used_slots,
                          .allocated_slots = census.allocated_slots};
    if (&core_counters) {
        for (int length = 0; length < COUNTED_LENGTHS; length++) {
            counts.tuple_hits += core_counters.tuple_hits[length];
            counts.tuple_misses += core_counters.tuple_misses[length];
        }
        counts.list_hits = core_counters.list_hits;
        counts.list_misses = core_counters.list_misses;
        counts.allocator_calls = core_counters.allocator_calls;
        counts.buffer_resizes = core_counters.buffer_resizes;
        counts.bytes_moved = core_counters.bytes_moved;
    }
    return counts;
}

/* Serves requests until one is a slice, or asks for the time. */
static bool next_slice(void)
{
    if (slice_ops)
        sleeps += voluntary_switches() - sleeps_before_slice;
    slice_ops = 0;
    for (worker_send(&reply, sizeof reply);;) {
        Request request = worker_receive();
        float longest_ns[PAUSE_BINS];
        switch (request.kind) {
        case REQUEST_TRIM: malloc_trim(0); break;
        case REQUEST_POPULATE: stage_populate(); break;
        case REQUEST_ADVANCE: workload->advance(request.first); break;
        case REQUEST_CENSUS: reply.census = take_census(request.first); break;
        case REQUEST_PAUSES: time_pauses(request.first, longest_ns); break;
        case REQUEST_DROP: stage_drop(); break;
        case REQUEST_SLICE:
            slice_pieces = request.second;
            slice_ops = request.first;
            sleeps_before_slice = voluntary_switches();
            return true;
        default: return false;
        }
        worker_send(&reply, sizeof reply);
        if (request.kind == REQUEST_PAUSES)
            worker_send(longest_ns, sizeof longest_ns);
    }
}

/* The pieces' times show where the machine interrupted. The first is short for another reason:
 * a loop entered straight from a system call can settle into a slower rhythm, by a fifth on
 * some processors, and keeps it until the loop next ends. */
static void run_slice(void)
{
    int64_t lead = slice_ops / slice_pieces / LEAD_DIVISOR;
    int64_t done = 0;
    int64_t start = now_ns();
    for (int64_t piece = 0; piece < slice_pieces; piece++) {
        int64_t due = lead + (slice_ops - lead) * piece / (slice_pieces - 1);
        workload->advance(due - done);
        done = due;
        int64_t end = now_ns();
        reply.pieces_ns[piece] = (float)(end - start);
        start = end;
    }
}

/* A name that is not in the catalog is the user's own file, linked into this worker. */
static const Workload *find_workload(const char *name)
{
    for (const CatalogEntry *entry = catalog; entry->name; entry++)
        if (strcmp(entry->name, name) == 0)
            return entry->workload;
    if (!&custom_workload) {
        fprintf(stderr, "%s does not define `custom_workload`\n", basename(name));
        exit(EXIT_FAILURE);
    }
    return &custom_workload;
}

void serve_workload(char **arguments)
{
    reply = worker_start(arguments[0]);
    workload = find_workload(arguments[1]);
    WorkloadSettings settings = {.len = strtoll(arguments[2], NULL, 10),
                                 .live = strtoll(arguments[3], NULL, 10),
                                 .lists = strtoll(arguments[4], NULL, 10),
                                 .trace = arguments[6]};
    WorkloadShape shape = stage_set_up(workload, &settings, strtoull(arguments[5], NULL, 10));
    reply.ready.cycle_ops = shape.cycle_ops;
    reply.ready.scratch_bytes = stage_scratch_bytes();
    for (;;) {
        sleeps = 0;
        ShimTime time = shim_time_slices(next_slice, run_slice);
        reply.time = (TimeReply){time.real_ns, time.cpu_ns, sleeps};
    }
}
