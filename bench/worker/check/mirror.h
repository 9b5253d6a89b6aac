/* The model that a core is compared with: each live object's twin, as a plain array. */
#ifndef MIRROR_H
#define MIRROR_H

#include "core.h"

enum { MIRROR_ITEMS = 600, MIRROR_VARIABLES = 12 };

typedef struct Mirror {
    Object *object;
    ObjectKind kind;
    int level; /* holds only lower levels, so no cycle can form; items are level 0 */
    int value;
    int references; /* as of the last comparison; 0 marks a twin that is free for reuse */
    ptrdiff_t size;
    struct Mirror *items[MIRROR_ITEMS];
} Mirror;

/* The references that the suite itself owns. May be NULL. */
extern Mirror *variables[MIRROR_VARIABLES];

/* Returns NULL if too many objects are alive. */
Mirror *mirror_unused(void);

/* Replaces `removed` items at `index` with `added` others. */
void mirror_splice(Mirror *list, ptrdiff_t index, ptrdiff_t removed, Mirror *const *items,
                   ptrdiff_t added);

/* The text of a string whose twin has this value. */
const char *mirror_text(int value);

/* Fails the check unless every reachable object has its twin's kind, contents and count. */
void mirror_compare(void);

#endif
