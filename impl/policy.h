/* The build's settings. The driver gives each as a -D flag; the defaults are CPython 3.11's.
 * Code tests them with a plain `if`, so every branch is compiled and linted in every build
 * and the optimiser drops the dead one. */
#ifndef POLICY_H
#define POLICY_H

#include <assert.h>

#ifndef POLICY_FREELIST
/* Free lists. 3.11 keeps tuples of 20 items but never takes them back, hence two lengths. */
#define POLICY_FREELIST 1
#define POLICY_MAXFREELIST 2000
#define POLICY_MAXSAVESIZE 20
#define POLICY_MAXREUSESIZE 19
#define POLICY_LISTFREELIST 80
#define POLICY_CLEARS_LIST_HEADERS 1

/* List capacity: see growth.h. A first capacity of 0 leaves it to the rule. */
#define POLICY_GROWTH GROWTH_PY39
#define POLICY_GROWTH_FACTOR 0
#define POLICY_FIRST 0
#define POLICY_SHRINK 2       /* when fewer than 1/this of the slots are used; 0 is never */
#define POLICY_SHRINK_ABOVE 0 /* buffers up to this capacity never shrink */
#define POLICY_ROUNDUP 0
#define POLICY_EXTEND_PRESIZES 1
#define POLICY_LAST_POP_FREES 0

/* Object layout. */
#define POLICY_GC_HEADER_BYTES 16
#define POLICY_TUPLE_HASH_WORDS 0
#endif

/* The small-object pool: see alloc/pymalloc.c. */
#ifndef POLICY_POOL
#define POLICY_POOL 1
#define POLICY_POOL_SERVES_BUFFERS 1
#define POLICY_POOL_BYTES 16384
#define POLICY_POOL_ARENA_BYTES 1048576
#define POLICY_POOL_KEEPS_LAST_ARENA 1
#endif

#ifndef POLICY_COUNTING
#define POLICY_COUNTING 0
#endif

static_assert(POLICY_MAXFREELIST >= 0 && POLICY_LISTFREELIST >= 0, "a cap is a count");
static_assert(POLICY_MAXREUSESIZE <= POLICY_MAXSAVESIZE, "only kept tuples can be reused");
static_assert(POLICY_SHRINK == 0 || POLICY_SHRINK >= 2, "a full list must not shrink");
static_assert(POLICY_GC_HEADER_BYTES >= 16, "the collector's link is two pointers");

#endif
