/* From a variant to its workers' objects. */
#pragma once

#include "plan/variant.h"

typedef enum {
    WORKER_TIMED,
    WORKER_PLAIN,     /* the timed objects under Google Benchmark's own main */
    WORKER_INSPECTOR, /* counts, explains and checks */
    WORKER_SANITIZED, /* the inspector under ASan and UBSan, or with threads under TSan */
} WorkerKind;

/* Compiled objects, ready to be linked in any layout. */
typedef struct {
    Words *objects;
    Words *link_command;
    char *fingerprint; /* of all that goes into the link */
} Recipe;

/* Compiles whatever is not cached. `workload` is a user's source file, or NULL. */
Recipe *recipe_new(const Variant *variant, WorkerKind kind, const char *workload, GError **error);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

enum { NO_LAYOUT = -1 };

/* The path of the executable in layout number `layout`. Thread-safe. */
char *recipe_link(const Recipe *recipe, int layout, GError **error);

/* Both steps, for a worker that is needed once. */
char *build_worker(const Variant *variant, WorkerKind kind, GError **error);

/* Whether the variant is another executable without this key, or cannot be built without it. */
bool key_changes_worker(const Variant *variant, const char *key);

/* The whole environment of the variant's workers. They inherit nothing that could steer an
 * allocator. */
Words *worker_environment(const Variant *variant);
