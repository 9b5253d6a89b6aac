/* How the tuple free lists would fare at each of many caps, from the depths alone. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum { CURVE_CAPS = 12, CURVE_LENGTHS = 21 };

typedef enum { MISS_FIRST_USE, MISS_CAP, MISS_COLLECTION, MISS_TOO_LONG, MISS_CAUSES } MissCause;

typedef struct {
    /* By length: tuples kept, and those that would still be kept but for the cap or a collection.
     */
    int64_t depth[CURVE_LENGTHS], lost_to_cap[CURVE_LENGTHS], lost_to_collection[CURVE_LENGTHS];
    int64_t hits_of[CURVE_LENGTHS], greatest_depth[CURVE_LENGTHS];
    int64_t hits, misses[MISS_CAUSES];
    int64_t retained_bytes, most_retained_bytes;
} CapState;

/* Starts zeroed. */
typedef struct {
    int python_minor;
    int64_t births[CURVE_LENGTHS];
    CapState caps[CURVE_CAPS];
} CapCurve;

/* Each process has free lists of its own, which start empty. */
void cap_curve_start_process(CapCurve *curve, int python_minor);
void cap_curve_birth(CapCurve *curve, uint64_t length);
void cap_curve_death(CapCurve *curve, uint64_t length);
void cap_curve_collect(CapCurve *curve);
/* An array with an object for each cap. */
json_t *cap_curve_to_json(const CapCurve *curve);
/* An array with an object for each length, at CPython's own cap. */
json_t *cap_curve_lengths_to_json(const CapCurve *curve);
