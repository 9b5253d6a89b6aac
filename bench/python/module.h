/* What both extension modules are: sitecustomize.py calls start(path of the channel), then
 * on_collection(phase, info) around each collection, and finish() at exit. */
#ifndef PYTHON_MODULE_H
#define PYTHON_MODULE_H

#include <Python.h>

#include "python/channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>

/* NULL in a forked child, whose doings are not the program's. */
static Channel *channel;

/* Each module defines these. The first two return false with an exception set. */
static bool module_start(void);
static bool module_finish(void);
static void module_collected(bool was_full);

static void leave_channel(void)
{
    channel = NULL;
}

static PyObject *start(PyObject *module, PyObject *path)
{
    (void)module;
    int file = open(PyUnicode_AsUTF8(path), O_RDWR);
    channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (channel == MAP_FAILED)
        return PyErr_SetFromErrno(PyExc_OSError);
    close(file);
    pthread_atfork(NULL, NULL, leave_channel);
    if (!module_start())
        return NULL;
    channel->started = 1;
    Py_RETURN_NONE;
}

static PyObject *on_collection(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    if (channel && count == 2 && PyUnicode_CompareWithASCIIString(arguments[0], "stop") == 0)
        module_collected(PyLong_AsLong(PyDict_GetItemString(arguments[1], "generation")) == 2);
    Py_RETURN_NONE;
}

static PyObject *finish(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    if (channel && !module_finish())
        return NULL;
    if (channel)
        channel->finished = 1;
    leave_channel();
    Py_RETURN_NONE;
}

static bool collect_everything(void)
{
    PyObject *gc = PyImport_ImportModule("gc");
    PyObject *found = gc ? PyObject_CallMethod(gc, "collect", NULL) : NULL;
    Py_XDECREF(gc);
    Py_XDECREF(found);
    return found;
}

PyMODINIT_FUNC PyInit__churnbench(void);
PyMODINIT_FUNC PyInit__churnbench(void)
{
    /* METH_FASTCALL, or every collection would make a tuple of arguments. */
    static PyMethodDef methods[] = {
        {"start", start, METH_O, NULL},
        {"on_collection", (PyCFunction)(void (*)(void))on_collection, METH_FASTCALL, NULL},
        {"finish", finish, METH_NOARGS, NULL},
        {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_churnbench", .m_size = -1,
                                     .m_methods = methods};
    return PyModule_Create(&definition);
}

#endif
