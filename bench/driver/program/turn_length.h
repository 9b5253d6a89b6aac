/* How long a program's turns are. Short ones cancel more of the machine's noise. But each turn
 * opens by refilling the caches, which costs the sides a tenth or more, and so bends their ratio.
 */
#pragma once

#include <stddef.h>

#define TURN_SECONDS 0.002

/* For a side whose runs in turns have taken `own` on average, among all those that play; before the
 * first such run, NAN. The shortest turns made their runs `slowing` times as long as alone. */
double turn_length_seconds(double own, const double *players, size_t count, double slowing);
