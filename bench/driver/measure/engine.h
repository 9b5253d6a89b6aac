/* The engine orders the subjects' turns and returns what it saw. It corrects nothing.
 *
 * A round starts a fresh process for every subject, each in a layout of its own, and has them do
 * the same work in short turns. Whatever the machine does meanwhile, it does to all of them. */
#pragma once

#include "measure/subject.h"

typedef struct {
    const Subjects *subjects;
    int layouts; /* rounds go through this many, and then again */
    /* Which of the subjects with the same code gets which layout. With a new one for each run,
     * the cache cannot hand the same subject the lucky ones every time. */
    guint32 deal;
    guint *order; /* of the latest start */
    int starts;
} Engine;

void engine_clear(Engine *engine);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Engine, engine_clear)

/* Those that have not failed and do not sit out. Only they take part in what follows. */
bool subject_plays(const Subject *subject);
guint engine_players(const Engine *engine);

/* Makes the layouts of so many rounds ready, on all processors. */
void engine_prepare(const Engine *engine, int first_round, int rounds);

void engine_start(Engine *engine, int round, uint64_t seed);

/* Returns a sample for each subject, which is the caller's; all zero for one that did not play. */
Sample *engine_run(const Engine *engine, const Work *work);

void engine_stop(const Engine *engine);
