/* What the model does in the experiments of probe.py, which takes the same arguments. */
#include "core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 40000, LONGEST_EXTEND = 40 };

static Object *item;

static void must(CoreStatus status)
{
    if (status != CORE_OK)
        exit(EXIT_FAILURE);
}

static Object *made(Result result)
{
    must(result.status);
    return result.object;
}

static Object *full_list(ptrdiff_t size)
{
    Object *list = made(list_new(size));
    for (ptrdiff_t i = 0; i < size; i++)
        must(list_set(list, i, item));
    return list;
}

static void append(Object *list)
{
    must(list_append(list, item));
}

static void pop(Object *list)
{
    object_release(made(list_pop(list, list_size(list) - 1)));
}

static void follow(Object *list, void (*step)(Object *), int steps, const char *verb)
{
    for (int i = 0; i < steps; i++) {
        ptrdiff_t before = list_capacity(list);
        step(list);
        if (list_capacity(list) != before)
            printf("a list %s to %td items has %td slots\n", verb, list_size(list),
                   list_capacity(list));
    }
}

static void extend(void)
{
    for (int added = 1; added < LONGEST_EXTEND; added++) {
        Object *list = full_list(0);
        for (int times = 1; times <= 2; times++) {
            must(list_extend(list, full_list(added)));
            printf("a list extended %d times by %d has %td slots\n", times, added,
                   list_capacity(list));
        }
    }
}

/* How far `hits` advances in a burst, when the burst before it has just been dropped. */
static long reused(Result (*make)(ptrdiff_t), long size, long count, const int64_t *hits)
{
    Object **held = calloc((size_t)count + 1, sizeof(Object *));
    must(held ? CORE_OK : CORE_NO_MEMORY);
    int64_t before = 0;
    for (int burst = 0; burst < 2; burst++) {
        before = *hits;
        for (long i = 0; i < count; i++)
            held[i] = made(make(size));
        for (long i = 0; i < count; i++)
            object_release(held[i]);
    }
    free(held);
    return *hits - before;
}

static long next_number(void)
{
    const char *word = strtok(NULL, ":");
    return word ? strtol(word, NULL, 10) : 0;
}

static void run(char *experiment)
{
    const char *name = strtok(experiment, ":");
    long count = next_number();
    long length = next_number();
    if (strcmp(name, "grow") == 0)
        follow(full_list(0), append, LONGEST, "appended");
    else if (strcmp(name, "extend") == 0)
        extend();
    else if (strcmp(name, "shrink") == 0)
        follow(full_list(LONGEST), pop, LONGEST - 1, "popped");
    else if (strcmp(name, "lists") == 0)
        printf("a burst of %ld lists reuses %ld\n", count,
               reused(list_new, 0, count, &core_counters.list_hits));
    else
        printf("a burst of %ld tuples of %ld reuses %ld\n", count, length,
               reused(tuple_new, length, count, &core_counters.tuple_hits[length]));
}

int main(int argc, char **argv)
{
    must(core_start());
    item = made(int_new(0));
    for (int i = 1; i < argc; i++)
        run(argv[i]);
    return 0;
}
