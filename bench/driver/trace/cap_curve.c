#include "trace/cap_curve.h"

#include <string.h>

static const int64_t caps[CURVE_CAPS] = {0, 1, 2, 4, 8, 16, 64, 256, 1000, 2000, 10000, 100000};
enum { AT_CAP_2000 = 9 };

/* The recorded version's rules: plan/catalog.c has them for the presets. */
static uint64_t longest_kept(const CapCurve *curve)
{
    return curve->python_minor >= 11 ? 20 : 19;
}

static uint64_t longest_reused(const CapCurve *curve)
{
    return curve->python_minor >= 12 ? 20 : 19;
}

static int64_t block_bytes(const CapCurve *curve, uint64_t length)
{
    return ((curve->python_minor >= 14 ? 48 : 40) + 8 * (int64_t)length + 15) / 16 * 16;
}

static MissCause blame(CapState *state, uint64_t length)
{
    if (state->lost_to_cap[length]) {
        state->lost_to_cap[length]--;
        return MISS_CAP;
    }
    if (state->lost_to_collection[length]) {
        state->lost_to_collection[length]--;
        return MISS_COLLECTION;
    }
    return MISS_FIRST_USE;
}

void cap_curve_birth(CapCurve *curve, uint64_t length)
{
    if (length < CURVE_LENGTHS)
        curve->births[length]++;
    for (CapState *state = curve->caps; state < curve->caps + CURVE_CAPS; state++) {
        if (length > longest_reused(curve)) {
            state->misses[MISS_TOO_LONG]++;
        } else if (state->depth[length]) {
            state->depth[length]--;
            state->retained_bytes -= block_bytes(curve, length);
            state->hits++;
            state->hits_of[length]++;
        } else {
            state->misses[blame(state, length)]++;
        }
    }
}

void cap_curve_death(CapCurve *curve, uint64_t length)
{
    for (int i = 0; length <= longest_kept(curve) && i < CURVE_CAPS; i++) {
        CapState *state = &curve->caps[i];
        if (state->depth[length] >= caps[i]) {
            state->lost_to_cap[length]++;
            continue;
        }
        if (++state->depth[length] > state->greatest_depth[length])
            state->greatest_depth[length]++;
        state->retained_bytes += block_bytes(curve, length);
        if (state->retained_bytes > state->most_retained_bytes)
            state->most_retained_bytes = state->retained_bytes;
    }
}

/* No cap would have saved those that it turned away before a collection. */
void cap_curve_collect(CapCurve *curve)
{
    for (CapState *state = curve->caps; state < curve->caps + CURVE_CAPS; state++) {
        for (int length = 0; length < CURVE_LENGTHS; length++) {
            state->lost_to_collection[length] += state->depth[length] + state->lost_to_cap[length];
            state->depth[length] = state->lost_to_cap[length] = 0;
        }
        state->retained_bytes = 0;
    }
}

void cap_curve_start_process(CapCurve *curve, int python_minor)
{
    curve->python_minor = python_minor;
    cap_curve_collect(curve);
    for (CapState *state = curve->caps; state < curve->caps + CURVE_CAPS; state++)
        memset(state->lost_to_collection, 0, sizeof state->lost_to_collection);
}

json_t *cap_curve_to_json(const CapCurve *curve)
{
    json_t *array = json_array();
    for (int i = 0; i < CURVE_CAPS; i++) {
        const CapState *state = &curve->caps[i];
        json_array_append_new(array, json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "cap",
                                               caps[i], "hits", state->hits, "first_use_misses",
                                               state->misses[MISS_FIRST_USE], "cap_misses",
                                               state->misses[MISS_CAP], "collection_misses",
                                               state->misses[MISS_COLLECTION], "too_long_misses",
                                               state->misses[MISS_TOO_LONG], "retained_bytes",
                                               state->most_retained_bytes));
    }
    return array;
}

json_t *cap_curve_lengths_to_json(const CapCurve *curve)
{
    const CapState *state = &curve->caps[AT_CAP_2000];
    json_t *array = json_array();
    for (int length = 1; length < CURVE_LENGTHS; length++)
        json_array_append_new(array, json_pack("{s:i, s:I, s:I, s:I}", "length", length, "hits",
                                               state->hits_of[length], "misses",
                                               curve->births[length] - state->hits_of[length],
                                               "greatest_depth", state->greatest_depth[length]));
    return array;
}
