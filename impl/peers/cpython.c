/* The real interpreter, driven as a careful extension module would: macros where there are
 * any, the collector off, and no look-up by name after the start. An Object is a PyObject. */
#include <Python.h>

#include "counters.h"
#include "policy.h"
#include "result.h"

#include <stdlib.h>

#define PY(object) ((PyObject *)(object))

#ifdef Py_GIL_DISABLED
#define FREE_THREADED 1
#else
#define FREE_THREADED 0
#endif

/* A failed resize frees its tuple, and a failed shrink raises: neither is as core.h asks. */
const bool core_aborts_without_memory = true;

/* The C API has no function for these, so the methods' own are called directly. */
typedef PyObject *(*FastMethod)(PyObject *self, PyObject *const *arguments, Py_ssize_t count);
static FastMethod pop_method;
static PyCFunction extend_method;
static PyCFunction remove_method;
static PyObject *gc_freeze;
static PyObject *gc_collect;
static PyObject *empty_function;

static PyCFunction list_method(const char *name)
{
    const PyMethodDef *method = PyList_Type.tp_methods;
    while (strcmp(method->ml_name, name) != 0)
        method++;
    return method->ml_meth;
}

OUT_OF_LINE static CoreStatus raised(void)
{
    CoreStatus status = PyErr_ExceptionMatches(PyExc_ValueError) ? CORE_NOT_FOUND : CORE_NO_MEMORY;
    PyErr_Clear();
    return status;
}

static Result from_object(PyObject *object)
{
    return UNLIKELY(!object) ? failure(raised()) : success((Object *)object);
}

static CoreStatus from_code(int code)
{
    return UNLIKELY(code < 0) ? raised() : CORE_OK;
}

static CoreStatus from_none(PyObject *none)
{
    Py_XDECREF(none);
    return from_object(none).status;
}

/* A free-threaded interpreter does chores between bytecodes: it frees the objects that other
 * threads have dropped, and lets go of pages that no thread can still be reading. Memory would
 * grow without bound if no Python ever ran, so now and then an empty function does. */
enum { CALLS_BETWEEN_CHORES = 256 };

static void allow_chores(void)
{
    static PER_THREAD unsigned calls;
    if (FREE_THREADED && UNLIKELY(++calls % CALLS_BETWEEN_CHORES == 0))
        from_none(PyObject_CallObject(empty_function, NULL));
}

static bool compile_empty_function(void)
{
    PyObject *globals = PyDict_New();
    empty_function = globals ? PyRun_String("lambda: None", Py_eval_input, globals, globals) : NULL;
    Py_XDECREF(globals);
    return empty_function;
}

/* The interpreter's pool is out of the harness's sight, so the counting build hooks it. */
CoreCounters core_counters = {CORE_COUNTS_OWN_ALLOCATOR};

static void *count_call(void *block, size_t bytes)
{
    COUNT(allocator_calls, 1);
    COUNT(allocated_bytes, bytes);
    return block;
}

static void *counted_malloc(void *context, size_t bytes)
{
    const PyMemAllocatorEx *real = context;
    return count_call(real->malloc(real->ctx, bytes), bytes);
}

static void *counted_calloc(void *context, size_t count, size_t bytes)
{
    const PyMemAllocatorEx *real = context;
    return count_call(real->calloc(real->ctx, count, bytes), count * bytes);
}

static void *counted_realloc(void *context, void *block, size_t bytes)
{
    const PyMemAllocatorEx *real = context;
    return count_call(real->realloc(real->ctx, block, bytes), bytes);
}

static void counted_free(void *context, void *block)
{
    const PyMemAllocatorEx *real = context;
    COUNT(allocator_calls, block != NULL);
    real->free(real->ctx, block);
}

static void count_calls_in(PyMemAllocatorDomain domain)
{
    static PyMemAllocatorEx real[PYMEM_DOMAIN_OBJ + 1];
    PyMem_GetAllocator(domain, &real[domain]);
    PyMem_SetAllocator(domain, &(PyMemAllocatorEx){&real[domain], counted_malloc, counted_calloc,
                                                   counted_realloc, counted_free});
}

/* The interpreter stops every thread when it needs room for more of them, and ours, which sleep
 * outside its sight, would never answer. So it is made to find the room now. */
static bool make_room_for_threads(void)
{
    PyThreadState *states[CORE_MOST_THREADS];
    for (int i = 0; i < CORE_MOST_THREADS - 1; i++)
        if (!(states[i] = PyThreadState_New(PyInterpreterState_Main())))
            return false;
    for (int i = 0; i < CORE_MOST_THREADS - 1; i++) {
        /* Clearing a state turns off the free lists of whichever is current. */
        PyThreadState *own = PyThreadState_Swap(states[i]);
        PyThreadState_Clear(states[i]);
        PyThreadState_Swap(own);
        PyThreadState_Delete(states[i]);
    }
    return true;
}

/* Only the interpreter's first phase: it needs no standard library, and starts sooner. */
CoreStatus core_start(void)
{
    PyPreConfig early;
    PyPreConfig_InitIsolatedConfig(&early);
    if (!FREE_THREADED) /* whose collector finds objects by walking mimalloc's heaps */
        early.allocator = POLICY_POOL ? PYMEM_ALLOCATOR_PYMALLOC : PYMEM_ALLOCATOR_MALLOC;
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config._init_main = 0;
    if (PyStatus_Exception(Py_PreInitialize(&early)) ||
        PyStatus_Exception(Py_InitializeFromConfig(&config)))
        return CORE_NO_MEMORY;
    if ((FREE_THREADED && !compile_empty_function()) || (CORE_THREADS && !make_room_for_threads()))
        return raised();
    if (COUNTING_BUILD) {
        count_calls_in(PYMEM_DOMAIN_MEM);
        count_calls_in(PYMEM_DOMAIN_OBJ);
    }
    pop_method = (FastMethod)(void (*)(void))list_method("pop");
    extend_method = list_method("extend");
    remove_method = list_method("remove");
    PyObject *gc = PyImport_ImportModule("gc");
    if (!gc || !(gc_freeze = PyObject_GetAttrString(gc, "freeze")) ||
        !(gc_collect = PyObject_GetAttrString(gc, "collect")))
        return raised();
    return from_none(PyObject_CallMethod(gc, "disable", NULL));
}

#if FREE_THREADED
CoreStatus core_enter_thread(void)
{
    PyGILState_Ensure(); /* there is no GIL: this gives the thread its free lists and heaps */
    return CORE_OK;
}

void core_leave_thread(void)
{
    PyGILState_Release(PyGILState_UNLOCKED);
}
#endif

static void *no_memory(void *context, size_t bytes)
{
    (void)context, (void)bytes;
    return NULL;
}

/* While the allocator gives nothing, whatever can still be made comes off a free list. */
static void drain_free_lists(void)
{
    enum { LONGEST_KEPT = 20 };
    PyMemAllocatorEx real;
    PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &real);
    PyMemAllocatorEx refusing = real;
    refusing.malloc = no_memory;
    PyMem_SetAllocator(PYMEM_DOMAIN_OBJ, &refusing);
    for (Py_ssize_t length = 0; length <= LONGEST_KEPT; length++) {
        for (PyObject *kept; (kept = length ? PyTuple_New(length) : PyList_New(0));) {
            PyObject_GC_UnTrack(kept);
            PyObject_GC_Del(kept);
        }
        PyErr_Clear();
    }
    PyMem_SetAllocator(PYMEM_DOMAIN_OBJ, &real);
}

/* A full collection empties the real free lists, and freezing first leaves it nothing to scan. A
 * free-threaded one would still walk the heap. Neither way can be had while other threads work. */
void core_clear_free_lists(void)
{
    if (!FREE_THREADED) {
        from_none(PyObject_CallObject(gc_freeze, NULL));
        from_none(PyObject_CallObject(gc_collect, NULL));
    } else if (!CORE_THREADS) {
        drain_free_lists();
    }
}

void object_retain(Object *object)
{
    Py_INCREF(PY(object));
}
void object_release(Object *object)
{
    Py_DECREF(PY(object));
    allow_chores();
}
ptrdiff_t object_references(const Object *object)
{
    return Py_REFCNT(PY(object));
}

ObjectKind object_kind(const Object *object)
{
    if (PyTuple_CheckExact(PY(object)))
        return KIND_TUPLE;
    if (PyList_CheckExact(PY(object)))
        return KIND_LIST;
    return PyLong_CheckExact(PY(object)) ? KIND_INT : KIND_STRING;
}

Result int_new(int64_t value)
{
    return from_object(PyLong_FromLongLong(value));
}
int64_t int_value(const Object *integer)
{
    return PyLong_AsLongLong(PY(integer));
}
Result string_new(const char *text)
{
    return from_object(PyUnicode_FromString(text));
}
const char *string_text(const Object *string)
{
    return PyUnicode_AsUTF8(PY(string));
}

Result tuple_new(ptrdiff_t size)
{
    allow_chores();
    return UNLIKELY(check_size(size)) ? failure(check_size(size)) : from_object(PyTuple_New(size));
}

Result tuple_resize(Object *tuple, ptrdiff_t size)
{
    PyObject *resized = PY(tuple);
    if (_PyTuple_Resize(&resized, size) < 0)
        abort(); /* it has freed the tuple, which core.h does not allow */
    return success((Object *)resized);
}

ptrdiff_t tuple_size(const Object *tuple)
{
    return PyTuple_GET_SIZE(PY(tuple));
}

Result tuple_get(const Object *tuple, ptrdiff_t index)
{
    return in_range(index, tuple_size(tuple))
               ? success((Object *)PyTuple_GET_ITEM(PY(tuple), index))
               : failure(CORE_BAD_INDEX);
}

void tuple_set(Object *tuple, ptrdiff_t index, Object *item)
{
    Py_INCREF(PY(item));
    PyTuple_SET_ITEM(PY(tuple), index, PY(item));
}

Result list_new(ptrdiff_t size)
{
    allow_chores();
    return UNLIKELY(check_size(size)) ? failure(check_size(size)) : from_object(PyList_New(size));
}

/* A free-threaded list's buffer starts with its capacity, for readers that hold no lock. */
static PyObject **buffer_new(ptrdiff_t slots)
{
    Py_ssize_t *block = PyMem_Calloc((size_t)slots + FREE_THREADED, sizeof(PyObject *));
    if (!block)
        abort();
    if (FREE_THREADED)
        *block++ = slots;
    return (PyObject **)block;
}

Result list_new_afresh(ptrdiff_t size)
{
    allow_chores();
    if (UNLIKELY(check_size(size)))
        return failure(check_size(size));
    PyListObject *list = (PyListObject *)PyType_GenericAlloc(&PyList_Type, 0);
    if (list && size > 0) {
        list->ob_item = buffer_new(size);
        list->ob_base.ob_size = list->allocated = size;
    }
    return from_object(PY(list));
}

ptrdiff_t list_size(const Object *list)
{
    return PyList_GET_SIZE(PY(list));
}
ptrdiff_t list_capacity(const Object *list)
{
    return ((const PyListObject *)list)->allocated;
}

Result list_get(const Object *list, ptrdiff_t index)
{
    return in_range(index, list_size(list)) ? success((Object *)PyList_GET_ITEM(PY(list), index))
                                            : failure(CORE_BAD_INDEX);
}

CoreStatus list_set(Object *list, ptrdiff_t index, Object *item)
{
    Result old = list_get(list, index);
    if (old.status == CORE_OK) {
        Py_INCREF(PY(item));
        PyList_SET_ITEM(PY(list), index, PY(item));
        Py_XDECREF(PY(old.object));
    }
    return old.status;
}

/* With a slot to spare, the interpreter's own appends skip the call as well. */
CoreStatus list_append(Object *list, Object *item)
{
    ptrdiff_t size = list_size(list);
    if (UNLIKELY(size >= ((PyListObject *)list)->allocated))
        return from_code(PyList_Append(PY(list), PY(item)));
    Py_INCREF(PY(item));
    PyList_SET_ITEM(PY(list), size, PY(item));
    ((PyVarObject *)list)->ob_size = size + 1;
    return CORE_OK;
}

CoreStatus list_insert(Object *list, ptrdiff_t index, Object *item)
{
    return from_code(PyList_Insert(PY(list), index, PY(item)));
}

Result list_pop(Object *list, ptrdiff_t index)
{
    if (UNLIKELY(!in_range(index, list_size(list))))
        return failure(CORE_BAD_INDEX);
    if (index == list_size(list) - 1)
        return from_object(pop_method(PY(list), NULL, 0));
    PyObject *boxed = PyLong_FromSsize_t(index);
    PyObject *item = boxed ? pop_method(PY(list), &boxed, 1) : NULL;
    Py_XDECREF(boxed);
    return from_object(item);
}

CoreStatus list_remove(Object *list, Object *item)
{
    return from_none(remove_method(PY(list), PY(item)));
}
CoreStatus list_extend(Object *list, Object *other)
{
    return from_none(extend_method(PY(list), PY(other)));
}

CoreStatus list_delete_slice(Object *list, ptrdiff_t low, ptrdiff_t high)
{
    return from_code(PyList_SetSlice(PY(list), low, high, NULL));
}

void list_clear(Object *list)
{
    PyList_Type.tp_clear(PY(list));
}
