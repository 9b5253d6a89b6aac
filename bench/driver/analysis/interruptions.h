/* Telling the machine's interruptions from the code's own stalls. Pure functions.
 *
 * Interrupts land on whichever side happens to be running, and on a virtual machine that luck
 * is most of the noise in a round. A stall of the code's own must be kept, however. It gives
 * itself away by coming back: rounds are run as twins, with the very same operations, and
 * only a spike that the twin lacks is taken for the machine's. */
#ifndef INTERRUPTIONS_H
#define INTERRUPTIONS_H

#include <stddef.h>

/* The time by which one slice's pieces stand out above those of its twin. */
double spike_ns(const float *pieces_ns, const float *twin_ns, size_t count);

/* One side's time in each round, as measured and with the spikes taken out. */
typedef struct {
    double *total;
    double *smooth;
} SideTimes;

/* About one layout in a hundred runs a tight loop two or three times as slowly, from start to end.
 * Its twin shows that the ops are not the cause, and it has no spike. Such a round is cut down to
 * an ordinary outlier, unless more than one in ten are like it: then that is how the code runs. */
void tame_freak_layouts(SideTimes side, size_t rounds);

/* Rewrites the totals so that each round's spikes are borne by the sides in proportion to
 * their time. Nothing is thrown away. A side with more spikes than luck explains keeps all its
 * own: its code stalls at random, or by the clock. */
void share_out_spikes(const SideTimes *sides, size_t count, size_t rounds);

#endif
