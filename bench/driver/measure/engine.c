#include "measure/engine.h"

#include "common/parallel.h"

void engine_clear(Engine *engine)
{
    g_free(engine->order);
}

bool subject_plays(const Subject *subject)
{
    return !subject->row->failure && !subject->sits_out;
}

guint engine_players(const Engine *engine)
{
    guint count = 0;
    FOR_EACH (subject, engine->subjects)
        count += subject_plays(subject);
    return count;
}

/* Subjects with the same code share out a run of layout numbers, so no two ever have the same. */
static int layout_for(const Engine *engine, const Subject *subject, int round)
{
    guint copies = 0;
    guint place = 0;
    FOR_EACH (other, engine->subjects) {
        place = other == subject ? copies : place;
        copies += g_strcmp0(other->code, subject->code) == 0;
    }
    guint32 number = (guint32)(round % engine->layouts);
    g_autoptr(GRand) random = g_rand_new_with_seed_array((guint32[]){engine->deal, number}, 2);
    g_autofree guint *hand = shuffled(copies, random);
    number += subject->is_retired[number] ? (guint32)engine->layouts : 0;
    return (int)(number * copies + hand[place]);
}

typedef struct {
    Subject *subject;
    int layout;
} Preparation;

static void prepare(void *item, void *unused)
{
    (void)unused;
    const Preparation *preparation = item;
    preparation->subject->prepare(preparation->subject, preparation->layout);
}

void engine_prepare(const Engine *engine, int first_round, int rounds)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (subject, engine->subjects)
        for (int round = first_round; round < MIN(first_round + rounds, engine->layouts); round++)
            if (subject_plays(subject) && subject->prepare)
                g_ptr_array_add(jobs,
                                BOXED((Preparation){subject, layout_for(engine, subject, round)}));
    if (jobs->len)
        run_in_parallel(jobs, prepare, NULL);
}

/* Orders come in pairs, a random one and then its reverse, so that a steady drift favours no one.
 */
static void next_order(guint **order, guint count, int64_t number)
{
    guint *next = number % 2 ? g_new(guint, count) : shuffled(count, NULL);
    for (guint i = 0; number % 2 && i < count; i++)
        next[i] = (*order)[count - 1 - i];
    g_free(*order);
    *order = next;
}

/* Even the order of starting is worth a few percent to some loops, so it too is balanced. */
void engine_start(Engine *engine, int round, uint64_t seed)
{
    next_order(&engine->order, engine->subjects->len, engine->starts++);
    for (guint i = 0; i < engine->subjects->len; i++) {
        Subject *subject = engine->subjects->at[engine->order[i]];
        if (subject_plays(subject))
            subject->start(subject, layout_for(engine, subject, round), seed);
    }
}

Sample *engine_run(const Engine *engine, const Work *work)
{
    guint count = engine->subjects->len;
    Sample *samples = g_new0(Sample, count);
    g_autofree guint *order = g_memdup2(engine->order, count * sizeof *order);
    g_autofree bool *is_done = g_new0(bool, count);
    for (int64_t number = 0, left = count; left > 0; next_order(&order, count, ++number)) {
        for (const guint *at = order; at < order + count; at++) {
            Subject *subject = engine->subjects->at[*at];
            if (is_done[*at])
                continue;
            bool wants_more =
                subject_plays(subject) && subject->turn(subject, work, number, &samples[*at]);
            for (int64_t next = 1; wants_more && work->is_alone; next++)
                wants_more =
                    subject_plays(subject) && subject->turn(subject, work, next, &samples[*at]);
            is_done[*at] = !wants_more;
            left -= !wants_more;
        }
    }
    return samples;
}

/* In an order of its own, or a subject would get its pages back next round, and their luck too. */
void engine_stop(const Engine *engine)
{
    g_autofree guint *order = shuffled(engine->subjects->len, NULL);
    for (guint i = 0; i < engine->subjects->len; i++)
        engine->subjects->at[order[i]]->stop(engine->subjects->at[order[i]]);
}
