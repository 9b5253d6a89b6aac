/* Runs one workload, a step at a time, as the driver asks. */
#include "worker/stopwatch.h"
#include "worker/worker.h"
#include "workloads/random.h"
#include "workloads/stage.h"

#include <alloca.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_MAPPING_SHIFT_BYTES = 16 << 20, MOST_STACK_SHIFT_BYTES = 256 << 10 };

static int64_t cycle_ops;
static Reply reply; /* to the last request; sent when the worker is ready for the next */

/* Serves requests until one is a turn, or asks for the totals. */
static bool next_turn(void)
{
    static bool in_turn;
    if (in_turn)
        stopwatch_note(&reply);
    crew_rest();
    for (worker_send(&reply, sizeof reply);;) {
        Request request = worker_receive();
        float longest_ns[PAUSE_BINS];
        *reply.text = '\0';
        switch (request.kind) {
        case REQUEST_TRIM: malloc_trim(0); break;
        case REQUEST_POPULATE: stage_populate(); break;
        case REQUEST_ADVANCE: stage_advance(request.first); break;
        case REQUEST_AGE: stopwatch_age(request, &reply); break;
        case REQUEST_CHECKSUM: /* cut to what a double holds exactly */
            reply_add(&reply, "checksum=%" PRIu64, stage_census(true).checksum % 1000000000000037);
            break;
        case REQUEST_COUNTS: count_cycle(&reply, cycle_ops); break;
        case REQUEST_PAUSES: stopwatch_pauses(request.first, longest_ns); break;
        case REQUEST_DROP: stage_drop(); break;
        case REQUEST_TURN: stopwatch_prepare(request); return in_turn = true;
        default: return in_turn = false;
        }
        crew_rest();
        worker_send(&reply, sizeof reply);
        if (request.kind == REQUEST_PAUSES)
            worker_send(longest_ns, sizeof longest_ns);
    }
}

void serve_workload(char **arguments)
{
    static Staging staging;
    /* The system's own random addresses are off, so that a round can be tried again just as it
     * was. A seed moves the stack and later mappings instead. */
    uint64_t addresses = scramble(strtoull(arguments[3], NULL, 10));
    (void)mmap(NULL, 1 + random_below(&addresses, MOST_MAPPING_SHIFT_BYTES), PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)alloca(1 + random_below(&addresses, MOST_STACK_SHIFT_BYTES)) = 0;

    reply = worker_start(arguments[0]);
    stage_choose(&staging, arguments[1], arguments + 4);
    cycle_ops = stage_set_up(&staging, strtoull(arguments[2], NULL, 10));
    reply_add(&reply, "cycle_ops=%" PRId64, cycle_ops);
    for (;;)
        stopwatch_totals(&reply, shim_time_turns(next_turn, stopwatch_run));
}
