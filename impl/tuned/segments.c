/* Segment n starts at slot n * SEGMENT_SLOTS. After the last that the buffer could hold comes a
 * table of bounds: segment n has the items from bounds[n] up to bounds[n + 1]. */
#include "segments.h"

enum { SEGMENT_SLOTS = 512, FILLED_SLOTS = 384 };
/* Bounds are changed a whole group at a time, which compilers turn into vector instructions. */
enum { BOUNDS_AT_ONCE = 8 };

static size_t lesser(size_t left, size_t right)
{
    return left < right ? left : right;
}

static size_t most_segments(const List *list)
{
    return (list->spread.capacity - BOUNDS_AT_ONCE) / (SEGMENT_SLOTS + 1);
}

static Ref *segment_at(const List *list, size_t segment)
{
    return list->items + segment * SEGMENT_SLOTS;
}

static uint32_t *bounds_of(const List *list)
{
    return segment_at(list, most_segments(list));
}

/* With an eighth more segments than are needed, for appends. */
size_t segments_capacity(size_t size)
{
    return ((size + size / 8) / FILLED_SLOTS + 1) * (SEGMENT_SLOTS + 1) + BOUNDS_AT_ONCE;
}

void segments_spread(List *list)
{
    size_t size = list->size;
    list->spread.size = list->size;
    list->spread.capacity = list->front + list->room;
    list->spread.segments = (uint32_t)((size + FILLED_SLOTS - 1) / FILLED_SLOTS);
    if (list->front)
        list->items = memmove(list_buffer(list), list->items, size * sizeof(Ref));
    list->front = list->size = list->room = 0;
    list->credit = (uint32_t)(size / SLOTS_MOVED_PER_SEARCH);
    set_tag(&list->head, TAG_SPREAD_LIST);

    uint32_t *bounds = bounds_of(list);
    bounds[list->spread.segments] = (uint32_t)size;
    for (size_t i = list->spread.segments; i-- > 0;) {
        bounds[i] = (uint32_t)(i * FILLED_SLOTS);
        memmove(segment_at(list, i), list->items + bounds[i],
                (bounds[i + 1] - bounds[i]) * sizeof(Ref));
    }
}

void segments_gather(List *list)
{
    if (!is_spread(list))
        return;
    const uint32_t *bounds = bounds_of(list);
    for (size_t i = 0; i < list->spread.segments; i++)
        memmove(list->items + bounds[i], segment_at(list, i),
                (bounds[i + 1] - bounds[i]) * sizeof(Ref));
    list->size = list->spread.size;
    list->room = list->spread.capacity;
    list->credit = 0;
    set_tag(&list->head, TAG_BUFFERED_LIST);
}

/* The last segment that starts at or before `index`. */
static size_t search(const List *list, size_t index)
{
    const uint32_t *bounds = bounds_of(list);
    size_t found = 0;
    for (size_t count = list->spread.segments; count > 1; count -= count / 2)
        found = bounds[found + count / 2] <= index ? found + count / 2 : found;
    return found;
}

/* Pays for a search, out of what was earned before and these saved moves. False if it cannot. */
static bool pay(List *list, size_t saved_moves)
{
    size_t credit = list->credit + saved_moves / SLOTS_MOVED_PER_SEARCH;
    if (credit > 0)
        list->credit = (uint32_t)lesser(credit - 1, list->spread.size / SLOTS_MOVED_PER_SEARCH);
    return credit > 0;
}

Ref *segments_find(List *list, size_t index)
{
    if (!pay(list, 0)) {
        segments_gather(list);
        return list->items + index;
    }
    size_t segment = search(list, index);
    return segment_at(list, segment) + (index - bounds_of(list)[segment]);
}

/* A `change` below 0 wraps round. */
static void resize_segment(List *list, size_t segment, uint32_t change)
{
    uint32_t *bounds = bounds_of(list);
    for (size_t i = segment + 1, last = list->spread.segments; i <= last; i += BOUNDS_AT_ONCE)
        for (size_t j = 0; j < BOUNDS_AT_ONCE; j++)
            bounds[i + j] += change;
    list->spread.size += change;
}

Ref *segments_open(List *list, size_t index, size_t count)
{
    uint32_t *bounds = bounds_of(list);
    size_t after = list->spread.size - index;
    size_t segment = after ? search(list, index) : list->spread.segments - 1;
    if (!after && index - bounds[segment] >= FILLED_SLOTS && segment + 1 < most_segments(list)) {
        segment = list->spread.segments++;
        bounds[segment + 1] = bounds[segment];
    }
    size_t filled = bounds[segment + 1] - bounds[segment];
    if (filled + count > SEGMENT_SLOTS || !pay(list, lesser(index, after))) {
        segments_gather(list);
        return NULL;
    }
    Ref *gap = segment_at(list, segment) + (index - bounds[segment]);
    memmove(gap + count, gap, (bounds[segment + 1] - index) * sizeof(Ref));
    resize_segment(list, segment, (uint32_t)count);
    return gap;
}

void segments_cut(List *list, size_t index, size_t count, Ref *cut)
{
    const uint32_t *bounds = bounds_of(list);
    bool paid = pay(list, lesser(index, list->spread.size - index - count));
    while (count > 0) {
        size_t segment = search(list, index);
        size_t onwards = bounds[segment + 1] - index;
        size_t piece = lesser(count, onwards);
        Ref *gap = segment_at(list, segment) + (index - bounds[segment]);
        memcpy(cut, gap, piece * sizeof(Ref));
        memmove(gap, gap + piece, (onwards - piece) * sizeof(Ref));
        resize_segment(list, segment, -(uint32_t)piece);
        cut += piece;
        count -= piece;
    }
    if (!paid || list->spread.size < (size_t)list->spread.segments * (SEGMENT_SLOTS / 4))
        segments_gather(list);
}
