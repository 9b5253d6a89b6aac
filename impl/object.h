/* What the model's objects have in common: a counted header in CPython's layout, and for
 * containers the collector's link just ahead of it. Private to the model. */
#ifndef OBJECT_H
#define OBJECT_H

#include "core.h"
#include "policy.h"
#include "result.h"

/* A core is optimised as a whole, so a compiler would fold these few lines into one another and
 * outrun CPython by a third. This marks what is a call there, and hides its insides from callers.
 */
#if __has_attribute(noipa)
#define CPYTHON_CALL __attribute__((noipa))
#else
#define CPYTHON_CALL OUT_OF_LINE
#endif

typedef struct {
    ObjectKind kind;
    void (*destroy)(Object *object);
} Type;

struct Object {
    ptrdiff_t references;
    const Type *type;
    ptrdiff_t size; /* items of a container, bytes of a string */
};

/* Free-threaded CPython makes the same test at every change of a count. */
static inline bool is_immortal(const Object *object)
{
    return CORE_THREADS && UNLIKELY(object->references == 0);
}

static inline void retain(Object *object)
{
    if (!is_immortal(object))
        object->references++;
}

/* _Py_Dealloc: every release need not hold its code. */
CPYTHON_CALL void object_destroy(Object *object);

/* Accepts NULL, which is what an empty slot holds. */
static inline void release(Object *object)
{
    if (object && !is_immortal(object) && --object->references == 0)
        object_destroy(object);
}

/* Last item first, as CPython does it. */
static inline void release_all(Object **items, ptrdiff_t count)
{
    while (--count >= 0)
        release(items[count]);
}

/* Gives an object its first reference, whether it is fresh or comes off a free list:
 * _Py_NewReference. */
CPYTHON_CALL void object_revive(Object *object);

CPYTHON_CALL bool items_equal(const Object *left, const Object *right);

/* A container's block. `bytes` leaves out the link; the result is untracked.
 * PyObject_GC_NewVar, PyObject_GC_Resize and PyObject_GC_Del. */
CPYTHON_CALL Object *container_allocate(const Type *type, size_t bytes);
CPYTHON_CALL Object *container_resize(Object *container, size_t old_bytes, size_t bytes);
CPYTHON_CALL void container_free(Object *container, size_t bytes);

/* Every live container is on one ring, where a cycle collector would look for it. CPython
 * links one with a macro, and unlinks it with PyObject_GC_UnTrack. With threads there is no ring,
 * as there is none in free-threaded CPython. */
void container_track(Object *container);
CPYTHON_CALL void container_untrack(Object *container);

/* What CPython keeps for each thread, and fetches with PyThreadState_Get. */
typedef struct ThreadState ThreadState;
CPYTHON_CALL ThreadState *thread_state(void);

/* Bracket a container's destructor, once it is untracked. If the first returns false, the
 * stack is too deep: the destructor returns at once, and is called again from higher up.
 * These three are the trashcan's _PyTrash_begin, _PyTrash_end and _PyTrash_cond. */
CPYTHON_CALL bool destruction_begin(ThreadState *thread, Object *container);
CPYTHON_CALL void destruction_end(ThreadState *thread);
/* They apply only to the type's own destructor; in CPython a subclass's has done it already. */
CPYTHON_CALL bool is_own_destructor(const Object *container, void (*destroy)(Object *));

void tuple_clear_free_lists(void);
void list_clear_free_list(void);

#endif
