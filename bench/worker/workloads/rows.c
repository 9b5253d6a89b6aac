/* A list of `live` rows is built, read once and dropped, as the result of a query is. A row is a
 * short tuple that owns its fields: a fresh string and fresh integers. Successive lists have rows
 * of two, three and four fields. An op is one row's life, so it counts as a step of either half. */
#include "workloads/workload.h"

enum { TABLE, TOTAL };
enum { FIRST_VALUE = 1000 }; /* CPython shares small integers */
enum { FEWEST_FIELDS = 2, SHAPES = 3, NAME_FIELD = 1, LONGEST_NAME = 32 };

/* From 2 letters: CPython shares shorter strings. */
static const Band name_bands[] = {{55, 2, 7}, {35, 8, 15}, {10, 16, LONGEST_NAME}};

static PER_THREAD char names[DIE_FACES][LONGEST_NAME + 1];
static PER_THREAD uint8_t *rolls;
static PER_THREAD int64_t live;
static PER_THREAD int64_t position; /* building below `live`, reading from there */
static PER_THREAD int64_t lap;
static PER_THREAD int64_t total; /* of what was read from this list */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    position = lap = total = 0;
    uint8_t lengths[DIE_FACES] = {0};
    draw_die(lengths, name_bands);
    for (int face = 0; face < DIE_FACES; face++)
        for (int i = 0; i <= LONGEST_NAME; i++)
            names[face][i] = (char)(i < lengths[face] ? 'a' + draw(26) : 0);
    rolls = scratch(SCRIPT_STEPS, sizeof *rolls);
    for (int64_t i = 0; i < SCRIPT_STEPS; i++)
        rolls[i] = (uint8_t)draw(DIE_FACES);
    return (WorkloadShape){.cycle_ops = SHAPES * live, .held = 2};
}

static void populate(void)
{
    held[TABLE] = made(list_new(0));
    held[TOTAL] = made(int_new(total)); /* so that the checksum covers the reading */
}

/* The name of a list's first row; the others follow it in the script. */
static uint64_t first_roll(void)
{
    return (uint64_t)(lap * live);
}

static inline void put_field(Object *row, int64_t field, Result fresh)
{
    tuple_set(row, field, made(fresh));
    object_release(fresh.object);
}

static void build(Object *table, int64_t from, int64_t to, int64_t fields)
{
    for (int64_t i = from; i < to; i++) {
        uint64_t step = first_roll() + (uint64_t)i;
        const char *name = names[(uint8_t)(rolls[step % SCRIPT_STEPS] + step / SCRIPT_STEPS)];
        Object *row = made(tuple_new(fields));
        put_field(row, 0, int_new(FIRST_VALUE + i));
        put_field(row, NAME_FIELD, string_new(name));
        for (int64_t field = FEWEST_FIELDS; field < fields; field++)
            put_field(row, field, int_new(FIRST_VALUE + i * field));
        must(list_append(table, row));
        object_release(row);
    }
}

static int64_t sum_of(const Object *table, int64_t from, int64_t to, int64_t fields)
{
    int64_t sum = 0;
    for (int64_t i = from; i < to; i++) {
        const Object *row = made(list_get(table, i));
        sum += int_value(made(tuple_get(row, 0)));
        sum += *string_text(made(tuple_get(row, NAME_FIELD)));
        for (int64_t field = FEWEST_FIELDS; field < fields; field++)
            sum += int_value(made(tuple_get(row, field)));
    }
    return sum;
}

static void start_next_list(void)
{
    object_release(held[TABLE]);
    object_release(held[TOTAL]);
    populate();
    position = total = 0;
    lap++;
}

static void advance(int64_t ops)
{
    for (int64_t steps = 2 * ops; steps > 0;) {
        if (position == 2 * live)
            start_next_list();
        bool building = position < live;
        int64_t from = building ? position : position - live;
        int64_t count = smaller(steps, live - from);
        int64_t fields = FEWEST_FIELDS + lap % SHAPES;
        if (building)
            build(held[TABLE], from, from + count, fields);
        else
            total += sum_of(held[TABLE], from, from + count, fields);
        steps -= count;
        position += count;
    }
}

const Workload rows = {set_up, populate, advance};
