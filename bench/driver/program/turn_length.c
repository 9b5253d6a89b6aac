#include "program/turn_length.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

/* Turns grow with the largest difference, in multiples of this. A small one has little to be bent,
 * and a large one can bear the noise. */
static const double SMALL_DIFFERENCE = 0.01;
static const double MOST_STRETCH = 32, MOST_UNEVEN = 3;

double turn_length_seconds(double own, const double *players, size_t count)
{
    if (!(own > 0))
        return TURN_SECONDS;
    double least, most;
    gsl_stats_minmax(&least, &most, players, 1, count);
    double stretch = fmin(fmax(1, (most / least - 1) / SMALL_DIFFERENCE), MOST_STRETCH);
    /* A slower side gets longer turns, so that all end together. Otherwise it would do its last
     * part with the caches to itself, and with nothing to cancel the noise. */
    return TURN_SECONDS * stretch * fmin(own / least, MOST_UNEVEN);
}
