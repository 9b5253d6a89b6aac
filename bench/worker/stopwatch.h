/* What a worker observes of its own turns, besides Google Benchmark's two clocks. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include "worker/protocol.h"
#include "worker/shim.h"

/* A turn's three steps. Only the second is on the clock; the first leads in, and the third says how
 * long its longest pause was. */
void stopwatch_prepare(Request turn);
void stopwatch_run(void);
void stopwatch_note(Reply *reply);

/* Reports on the turns so far, and starts again. */
void stopwatch_totals(Reply *reply, ShimTime time);

/* All three steps, before any turn, and then forgotten. Asking for totals instead would start
 * Google Benchmark again, whose blocks can pin the top of the heap and halve a workload's time. */
void stopwatch_age(Request turn, Reply *reply);

/* The longest op in each of PAUSE_BINS equal stretches. */
void stopwatch_pauses(int64_t ops, float *longest_ns);

#endif
