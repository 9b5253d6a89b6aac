/* C++'s new and delete on top of malloc, where heap_watch.c sees them. The C++ library's own do
 * call malloc, but jemalloc, mimalloc, tcmalloc and ASan each bring others that do not. They are
 * written in C, under their linker names, so that a C core needs no C++ library. A core that
 * defines its own keeps them. */
#include "core.h"

#include <stdlib.h>

CORE_OPTIONAL void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

static void *or_throw(void *block)
{
    if (!block)
        (throw_bad_alloc ? throw_bad_alloc : abort)();
    return block;
}

static void *try_new(size_t bytes)
{
    return malloc(bytes ? bytes : 1);
}

static void *try_new_aligned(size_t bytes, size_t alignment)
{
    void *block;
    size_t unit = alignment < sizeof block ? sizeof block : alignment;
    return posix_memalign(&block, unit, bytes ? bytes : 1) ? NULL : block;
}

static void *must_new(size_t bytes)
{
    return or_throw(try_new(bytes));
}

static void *must_new_aligned(size_t bytes, size_t alignment)
{
    return or_throw(try_new_aligned(bytes, alignment));
}

static void any_delete(void *block)
{
    free(block);
}

/* Each operator comes for one object and for an array. Further arguments are of no use here. */
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define DEFINE_AS(function, name)                                                                  \
    extern __typeof__(function) name __attribute__((weak, alias(#function)))
#define NEW(parameters, function)                                                                  \
    DEFINE_AS(function, _Znw##parameters);                                                         \
    DEFINE_AS(function, _Zna##parameters)
#define DELETE(parameters)                                                                         \
    DEFINE_AS(any_delete, _Zdl##parameters);                                                       \
    DEFINE_AS(any_delete, _Zda##parameters)

NEW(m, must_new);
NEW(mRKSt9nothrow_t, try_new);
NEW(mSt11align_val_t, must_new_aligned);
NEW(mSt11align_val_tRKSt9nothrow_t, try_new_aligned);
DELETE(Pv);
DELETE(Pvm);
DELETE(PvRKSt9nothrow_t);
DELETE(PvSt11align_val_t);
DELETE(PvmSt11align_val_t);
DELETE(PvSt11align_val_tRKSt9nothrow_t);
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
