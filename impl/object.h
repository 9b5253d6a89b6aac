/* What the model's objects have in common: a counted header in CPython's layout, and for
 * containers the collector's link just ahead of it. Private to the model. */
#ifndef OBJECT_H
#define OBJECT_H

#include "core.h"
#include "policy.h"
#include "result.h"

typedef struct {
    ObjectKind kind;
    void (*destroy)(Object *object);
} Type;

struct Object {
    ptrdiff_t references;
    const Type *type;
    ptrdiff_t size; /* items of a container, bytes of a string */
};

static inline void retain(Object *object)
{
    object->references++;
}

/* A call of its own, as _Py_Dealloc is, so that every release need not hold its code. */
void object_destroy(Object *object);

/* Accepts NULL, which is what an empty slot holds. */
static inline void release(Object *object)
{
    if (object && --object->references == 0)
        object_destroy(object);
}

/* Last item first, as CPython does it. */
static inline void release_all(Object **items, ptrdiff_t count)
{
    while (--count >= 0)
        release(items[count]);
}

/* Gives an object its first reference, whether it is fresh or comes off a free list. */
void object_revive(Object *object);

bool items_equal(const Object *left, const Object *right);

/* A container's block. `bytes` leaves out the link; the result is untracked. */
Object *container_allocate(const Type *type, size_t bytes);
Object *container_resize(Object *container, size_t old_bytes, size_t bytes);
void container_free(Object *container, size_t bytes);

/* Every live container is on one ring, where a cycle collector would look for it. */
void container_track(Object *container);
void container_untrack(Object *container);

/* Bracket a container's destructor, once it is untracked. If the first returns false, the
 * stack is too deep: the destructor returns at once, and is called again from higher up. */
bool destruction_begin(Object *container);
void destruction_end(void);
/* They apply only to the type's own destructor; in CPython a subclass's has done it already. */
bool is_own_destructor(const Object *container, void (*destroy)(Object *));

void tuple_clear_free_lists(void);
void list_clear_free_list(void);

#endif
