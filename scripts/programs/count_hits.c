/* Counts the real tuple free list's hits in CPython 3.11, sharing no code or method with the
 * recorder. The free list stays on. Between two deaths its counters can fall only by hits, or by
 * a full collection, so reading them at every death counts the hits. */
#define Py_BUILD_CORE_MODULE
#include <Python.h>

#include <internal/pycore_interp.h>

enum { LENGTHS = 20, BUILT_IN_CAP = 2000 };

static destructor their_dealloc;
static int *counters;
static int offset;
static int last_depth;
static int collecting;
static long hits;
static long deaths;

static void look(void)
{
    if (!counters)
        return;
    int depth = 0;
    for (int i = 0; i < LENGTHS; i++)
        depth += counters[i];
    hits += !collecting && depth < last_depth ? last_depth - depth : 0;
    last_depth = depth;
}

static void counting_dealloc(PyObject *tuple)
{
    deaths += PyTuple_CheckExact(tuple);
    look();
    their_dealloc(tuple);
    look();
}

/* Counters that start at 2000 - cap make a cap. A full collection sets them to 0. */
static PyObject *on_collection(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module, (void)count;
    int stopping = PyUnicode_CompareWithASCIIString(arguments[0], "stop") == 0;
    if (counters && stopping &&
        PyLong_AsLong(PyDict_GetItemString(arguments[1], "generation")) == 2)
        for (int i = 0; i < LENGTHS; i++)
            counters[i] += offset;
    look();
    collecting = !stopping;
    Py_RETURN_NONE;
}

static PyObject *start(PyObject *module, PyObject *cap)
{
    (void)module;
    counters = PyInterpreterState_Get()->tuple.numfree;
    offset = BUILT_IN_CAP - (int)PyLong_AsLong(cap);
    their_dealloc = PyTuple_Type.tp_dealloc;
    PyTuple_Type.tp_dealloc = counting_dealloc;
    Py_RETURN_NONE;
}

/* Deaths stand for births, so they are counted on through the interpreter's shutdown. */
static PyObject *stop(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    look();
    counters = NULL;
    Py_RETURN_NONE;
}

__attribute__((destructor)) static void print_counts(void)
{
    printf("%ld %ld\n", hits, deaths);
}

PyMODINIT_FUNC PyInit_count_hits(void);
PyMODINIT_FUNC PyInit_count_hits(void)
{
    static PyMethodDef methods[] = {
        {"start", start, METH_O, NULL},
        {"on_collection", (PyCFunction)(void (*)(void))on_collection, METH_FASTCALL, NULL},
        {"stop", stop, METH_NOARGS, NULL},
        {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "count_hits", .m_size = -1,
                                     .m_methods = methods};
    return PyModule_Create(&definition);
}
