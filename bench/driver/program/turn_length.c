#include "program/turn_length.h"

#include <math.h>

/* If turns slow the sides by no more than this, they take less than a tenth off a difference. */
static const double HARMLESS_SLOWING = 1.1;
/* Turns grow with the largest difference, in multiples of this. A small one has little to lose, and
 * a large one can bear the noise. */
static const double SMALL_DIFFERENCE = 0.01;
static const double MOST_STRETCH = 32, MOST_UNEVEN = 3;

double turn_length_seconds(const Tally *own, const Tally *players, size_t count)
{
    double alone = 0, in_turns = 0, least = INFINITY, most = 0;
    for (const Tally *tally = players; tally < players + count; tally++) {
        alone += total_mean(tally->alone);
        in_turns += total_mean(tally->in_turns);
        least = fmin(least, total_mean(tally->in_turns));
        most = fmax(most, total_mean(tally->in_turns));
    }
    if (!(in_turns > 0))
        return TURN_SECONDS;
    double difference = in_turns > HARMLESS_SLOWING * alone ? most / least - 1 : 0;
    double stretch = fmin(fmax(1, difference / SMALL_DIFFERENCE), MOST_STRETCH);
    /* A slower side gets longer turns, so that all end together. Otherwise it would do its last
     * part with the caches to itself, and with nothing to cancel the noise. */
    return TURN_SECONDS * stretch * fmin(total_mean(own->in_turns) / least, MOST_UNEVEN);
}
