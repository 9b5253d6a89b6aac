/* What each extension module is: sitecustomize.py calls start(), and finish() at exit. In between
 * the module hears of every collection, in this process and in those that it forks. */
#pragma once

#include <Python.h>

#include "launch/channel.h"

#ifndef MODULE_CHANNEL_BYTES
#define MODULE_CHANNEL_BYTES sizeof(Channel)
#endif

static Channel *channel;

/* Each module defines these. The first two return false with an exception set. */
static bool module_start(void);
static bool module_finish(void);
static void module_collected(bool was_full);

static PyObject *gc;

static inline PyObject *call_gc(const char *function)
{
    return PyObject_CallMethod(gc, function, NULL);
}

static inline bool call_gc_and_forget(const char *function)
{
    PyObject *result = call_gc(function);
    Py_XDECREF(result);
    return result;
}

/* The list that the collector calls is kept for us alone, where the program cannot clear it. In its
 * place the program finds another, whose members we call. */
static PyObject *our_callbacks;
static PyObject *their_callbacks;

#if PY_VERSION_HEX < 0x03090000
#define PyObject_Vectorcall _PyObject_Vectorcall
#endif

static PyObject *on_collection(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    if (PyUnicode_CompareWithASCIIString(arguments[0], "stop") == 0) {
        channel->outcome.collections++;
        module_collected(PyLong_AsLong(PyDict_GetItemString(arguments[1], "generation")) == 2);
    }
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(their_callbacks); i++) {
        /* Without a GIL, another thread may have shortened the list just now. */
        PyObject *callback = PySequence_GetItem(their_callbacks, i);
        if (!callback) {
            PyErr_Clear();
            break;
        }
        PyObject *result = PyObject_Vectorcall(callback, arguments, (size_t)count, NULL);
        if (!result)
            PyErr_WriteUnraisable(callback);
        Py_XDECREF(result);
        Py_DECREF(callback);
    }
    Py_RETURN_NONE;
}

static bool listen_to_collector(void)
{
    /* METH_FASTCALL, or every collection would make a tuple of arguments. */
    static PyMethodDef definition = {"on_collection", (PyCFunction)(void (*)(void))on_collection,
                                     METH_FASTCALL};
    PyObject *listener = PyCFunction_New(&definition, NULL);
    return listener && (gc = PyImport_ImportModule("gc")) &&
           (our_callbacks = PyObject_GetAttrString(gc, "callbacks")) &&
           (their_callbacks = PySequence_List(our_callbacks)) &&
           PyObject_SetAttrString(gc, "callbacks", their_callbacks) == 0 &&
           PyList_SetSlice(our_callbacks, 0, PY_SSIZE_T_MAX, NULL) == 0 &&
           PyList_Append(our_callbacks, listener) == 0;
}

/* pymalloc counts its blocks, and nothing else does. */
static void prove_unpooled(void)
{
    PyObject *blocks = PyObject_CallObject(PySys_GetObject("getallocatedblocks"), NULL);
    if (!blocks || PyObject_IsTrue(blocks))
        CHANNEL_COMPLAIN(channel, "Python's objects still come from pymalloc: something in the "
                                  "command changes PYTHONMALLOC");
    Py_XDECREF(blocks);
}

static PyObject *start(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    if (!(channel = channel_open(MODULE_CHANNEL_BYTES)))
        return PyErr_SetFromErrno(PyExc_OSError);
    if (channel->orders.unpooled)
        prove_unpooled();
    if (!listen_to_collector() || !module_start())
        return NULL;
    channel->outcome.latest_starts[channel->outcome.modules++ % KEPT_STARTS] = getpid();
    Py_RETURN_NONE;
}

static PyObject *finish(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    if (PyList_GET_SIZE(our_callbacks) == 0)
        CHANNEL_COMPLAIN(channel, "something in it removed churnbench's hook on the collector");
    if (!module_finish())
        return NULL;
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit__churnbench(void);
PyMODINIT_FUNC PyInit__churnbench(void)
{
    static PyMethodDef methods[] = {
        {"start", start, METH_NOARGS, NULL}, {"finish", finish, METH_NOARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_churnbench", .m_size = -1,
                                     .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
    if (module) /* or loading it would turn the GIL on */
        PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    return module;
}
