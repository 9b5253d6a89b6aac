/* Counts the real tuple free list's hits in CPython 3.11, sharing no code or method with the
 * recorder: the free list stays on, and its own counters are read.
 *
 * Every death is seen, along with whether it raised a counter. A kept tuple is later either
 * taken (a hit), emptied out by a collection, or still there at the end. */
#define Py_BUILD_CORE_MODULE
#include <Python.h>

#include <internal/pycore_interp.h>

enum { LENGTHS = 20, BUILT_IN_CAP = 2000 };

static destructor their_dealloc;
static freefunc their_free;
static int *counters;
static int offset;
static long deaths, freed_at_death, freed_otherwise;
static void *dying; /* the tuple whose own destructor is the innermost one running */

static void counting_free(void *tuple)
{
    ++*(tuple == dying ? &freed_at_death : &freed_otherwise);
    their_free(tuple);
}

static void counting_dealloc(PyObject *tuple)
{
    void *outer = dying;
    deaths += PyTuple_CheckExact(tuple);
    dying = tuple;
    their_dealloc(tuple);
    dying = outer;
}

long count_held(void);
long count_held(void)
{
    long held = 0;
    for (int i = 0; i < LENGTHS; i++)
        held += counters[i] - offset;
    return held;
}

/* Right after a full collection. */
void count_set_cap(int cap);
void count_set_cap(int cap)
{
    counters = PyInterpreterState_Get()->tuple.numfree;
    offset = BUILT_IN_CAP - cap;
    for (int i = 0; i < LENGTHS; i++)
        counters[i] += offset;
}
