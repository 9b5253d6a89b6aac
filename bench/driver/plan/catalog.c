#include "plan/catalog.h"

#include "policy.h"

#include <glib.h>

#define MODEL                                                                                      \
    "object.c items.c tuple.c list.c sort.c", TAKES_POLICY | TAKES_ALLOC | TAKES_POOL | TAKES_SOURCE

/* policy.h is 3.11. */
#define UP_TO_3_10 "MAXSAVESIZE=19"
#define UP_TO_3_9 UP_TO_3_10 " EXTEND_PRESIZES=0 POOL_BYTES=4096 POOL_ARENA_BYTES=262144"
#define UP_TO_3_8 UP_TO_3_9 " GROWTH=GROWTH_PY27 POOL_KEEPS_LAST_ARENA=0"
#define FROM_3_12 "MAXSAVESIZE=20 LAST_POP_FREES=1"
#define FROM_3_14 FROM_3_12 " TUPLE_HASH_WORDS=1"

const Base bases[] = {
    {"py2.7", "32-byte collector header; list buffers bypass the pool", MODEL,
     UP_TO_3_8 " GC_HEADER_BYTES=32 POOL_SERVES_BUFFERS=0 CLEARS_LIST_HEADERS=0"},
    {"py3.8", "16-byte collector header; small list buffers come from the pool", MODEL, UP_TO_3_8},
    {"py3.9", "capacities in multiples of 4; the last empty arena is kept", MODEL, UP_TO_3_9},
    {"py3.10", "16 KiB pools; extending a new list adds no headroom", MODEL, UP_TO_3_10},
    {"py3.11", "keeps 20-item tuples, but never reuses them", MODEL},
    {"py3.12", "reuses 20-item tuples; popping the only item frees the buffer", MODEL, FROM_3_12},
    {"py3.13", "as 3.12", MODEL, FROM_3_12},
    {"py3.14", "tuples cache their hash in 8 more bytes", MODEL, FROM_3_14},
    {"py3.15", "buffers of up to 32 slots never shrink", MODEL, FROM_3_14 " SHRINK_ABOVE=32"},

    {"tuned", "our fastest core", "tuned", TAKES_SOURCE},
    {"cpython", "the real interpreter, through its C API", "peers/cpython.c",
     TAKES_ALLOC | TAKES_POOL | TAKES_PYTHON},
    {"vector", "lists are std::vector", "peers/vector.cc", TAKES_ALLOC | TAKES_POOL, "POOL=0"},
    {"gptrarray",
     "lists are GLib's GPtrArray",
     "peers/gptrarray.c",
     TAKES_ALLOC,
     "POOL=0",
     {"glib.h", "libglib2.0-dev"},
     "glib-2.0",
     "G_SLICE=always-malloc"},
    {"stb_ds",
     "lists are stb_ds arrays",
     "peers/stb_ds.c",
     TAKES_ALLOC | TAKES_POOL,
     "POOL=0",
     {"stb/stb_ds.h", "libstb-dev"}},
    {"small_vector",
     "lists are Boost small_vectors, over boost::pool",
     "peers/small_vector.cc",
     TAKES_ALLOC,
     "POOL=0",
     {"boost/version.hpp", "libboost-dev"}},
    {"floor", "stores nothing: the cost of the calls and the workload", "peers/floor.c",
     STORES_NOTHING},
    {0}};

const Base user_base = {"FILE.c", "your own implementation of core.h: C or C++, a file or a folder",
                        "", TAKES_POLICY | TAKES_ALLOC | TAKES_POOL, "POOL=0"};

const Base program_base = {"a program", "a whole command, under `verify`", "",
                           IS_PROGRAM | TAKES_POLICY | TAKES_ALLOC | TAKES_POOL | TAKES_PYTHON |
                               TAKES_SOURCE};

const Allocator allocators[] = {
    {"glibc", "libc.so", NULL, "alloc/malloc.c"},
    {"jemalloc", "libjemalloc", "-ljemalloc", "alloc/jemalloc.c",
     .needs = {"jemalloc/jemalloc.h", "libjemalloc-dev"}, "MALLOC_CONF"},
    {"mimalloc", "libmimalloc", "-lmimalloc", "alloc/malloc.c",
     .needs = {"mimalloc.h", "libmimalloc-dev"}, "MIMALLOC_"},
    {"tcmalloc", "libtcmalloc", "-ltcmalloc_minimal", "alloc/malloc.c",
     .needs = {"gperftools/tcmalloc.h", "libgoogle-perftools-dev"}, "TCMALLOC_"},
    {0}};

const Allocator user_allocator = {"PATH", .source = "alloc/malloc.c"};

/* A preset's name is a growth rule too. */
const Choice growth_rules[] = {
    {"exact", "GROWTH_EXACT", "no spare slots"},
    {"java", "GROWTH_JAVA", "ArrayList: 10, then half as much again"},
    {"go", "GROWTH_GO", "slices: double to 256, then tapering, in size classes"},
    {"rust", "GROWTH_RUST", "Vec: 4, then double"},
    {"folly", "GROWTH_FOLLY", "fbvector: 8, then double, but 1.5 from 4 to 128 KiB"},
    {"v8", "GROWTH_V8", "arrays: half as much again, plus 16"},
    {"ruby", "GROWTH_RUBY", "Array: 3, 20, then half the capacity more"},
    {0}};

static const Choice on_or_off[] = {{"on", "1"}, {"off", "0"}, {0}};
static const Choice shrink_rules[] = {{"half", "2"}, {"quarter", "4"}, {"never", "0"}, {0}};

#define POLICY(macro) TAKES_POLICY, #macro, G_STRINGIFY(macro)

const Key keys[] = {
    {"freelist", "off compiles the tuple and list free lists out", KEY_CHOICE,
     POLICY(POLICY_FREELIST), .choices = on_or_off},
    {"maxfreelist", "tuples kept for each length", KEY_COUNT, POLICY(POLICY_MAXFREELIST), 0,
     1000000000, .tried = "0,16,256,2000,10000,100000,10000000"},
    {"maxsavesize", "the longest tuple kept", KEY_COUNT, POLICY(POLICY_MAXSAVESIZE), 0, 256,
     .tried = "4,32,256"},
    {"listfreelist", "list headers kept", KEY_COUNT, POLICY(POLICY_LISTFREELIST), 0, 10000000},
    {"growth", "how a full list grows", KEY_GROWTH, POLICY(POLICY_GROWTH),
     .tried = "1.25+6,1.5+6,1.75+6,2+6,4"},
    {"first", "slots in a list's first buffer", KEY_COUNT, POLICY(POLICY_FIRST), 1, 1000000,
     .tried = "1,2,4,8,16"},
    {"shrink", "how empty a list gets before it shrinks", KEY_CHOICE, POLICY(POLICY_SHRINK),
     .choices = shrink_rules, .tried = "half,quarter,never"},
    {"roundup", "use every slot of the block that the allocator gave", KEY_CHOICE,
     POLICY(POLICY_ROUNDUP), .choices = on_or_off},
    {"alloc", "what serves memory", KEY_ALLOCATOR, TAKES_ALLOC, "POLICY_POOL",
     G_STRINGIFY(POLICY_POOL),
     .tried = "pymalloc,glibc,jemalloc,mimalloc,tcmalloc,pymalloc+jemalloc,pymalloc+mimalloc,"
              "pymalloc+tcmalloc"},
    {"python", "the interpreter behind cpython, or to run a program with", KEY_COMMAND,
     TAKES_PYTHON},
    {"exe", "a replacement for a program's first word", KEY_COMMAND, IS_PROGRAM},
    {"source", "an edited copy of impl/; for a program, CPython's source, or `system`", KEY_PATH,
     TAKES_SOURCE},
    {"patch", "a diff to apply to CPython's source", KEY_PATH, IS_PROGRAM},
    {"configure", "arguments for CPython's configure", KEY_TEXT, IS_PROGRAM},
    {"rev", "the git revision of its files", KEY_TEXT},
    {"cc", "its compiler", KEY_COMMAND},
    {"cflags", "further flags for that", KEY_TEXT},
    {"libs", "libraries to link", KEY_TEXT},
    {"define.NAME", "a macro of your own", KEY_TEXT},
    {"env.NAME", "a variable for this variant's workers alone", KEY_TEXT},
    {"name", "the label in tables and charts", KEY_TEXT},
    {0}};
