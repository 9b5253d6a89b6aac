/* Lowers the tuple free lists' cap in a stock interpreter, at no cost to any operation.
 *
 * The interpreter keeps a tuple while its length's counter is below 2000, and takes one back
 * whenever the chain is not empty. So starting the counters at 2000 - cap is a cap. */
#define Py_BUILD_CORE_MODULE
#include "python/module.h"

#if PY_VERSION_HEX < 0x030a0000 || PY_VERSION_HEX >= 0x030f0000
#error "the free lists' counters can be reached in CPython 3.10 to 3.14"
#endif

#include <internal/pycore_interp.h>

enum { BUILT_IN_CAP = 2000, PROOF_EXCESS = 50 };

#if PY_VERSION_HEX < 0x030b0000
#define LONGEST_KEPT 19
#define COUNTER(length) PyInterpreterState_Get()->tuple.numfree[length]
#elif PY_VERSION_HEX < 0x030d0000
#define LONGEST_KEPT 20
#define COUNTER(length) PyInterpreterState_Get()->tuple.numfree[(length)-1]
#elif PY_VERSION_HEX < 0x030e0000
#define LONGEST_KEPT 20
#define COUNTER(length) PyInterpreterState_Get()->object_state.freelists.tuples.numfree[(length)-1]
#else
#define LONGEST_KEPT 20
#define COUNTER(length) PyInterpreterState_Get()->object_state.freelists.tuples[(length)-1].size
#endif

/* Whether the chain is empty cannot be read the same way in every version, but a tuple that
 * comes off it lowers the counter. Those on it are taken off and freed. */
static void empty_and_offset(Py_ssize_t length)
{
    for (;;) {
        Py_ssize_t before = COUNTER(length);
        PyObject *tuple = PyTuple_New(length);
        bool was_kept = COUNTER(length) < before;
        COUNTER(length) = BUILT_IN_CAP;
        Py_XDECREF(tuple);
        if (!was_kept)
            break;
    }
    COUNTER(length) = BUILT_IN_CAP - channel->orders.cap;
}

/* A full collection resets the counters. */
static void module_collected(bool was_full)
{
    for (Py_ssize_t length = 1; was_full && length <= LONGEST_KEPT; length++)
        empty_and_offset(length);
}

static freefunc their_free;
static int tuples_freed;

static void counting_free(void *tuple)
{
    tuples_freed++;
    their_free(tuple);
}

/* Goes by behaviour, not by the counters: of cap + 50 dead tuples, exactly 50 must be freed. */
static bool cap_holds(Py_ssize_t length)
{
    static PyObject *tuples[BUILT_IN_CAP + PROOF_EXCESS];
    int count = channel->orders.cap + PROOF_EXCESS;
    for (int i = 0; i < count; i++)
        tuples[i] = PyTuple_New(length);
    their_free = PyTuple_Type.tp_free;
    PyTuple_Type.tp_free = counting_free;
    tuples_freed = 0;
    for (int i = 0; i < count; i++)
        Py_XDECREF(tuples[i]);
    PyTuple_Type.tp_free = their_free;
    return tuples_freed == PROOF_EXCESS;
}

/* Twice, to show that the cap outlasts a collection. */
static bool caps_hold(void)
{
    bool hold = call_gc_and_forget("disable");
    for (int round = 0; round < 2; round++) {
        for (Py_ssize_t length = 1; length <= LONGEST_KEPT; length++)
            hold = hold && cap_holds(length);
        hold = hold && call_gc_and_forget("collect");
    }
    return hold;
}

static bool module_start(void)
{
    module_collected(true);
    if (channel->orders.proves_cap && !caps_hold())
        CHANNEL_COMPLAIN(channel, "the cap of %d did not take effect in Python " PY_VERSION,
                         channel->orders.cap);
    return true;
}

static bool module_finish(void)
{
    return true;
}
