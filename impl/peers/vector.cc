// Lists as std::vector, kept inside the list object.
#include "alloc/memory.h"

#include <cstdlib>
#include <vector>

CoreCounters core_counters = {CORE_COUNTS_BUFFERS};

namespace
{

// std::allocator under another name, so that `alloc` applies and the calls are counted.
template <class T> struct Allocator : std::allocator<T> {
    template <class U> struct rebind {
        using other = Allocator<U>;
    };

    T *allocate(size_t count)
    {
        void *block = memory_allocate(FOR_BUFFER, count * sizeof(Object *));
        if (!block)
            std::abort();
        return static_cast<T *>(block);
    }

    void deallocate(T *block, size_t count)
    {
        memory_free(FOR_BUFFER, block, count * sizeof(Object *));
    }
};

using Items = std::vector<Object *, Allocator<Object *>>;

// A vector never reallocs: growing copies every item.
void count_growth(Items *items, size_t added)
{
    if (items->size() + added > items->capacity())
        COUNT(bytes_moved, items->size() * sizeof(Object *));
}

void count_shift(Items *items, ptrdiff_t from)
{
    COUNT(bytes_moved, (items->size() - static_cast<size_t>(from)) * sizeof(Object *));
}

void items_push(Items *items, Object *item)
{
    count_growth(items, 1);
    items->push_back(item);
}

void items_insert(Items *items, ptrdiff_t index, Object *item)
{
    count_shift(items, items->size() == items->capacity() ? 0 : index);
    items->insert(items->begin() + index, item);
}

void items_add(Items *items, ptrdiff_t count)
{
    count_growth(items, static_cast<size_t>(count));
    items->resize(items->size() + static_cast<size_t>(count));
}

void items_erase(Items *items, ptrdiff_t low, ptrdiff_t count)
{
    count_shift(items, low + count);
    items->erase(items->begin() + low, items->begin() + low + count);
}

} // namespace

#define ITEMS_ARE_INDEPENDENT
#include "peers/library_core.h"

ptrdiff_t list_capacity(const Object *list)
{
    return static_cast<ptrdiff_t>(items_of(list)->capacity());
}
