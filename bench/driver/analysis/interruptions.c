#include "analysis/interruptions.h"

#include <glib.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdbool.h>

enum { ROUNDS_PER_FREAK = 10 };

static const double FREAK_RATIO = 1.5;
static const double TAMED_RATIO = 1.15;
static const double SPIKE_RATIO = 1.15;
static const double SHORTEST_SPIKE_NS = 2000;
static const double SUSPECT_ERRORS = 2.5;
static const double SUSPECT_SHARE = 0.02;

double spike_ns(const float *pieces_ns, const float *twin_ns, size_t count)
{
    /* The twin ran at another moment and in another layout, so first match its speed. */
    g_autofree double *ratios = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        ratios[i] = (pieces_ns[i] + 1.0) / (twin_ns[i] + 1.0);
    double scale = gsl_stats_median(ratios, 1, count);
    double spikes = 0;
    for (size_t i = 0; i < count; i++) {
        double expected = scale * twin_ns[i];
        if (pieces_ns[i] > fmax(SPIKE_RATIO * expected, expected + SHORTEST_SPIKE_NS))
            spikes += pieces_ns[i] - expected;
    }
    return spikes;
}

static double times_its_twin(SideTimes side, size_t round)
{
    return side.smooth[round] / side.smooth[round ^ 1];
}

void tame_freak_layouts(SideTimes side, size_t rounds)
{
    size_t freaks = 0;
    for (size_t round = 0; round < rounds; round++)
        freaks += times_its_twin(side, round) > FREAK_RATIO;
    for (size_t round = 0; round < rounds && freaks * ROUNDS_PER_FREAK <= rounds; round++) {
        double ratio = times_its_twin(side, round);
        if (ratio > FREAK_RATIO) {
            double excess = side.smooth[round] * (1 - TAMED_RATIO / ratio);
            side.smooth[round] -= excess;
            side.total[round] -= excess;
        }
    }
}

static double spike_share(SideTimes side, size_t round)
{
    return side.total[round] / side.smooth[round] - 1;
}

static bool has_own_spikes(const SideTimes *sides, size_t count, size_t rounds, size_t side)
{
    g_autofree double *excess = g_new0(double, rounds);
    for (size_t round = 0; round < rounds; round++)
        for (size_t other = 0; other < count; other++)
            excess[round] += (spike_share(sides[side], round) - spike_share(sides[other], round)) /
                             (double)(count - 1);
    double error = gsl_stats_sd(excess, 1, rounds) / sqrt((double)rounds);
    return gsl_stats_mean(excess, 1, rounds) > fmin(SUSPECT_ERRORS * error, SUSPECT_SHARE);
}

void share_out_spikes(const SideTimes *sides, size_t count, size_t rounds)
{
    /* Suspects leave one at a time, since a large one hides a smaller. */
    g_autofree SideTimes *sharing = g_memdup2(sides, count * sizeof *sides);
    for (size_t side = 0; side < count && count > 1 && rounds > 1;) {
        if (has_own_spikes(sharing, count, rounds, side)) {
            sharing[side] = sharing[--count];
            side = 0;
        } else {
            side++;
        }
    }
    for (size_t round = 0; round < rounds; round++) {
        double total = 0;
        double smooth = 0;
        for (size_t side = 0; side < count; side++) {
            total += sharing[side].total[round];
            smooth += sharing[side].smooth[round];
        }
        for (size_t side = 0; side < count; side++)
            sharing[side].total[round] = sharing[side].smooth[round] * total / smooth;
    }
}
