/* How much work fills a given time, and how it is cut into turns. */
#pragma once

#include "measure/engine.h"

typedef struct {
    Shape shape;
    double seconds;      /* that each subject has in all */
    double ns_per_op;    /* of the average subject */
    int64_t settled_ops; /* the age from which speeds no longer changed; whole cycles */
    int64_t pilot_ops;   /* how old the pilot left the processes */
    double over_fastest; /* the average subject's time over the fastest one's */
} Pace;

/* Runs started subjects for up to `pilot_seconds` each, to learn how fast they are, and how old a
 * process must be before that can be believed. */
Pace run_pilot(const Engine *engine, Shape shape, double seconds, double pilot_seconds);

/* Notes how the players compare in these samples, and returns their mean time. */
double pace_compare(Pace *pace, const Engine *engine, const Sample *samples);

/* Whole cycles that take about this long, and no fewer than the settled age. */
int64_t pace_ops(const Pace *pace, double seconds);

/* The ops that a new process does before a short round is timed. */
int64_t pace_young_age(const Pace *pace);

Work pace_work(const Pace *pace, int64_t age_ops, int64_t ops);
/* A stretch alone of about `ops`, made of `unit` over and over. */
Work pace_alone(Work unit, int64_t age_ops, int64_t ops);
