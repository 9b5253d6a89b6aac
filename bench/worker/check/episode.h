/* Random operations, each compared with a model made of plain arrays. */
#ifndef EPISODE_H
#define EPISODE_H

#include <stdbool.h>
#include <stdint.h>

/* Does the first `steps` of the series that `seed` gives. Releases everything afterwards, and
 * leaves the last step's name in place. */
void run_episode(uint64_t seed, int steps, bool fail_allocations);

#endif
