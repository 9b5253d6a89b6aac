/* The build's settings. The defaults are CPython 3.11's, and a -D flag changes any one of them.
 * Code tests them with a plain `if`, so every branch is compiled and linted in every build
 * and the optimiser drops the dead one. */
#ifndef POLICY_H
#define POLICY_H

/* Free lists. 3.11 keeps tuples of 20 items but never takes them back, hence two lengths. */
#ifndef POLICY_FREELIST
#define POLICY_FREELIST 1
#endif
#ifndef POLICY_MAXFREELIST
#define POLICY_MAXFREELIST 2000
#endif
#ifndef POLICY_MAXSAVESIZE
#define POLICY_MAXSAVESIZE 20
#define POLICY_MAXREUSESIZE 19
#else
#define POLICY_MAXREUSESIZE POLICY_MAXSAVESIZE
#endif
#ifndef POLICY_LISTFREELIST
#define POLICY_LISTFREELIST 80
#endif
#ifndef POLICY_CLEARS_LIST_HEADERS
#define POLICY_CLEARS_LIST_HEADERS 1
#endif

/* List capacity: see growth.h. A first capacity of 0 leaves it to the rule. */
#ifndef POLICY_GROWTH
#define POLICY_GROWTH GROWTH_PY39
#endif
#ifndef POLICY_GROWTH_FACTOR
#define POLICY_GROWTH_FACTOR 1.125
#endif
#ifndef POLICY_GROWTH_CONSTANT
#define POLICY_GROWTH_CONSTANT 6
#endif
#ifndef POLICY_FIRST
#define POLICY_FIRST 0
#endif
#ifndef POLICY_SHRINK
#define POLICY_SHRINK 2 /* when fewer than 1/this of the slots are used; 0 is never */
#endif
#ifndef POLICY_SHRINK_ABOVE
#define POLICY_SHRINK_ABOVE 0 /* buffers up to this capacity never shrink */
#endif
#ifndef POLICY_ROUNDUP
#define POLICY_ROUNDUP 0
#endif
#ifndef POLICY_EXTEND_PRESIZES
#define POLICY_EXTEND_PRESIZES 1
#endif
#ifndef POLICY_LAST_POP_FREES
#define POLICY_LAST_POP_FREES 0
#endif

/* Object layout. */
#ifndef POLICY_GC_HEADER_BYTES
#define POLICY_GC_HEADER_BYTES 16
#endif
#ifndef POLICY_TUPLE_HASH_WORDS
#define POLICY_TUPLE_HASH_WORDS 0
#endif

/* The small-object pool: see alloc/pymalloc.c. */
#ifndef POLICY_POOL
#define POLICY_POOL 1
#endif
#ifndef POLICY_POOL_SERVES_BUFFERS
#define POLICY_POOL_SERVES_BUFFERS 1
#endif
#ifndef POLICY_POOL_BYTES
#define POLICY_POOL_BYTES 16384
#endif
#ifndef POLICY_POOL_ARENA_BYTES
#define POLICY_POOL_ARENA_BYTES 1048576
#endif
#ifndef POLICY_POOL_KEEPS_LAST_ARENA
#define POLICY_POOL_KEEPS_LAST_ARENA 1
#endif

#endif
