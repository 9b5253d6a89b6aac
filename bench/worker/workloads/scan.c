/* `live` containers, lists and tuples by turns, each own `len` integers and are read from first to
 * last. Nothing is made meanwhile, so what shows is where the core has put things, after most of
 * them have been replaced at random. An op is one item read. */
#include "workloads/workload.h"

/* Containers are filled a few at a time, an item each in turn, as a program fills its columns. */
enum { GROUP = 4, REPLACEMENTS_EACH = 2 };
enum { FIRST_VALUE = 1000 }; /* CPython shares small integers */

static PER_THREAD uint32_t *ageing_places;
static PER_THREAD int64_t live;
static PER_THREAD int64_t len;
static PER_THREAD int64_t place;
static PER_THREAD int64_t next_item;
static PER_THREAD int64_t total; /* of what was read on this lap */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    live = settings->live;
    len = settings->len;
    place = next_item = total = 0;
    int64_t builds = (1 + REPLACEMENTS_EACH) * live;
    ageing_places = scratch(builds, sizeof *ageing_places);
    for (int64_t i = 0; i < builds; i++)
        ageing_places[i] = i < live ? (uint32_t)i : draw(live);
    return (WorkloadShape){.cycle_ops = live * len, .held = live + 1};
}

static bool holds_list(int64_t at)
{
    return at % 2 == 0;
}

static void replace(int64_t at, Object *fresh)
{
    if (held[at])
        object_release(held[at]);
    held[at] = fresh;
}

static void build_group(const uint32_t *places, int64_t count)
{
    Object *group[GROUP];
    for (int64_t i = 0; i < count; i++)
        group[i] = made(holds_list(places[i]) ? list_new(0) : tuple_new(len));
    for (int64_t index = 0; index < len; index++) {
        for (int64_t i = 0; i < count; i++) {
            Object *number = made(int_new(FIRST_VALUE + places[i] + index));
            if (holds_list(places[i]))
                must(list_append(group[i], number));
            else
                tuple_set(group[i], index, number);
            object_release(number);
        }
    }
    for (int64_t i = 0; i < count; i++)
        replace(places[i], group[i]);
}

static void populate(void)
{
    int64_t builds = (1 + REPLACEMENTS_EACH) * live;
    for (int64_t i = 0; i < builds; i += GROUP)
        build_group(ageing_places + i, smaller(GROUP, builds - i));
}

static inline int64_t sum_of(Result (*get)(const Object *, ptrdiff_t), const Object *container,
                             int64_t from, int64_t to)
{
    int64_t sum = 0;
#pragma GCC unroll 2
    for (int64_t i = from; i < to; i++)
        sum += int_value(made(get(container, i)));
    return sum;
}

static void advance(int64_t ops)
{
    while (ops > 0) {
        int64_t end = smaller(next_item + ops, len);
        total += holds_list(place) ? sum_of(list_get, held[place], next_item, end)
                                   : sum_of(tuple_get, held[place], next_item, end);
        ops -= end - next_item;
        next_item = end == len ? 0 : end;
        if (next_item == 0 && (place = next_in_ring(place, live)) == 0) {
            replace(live, made(int_new(total))); /* so that the checksum covers the reading */
            total = 0;
        }
    }
}

const Workload scan = {set_up, populate, advance};
