#include "program/turn_length.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

/* Turns grow with the largest difference, in multiples of this. A small one has little to be bent,
 * and a large one can bear the noise. */
static const double SMALL_DIFFERENCE = 0.01;
/* They grow again with what the shortest turns cost, in multiples of this. A program that lives on
 * its caches then gets whole runs. */
static const double USUAL_COST = 0.25;
static const double MOST_UNEVEN = 3;

double turn_length_seconds(double own, const double *players, size_t count, double slowing)
{
    if (!(own > 0))
        return TURN_SECONDS;
    double least, most;
    gsl_stats_minmax(&least, &most, players, 1, count);
    double cost = fmax(1, (slowing - 1) / USUAL_COST);
    double stretch = fmax(1, cost * (most / least - 1) / SMALL_DIFFERENCE);
    /* A slower side gets longer turns, so that all end together. Otherwise it would do its last
     * part with the caches to itself, and with nothing to cancel the noise. */
    return TURN_SECONDS * stretch * fmin(own / least, MOST_UNEVEN);
}
