/* How two rows differ: in time, in memory, and why. Returned text is the caller's. */
#pragma once

#include "analysis/rows.h"

typedef enum { SAVES = -1, LEVEL, COSTS } Direction;

/* That of a verdict of `faster` or `slower`. */
Direction sure_direction(Estimate estimate);
/* Also that of an unclear difference of over 1% whose 95% interval excludes 1. */
Direction likely_direction(Estimate estimate);
/* The same for one that was picked from so many, some of which would pass by chance. */
Direction direction_among(Estimate estimate, guint count);

/* "31%", "4.2%" */
void append_percent(GString *text, double ratio);
/* "costs 31% (30 to 33)", "probably saves 4.2% (0.9 to 7.6)" */
void append_change(GString *text, Estimate estimate);

/* The bytes by which a memory metric is higher; 0 if that is too little to mention, or unsure. */
double memory_excess(const Row *row, const Row *other, const char *metric);

typedef struct {
    const char *name;   /* "page faults" */
    const char *metric; /* that counts them */
    const char *units;  /* of that */
    double unit_ns;     /* roughly what one costs */
} Cause;

/* What the slower of two rows has more of. NULL unless the difference is large and sure, and the
 * figures single out one thing that would account for at least half of it. */
const Cause *cause_of(const Comparison *comparison, guint variant, guint other);
