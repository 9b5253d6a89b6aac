#include "plan/catalog.h"

#include <stddef.h>

#define MODEL                                                                                      \
    .sources = "object.c items.c tuple.c list.c sort.c",                                           \
    .traits = TAKES_POLICY | TAKES_ALLOC | TAKES_POOL | COUNTS_MEMORY | COUNTS_FREE_LISTS |        \
              SURVIVES_NO_MEMORY

/* The presets read as a history: each gives only what changed since the one before. */
const Base bases[] = {
    {"py2.7", "32-byte collector header; list buffers bypass the pool", MODEL,
     .policy = "FREELIST=1 MAXFREELIST=2000 MAXSAVESIZE=19 MAXREUSESIZE=19 LISTFREELIST=80 "
               "CLEARS_LIST_HEADERS=0 GROWTH=GROWTH_PY27 GROWTH_FACTOR=0 FIRST=0 SHRINK=2 "
               "SHRINK_ABOVE=0 ROUNDUP=0 EXTEND_PRESIZES=0 LAST_POP_FREES=0 GC_HEADER_BYTES=32 "
               "TUPLE_HASH_WORDS=0 POOL=1 POOL_SERVES_BUFFERS=0 POOL_BYTES=4096 "
               "POOL_ARENA_BYTES=262144 POOL_KEEPS_LAST_ARENA=0"},
    {"py3.8", "16-byte collector header; small list buffers come from the pool", MODEL,
     .policy = "GC_HEADER_BYTES=16 POOL_SERVES_BUFFERS=1 CLEARS_LIST_HEADERS=1"},
    {"py3.9", "capacities in multiples of 4; the last empty arena is kept", MODEL,
     .policy = "GROWTH=GROWTH_PY39 POOL_KEEPS_LAST_ARENA=1"},
    {"py3.10", "16 KiB pools; extending a new list adds no headroom", MODEL,
     .policy = "EXTEND_PRESIZES=1 POOL_BYTES=16384 POOL_ARENA_BYTES=1048576"},
    {"py3.11", "keeps 20-item tuples, but never reuses them", MODEL, .policy = "MAXSAVESIZE=20"},
    {"py3.12", "reuses 20-item tuples; popping the only item frees the buffer", MODEL,
     .policy = "MAXREUSESIZE=20 LAST_POP_FREES=1"},
    {"py3.13", "as 3.12", MODEL},
    {"py3.14", "tuples cache their hash in 8 more bytes", MODEL, .policy = "TUPLE_HASH_WORDS=1"},
    {"py3.15", "buffers of up to 32 slots never shrink", MODEL, .policy = "SHRINK_ABOVE=32"},

    {"tuned", "our fastest core",
     "tuned/objects.c tuned/release.c tuned/lists.c tuned/segments.c tuned/sort.c tuned/watch.c "
     "tuned/heap.c tuned/pages.c",
     SURVIVES_NO_MEMORY, .policy = "POOL=0"},
    {"cpython", "the real interpreter, through its C API", "peers/cpython.c",
     TAKES_ALLOC | TAKES_POOL | TAKES_PYTHON, .policy = "POOL=1"},
    {"vector", "lists are std::vector", "peers/vector.cc", TAKES_ALLOC | TAKES_POOL | COUNTS_MEMORY,
     .policy = "POOL=0"},
    {"gptrarray", "lists are GLib's GPtrArray", "peers/gptrarray.c", TAKES_ALLOC,
     .needs = {"glib.h", "libglib2.0-dev"}, .pkg_config = "glib-2.0",
     .environment = "G_SLICE=always-malloc"},
    {"stb_ds", "lists are stb_ds arrays", "peers/stb_ds.c",
     TAKES_ALLOC | TAKES_POOL | COUNTS_MEMORY, .needs = {"stb/stb_ds.h", "libstb-dev"}},
    {"floor", "stores nothing: the cost of the calls and the workload", "peers/floor.c",
     STORES_NOTHING},
    {0}};

const Base user_base = {"FILE.c", "your own implementation of core.h", "",
                        TAKES_POLICY | TAKES_ALLOC | TAKES_POOL | SURVIVES_NO_MEMORY,
                        .policy = "POOL=0"};

const Allocator allocators[] = {
    {"glibc", "libc.so", .source = "alloc/malloc.c"},
    {"jemalloc",
     "libjemalloc",
     "-ljemalloc",
     "alloc/jemalloc.c",
     {"jemalloc/jemalloc.h", "libjemalloc-dev"}},
    {"mimalloc", "libmimalloc", "-lmimalloc", "alloc/malloc.c", {"mimalloc.h", "libmimalloc-dev"}},
    {"tcmalloc",
     "libtcmalloc",
     "-ltcmalloc_minimal",
     "alloc/malloc.c",
     {"gperftools/tcmalloc.h", "libgoogle-perftools-dev"}},
    {0}};

const Allocator user_allocator = {"PATH", .source = "alloc/malloc.c"};

/* A preset's name is a growth rule too. */
const NamedRule growth_rules[] = {
    {"exact", "no spare slots", "GROWTH=GROWTH_EXACT"},
    {"java", "ArrayList: 10, then half as much again", "GROWTH=GROWTH_JAVA"},
    {"go", "slices: double to 256, then tapering, in size classes", "GROWTH=GROWTH_GO"},
    {"rust", "Vec: 4, then double", "GROWTH=GROWTH_RUST"},
    {"folly", "fbvector: 8, then double, but 1.5 from 4 to 128 KiB", "GROWTH=GROWTH_FOLLY"},
    {"v8", "arrays: half as much again, plus 16", "GROWTH=GROWTH_V8"},
    {"ruby", "Array: 3, 20, then half the capacity more", "GROWTH=GROWTH_RUBY"},
    {0}};
