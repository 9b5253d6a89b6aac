/* A merge sort from the bottom up. The comparison may reach back into the list, so for the
 * duration the list is an empty one with no room: any addition gives it a buffer, which shows. */
#include "segments.h"

typedef struct {
    ObjectLess less;
    void *context;
} Order;

static bool comes_before(Order order, Ref left, Ref right)
{
    return order.less(slot_item(left).object, slot_item(right).object, order.context);
}

/* Merges each two neighbouring runs of `run` items. Ties go to the left run. */
static void merge_runs(Order order, Ref *to, const Ref *from, size_t size, size_t run)
{
    for (size_t out = 0; out < size;) {
        size_t middle = out + run < size ? out + run : size;
        size_t end = middle + run < size ? middle + run : size;
        for (size_t left = out, right = middle; out < end; out++) {
            bool from_right =
                left == middle || (right < end && comes_before(order, from[right], from[left]));
            to[out] = from[from_right ? right++ : left++];
        }
    }
}

CoreStatus list_sort(Object *object, ObjectLess less, void *context)
{
    List *list = as_list(object);
    segments_gather(list);
    size_t size = list->size;
    if (size < 2)
        return CORE_OK;
    Ref *merged = block_allocate(BUFFERS, size * sizeof(Ref));
    if (!merged)
        return CORE_NO_MEMORY;
    List taken = *list;
    Ref *items = has_buffer(&taken) ? taken.items : taken.inline_items;
    set_tag(object, TAG_INLINE_LIST);
    start_inline(list, 0);
    list->room = 0;

    for (size_t run = 1; run < size; run *= 2) {
        merge_runs((Order){less, context}, merged, items, size, run);
        memcpy(items, merged, size * sizeof(Ref));
    }
    block_free(merged);

    bool modified = list_capacity(object) != -1;
    list_clear(object);
    set_tag(object, tag_of(&taken.head));
    taken.head = *object; /* the comparison may have changed its count */
    *list = taken;
    return modified ? CORE_MODIFIED : CORE_OK;
}
