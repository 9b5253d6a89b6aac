#include "workloads/stage.h"

#include "workloads/lived_heap.h"
#include "workloads/random.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WORKLOAD(symbol, ...) extern const Workload symbol;
#include "workloads/catalog.def"
#undef WORKLOAD

const CatalogEntry catalog[] = {
#define WORKLOAD(symbol, name, about, parameters) {name, &(symbol), parameters},
#include "workloads/catalog.def"
#undef WORKLOAD
    {0}};

/* Above CPython's cache of small integers, which are shared and, from 3.12, immortal. */
enum { FIRST_ITEM_VALUE = 1000 };

typedef struct Scratch {
    struct Scratch *previous;
    size_t bytes;
} Scratch;

PER_THREAD Object **held;
PER_THREAD Object *item_pool[ITEM_COUNT];

static const Staging *staged;
static PER_THREAD int64_t held_count;
static PER_THREAD uint64_t random_state;
static PER_THREAD Scratch *newest_scratch;

void workload_fail(CoreStatus status)
{
    if (status == CORE_NO_MEMORY)
        fputs("out of memory\n", stderr);
    else
        fprintf(stderr, "the core refused a valid operation with status %d\n", (int)status);
    exit(EXIT_FAILURE);
}

void *scratch(int64_t count, size_t bytes_each)
{
    size_t bytes = sizeof(Scratch) + (size_t)count * bytes_each;
    Scratch *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (block == MAP_FAILED)
        workload_fail(CORE_NO_MEMORY);
    *block = (Scratch){newest_scratch, bytes};
    newest_scratch = block;
    return block + 1;
}

int64_t stage_scratch_bytes(void)
{
    size_t bytes = 0;
    for (const Scratch *block = newest_scratch; block; block = block->previous)
        bytes += block->bytes;
    return (int64_t)bytes;
}

static void free_scratch(void *unused)
{
    (void)unused;
    while (newest_scratch) {
        Scratch *block = newest_scratch;
        newest_scratch = block->previous;
        munmap(block, block->bytes);
    }
}

void stage_free_scratch(void)
{
    crew_run(free_scratch, NULL);
}

uint32_t draw(int64_t limit)
{
    return random_below(&random_state, limit);
}

static uint32_t draw_at_percentile(const Band *bands, uint32_t percent)
{
    for (; percent >= bands->percent; bands++)
        percent -= bands->percent;
    return bands->low + draw(bands->high - bands->low + 1);
}

uint32_t draw_from(const Band *bands)
{
    return draw_at_percentile(bands, draw(100));
}

void draw_die(uint8_t *faces, const Band *bands)
{
    for (uint32_t i = 0; i < DIE_FACES; i++) {
        uint32_t place = draw(i + 1);
        faces[i] = faces[place];
        faces[place] = (uint8_t)draw_at_percentile(bands, 100 * i / DIE_FACES);
    }
}

void stage_make_items(void)
{
    for (int i = 0; i < ITEM_COUNT; i++)
        if (!item_pool[i])
            item_pool[i] = made(int_new(FIRST_ITEM_VALUE + i));
}

static _Noreturn void refuse(const char *name, const char *problem)
{
    fprintf(stderr, "%s: %s\n", basename(name), problem);
    exit(2);
}

void stage_choose(Staging *staging, const char *name, char **settings)
{
    const CatalogEntry custom = {name, &custom_workload,
                                 custom_parameters ? custom_parameters : UNDECLARED_PARAMETERS};
    const CatalogEntry *entry = catalog;
    while (entry->name && strcmp(entry->name, name) != 0)
        entry++;
    entry = entry->name ? entry : &custom;
    if (!(staging->workload = entry->workload) || (entry == &custom && !strstr(name, ".c")))
        refuse(name, "is not one of our workloads, and does not define `custom_workload`");
    bool valid = parameters_declare(&staging->parameters, entry->parameters);
    for (; valid && *settings; settings++)
        valid = parameters_assign(&staging->parameters, name, *settings);
    if (!valid || !parameters_are_whole(&staging->parameters))
        refuse(name, staging->parameters.problem);
}

int64_t parameter(const char *name)
{
    if (!parameter_named(&staged->parameters, name))
        refuse(name, "the workload reads this parameter, but does not declare it");
    return parameter_value(&staged->parameters, name);
}

typedef struct {
    uint64_t seed;
    _Atomic int64_t cycle_ops;
} SetUp;

static void set_up(void *context)
{
    SetUp *order = context;
    static PER_THREAD bool is_lived_in;
    if (!is_lived_in && parameter("heap") == 0) {
        heap_live_in();
        is_lived_in = true;
    }
    stage_make_items();
    random_state = scramble(order->seed + ((uint64_t)thread_number() << 48));
    const Parameters *all = &staged->parameters;
    const Parameter *trace = parameter_named(all, "trace");
    WorkloadShape shape = staged->workload->set_up(
        &(WorkloadSettings){parameter_value(all, "len"), parameter_value(all, "live"),
                            parameter_value(all, "lists"), trace ? trace->text : NULL});
    held_count = shape.held;
    held = scratch(held_count, sizeof(Object *));
    order->cycle_ops += shape.cycle_ops;
}

int64_t stage_set_up(const Staging *staging, uint64_t seed)
{
    int64_t threads = parameter_value(&staging->parameters, "threads");
    const char *problem = staged ? NULL : crew_start(threads > 1 ? (int)threads : 1);
    if (problem)
        refuse("threads", problem);
    staged = staging;
    SetUp order = {seed};
    crew_run(set_up, &order);
    return order.cycle_ops;
}

static void populate(void *unused)
{
    (void)unused;
    staged->workload->populate();
}

void stage_populate(void)
{
    if (staged->workload->populate)
        crew_run(populate, NULL);
}

void stage_advance_here(int64_t ops)
{
    staged->workload->advance(ops);
}

static void advance(void *ops)
{
    stage_advance_here(crew_share(*(int64_t *)ops));
}

void stage_advance(int64_t ops)
{
    crew_run(advance, &ops);
}

static void fold(Census *census, int64_t value)
{
    census->checksum = census->checksum * 0x100000001b3 + (uint64_t)value + 1;
}

static void survey(Census *census, const Object *object, bool every_item)
{
    ObjectKind kind = object ? object_kind(object) : KIND_STRING;
    fold(census, kind);
    if (kind == KIND_INT) {
        fold(census, int_value(object));
    } else if (kind != KIND_STRING) {
        ptrdiff_t size = kind == KIND_TUPLE ? tuple_size(object) : list_size(object);
        fold(census, size);
        for (ptrdiff_t i = 0; i < size && (every_item || kind == KIND_TUPLE); i++)
            survey(census, made(kind == KIND_TUPLE ? tuple_get(object, i) : list_get(object, i)),
                   every_item);
        if (kind == KIND_LIST && list_capacity) {
            census->used_slots += size;
            census->allocated_slots += list_capacity(object);
        }
    }
}

typedef struct {
    bool every_item;
    Census all;
    pthread_mutex_t lock;
} Survey;

static void survey_own(void *context)
{
    Survey *order = context;
    Census census = {0};
    for (int64_t i = 0; i < held_count; i++)
        survey(&census, held[i], order->every_item);
    for (int i = 0; i < ITEM_COUNT; i++)
        fold(&census, object_references(item_pool[i]));
    pthread_mutex_lock(&order->lock);
    order->all.checksum += census.checksum;
    order->all.used_slots += census.used_slots;
    order->all.allocated_slots += census.allocated_slots;
    pthread_mutex_unlock(&order->lock);
}

Census stage_census(bool every_item)
{
    Survey order = {every_item, .lock = PTHREAD_MUTEX_INITIALIZER};
    crew_run(survey_own, &order);
    return order.all;
}

static void drop(void *unused)
{
    (void)unused;
    for (int64_t i = 0; i < held_count; i++) {
        if (held[i])
            object_release(held[i]);
        held[i] = NULL;
    }
}

void stage_drop(void)
{
    crew_run(drop, NULL);
}
