/* From a variant to its executables. */
#ifndef RECIPE_H
#define RECIPE_H

#include "plan/variant.h"

typedef enum {
    WORKER_TIMED,
    WORKER_PLAIN,     /* the timed objects under Google Benchmark's own main */
    WORKER_INSPECTOR, /* counts, explains and checks */
    WORKER_SANITIZED, /* the inspector under ASan and UBSan, which bring their own malloc */
} WorkerKind;

/* Compiled objects, ready to be linked in any layout. */
typedef struct {
    Words *objects;
    Words *link_flags;
    char *functions; /* in the objects, one a line; found at the first link with a layout */
} Recipe;

/* False, with what to install, if the variant's base or allocator is not on this machine. */
bool variant_check_installed(const Variant *variant, GError **error);

/* Compiles whatever is not cached. `workload` is a user's source file, or NULL. */
Recipe *recipe_new(const Variant *variant, WorkerKind kind, const char *workload, GError **error);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

enum { NO_LAYOUT = -1 };

/* The path of the executable in layout number `layout`. */
char *recipe_link(Recipe *recipe, int layout, GError **error);

/* Both steps, for a worker that is needed once. */
char *build_worker(const Variant *variant, WorkerKind kind, GError **error);

/* The flags that every timed object is compiled with, as a shell would take them. */
char *timed_flags_text(void);

/* One of bench/python/'s extension modules, for this interpreter. */
char *build_python_module(const char *source, const char *program, GError **error);

#endif
