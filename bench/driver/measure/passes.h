/* The passes over workers that are not timed. Each does a fixed amount of work in processes of its
 * own, so that it depends neither on the clock nor on what else is in the run. */
#pragma once

#include "measure/worker_subject.h"

/* Resident memory, and checksums, which it compares. It comes first, and learns the shape. */
Shape measure_memory(const Subjects *workers, uint64_t seed, int *rss_cycles);
void measure_counts(const WorkerSubject *self, uint64_t seed);
/* After the timing, whose longest pauses it looks into. */
void measure_pauses(const WorkerSubject *self, uint64_t seed, Shape shape, double ns_per_op);
