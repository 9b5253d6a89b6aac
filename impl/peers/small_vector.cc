// Lists as Boost's small_vector, set up for speed: five slots inside the list, then a buffer that
// doubles, and a boost::pool for each small size of object or buffer. A pool never shrinks.
//
// A pool also keeps whatever its own thread frees, so a thread that only makes things would never
// get a block back. With threads, pools are therefore left out unless USES_POOLS is defined as 1.
#include "result.h"

extern "C" {
#include "alloc/memory.h"
}

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/pool/pool.hpp>
#include <cstdlib>
#include <new>

#ifndef USES_POOLS
#define USES_POOLS (!CORE_THREADS)
#endif

namespace
{

constexpr size_t inline_slots = 5, first_buffer_slots = 16;
constexpr size_t grain_bytes = 8, largest_pooled_bytes = 512;
constexpr size_t pool_count = largest_pooled_bytes / grain_bytes;

// Where pools get their memory, so that `alloc` applies.
struct PoolSource {
    using size_type = size_t;
    using difference_type = ptrdiff_t;

    static char *malloc(size_t bytes) { return static_cast<char *>(system_allocate(bytes)); }

    // Never called, as no pool is destroyed.
    static void free(char *block) { std::free(block); }
};

struct Pool : boost::pool<PoolSource> {
    using pool::pool;

    // The fast half of malloc(), so that callers need no stack frame.
    void *take() { return store().empty() ? nullptr : store().malloc(); }
};

// Raw memory: a thread_local with a constructor is tested at every use.
alignas(Pool) PER_THREAD char pools[pool_count][sizeof(Pool)];

CoreStatus start_pools()
{
    for (size_t i = 0; i < pool_count; i++)
        new (pools[i]) Pool((i + 1) * grain_bytes);
    return CORE_OK;
}

[[maybe_unused]] const CoreStatus first_thread_started = start_pools();

bool is_pooled(size_t bytes)
{
    return USES_POOLS && bytes <= largest_pooled_bytes;
}

Pool &pool_for(size_t bytes)
{
    return *std::launder(reinterpret_cast<Pool *>(pools[(bytes - 1) / grain_bytes]));
}

OUT_OF_LINE void *allocate_slowly(size_t bytes)
{
    return is_pooled(bytes) ? pool_for(bytes).malloc() : system_allocate(bytes);
}

inline void *pooled_allocate(size_t bytes)
{
    if (!USES_POOLS)
        return system_allocate(bytes);
    void *block = LIKELY(is_pooled(bytes)) ? pool_for(bytes).take() : nullptr;
    return LIKELY(block) ? block : allocate_slowly(bytes);
}

inline void pooled_free(void *block, size_t bytes)
{
    if (LIKELY(is_pooled(bytes)))
        pool_for(bytes).free(block);
    else
        system_free(block, bytes);
}

template <class T> struct Allocator {
    using value_type = T;

    Allocator() = default;
    template <class U> Allocator(const Allocator<U> &) {}

    T *allocate(size_t count)
    {
        void *block = pooled_allocate(count * sizeof(Object *));
        if (!block)
            std::abort();
        return static_cast<T *>(block);
    }

    void deallocate(T *block, size_t count) { pooled_free(block, count * sizeof(Object *)); }
};

using Items = boost::container::small_vector<Object *, inline_slots, Allocator<Object *>>;

void items_start(Items *items)
{
    new (items) Items;
}
void items_free(Items *items)
{
    items->~Items();
}
Object **items_data(Items *items)
{
    return items->data();
}
ptrdiff_t items_size(Items *items)
{
    return static_cast<ptrdiff_t>(items->size());
}
void items_pop(Items *items)
{
    items->pop_back();
}

// Left to itself, the library grows by three fifths.
inline void make_room(Items *items, size_t added)
{
    size_t needed = items->size() + added;
    if (UNLIKELY(needed > items->capacity()))
        items->reserve(std::max({needed, 2 * items->capacity(), first_buffer_slots}));
}

OUT_OF_LINE void grow_and_push(Items *items, Object *item)
{
    make_room(items, 1);
    items->push_back(item);
}

inline void items_push(Items *items, Object *item)
{
    if (LIKELY(items->size() < items->capacity()))
        items->push_back(item);
    else
        grow_and_push(items, item);
}

void items_insert(Items *items, ptrdiff_t index, Object *item)
{
    make_room(items, 1);
    items->insert(items->begin() + index, item);
}

void items_add(Items *items, ptrdiff_t count)
{
    make_room(items, static_cast<size_t>(count));
    items->resize(items->size() + static_cast<size_t>(count), boost::container::default_init);
}

void items_erase(Items *items, ptrdiff_t low, ptrdiff_t count)
{
    items->erase(items->begin() + low, items->begin() + low + count);
}

} // namespace

#define memory_allocate(use, bytes) pooled_allocate(bytes)
#define memory_free(use, block, bytes) pooled_free(block, bytes)
#include "peers/library_core.h"

CoreStatus core_enter_thread(void)
{
    return start_pools();
}

ptrdiff_t list_capacity(const Object *list)
{
    return static_cast<ptrdiff_t>(items_of(list)->capacity());
}
