/* The tuned core's objects. A header is 8 bytes and a slot 4, so a pair takes 16 bytes where
 * CPython's takes 64, and a short list is one cache line with its items inside. */
#ifndef TUNED_OBJECTS_H
#define TUNED_OBJECTS_H

#include "blocks.h"

#include <string.h>

/* An object's offset in the heap, in grains. Those below EMPTY_REFS mean an empty slot, and are
 * also real objects that never die, so that slots can be released without being tested. There
 * are several so that one count does not chain those releases together. */
typedef uint32_t __attribute__((may_alias)) Ref;

_Static_assert(WINDOW_BYTES / GRAIN_BYTES - 1 == UINT32_MAX, "a Ref is the low bits of an address");

/* From the top: references beyond the first, so that the last release borrows, and then a
 * byte of tag. A dead object's references become its link to the next dead one. */
struct __attribute__((may_alias)) Object {
    uint64_t header;
};

enum { REFERENCE_SHIFT = 8, ONE_REFERENCE = 1 << REFERENCE_SHIFT };
enum { SHORT_TUPLE_ITEMS = (FINE_BYTES - sizeof(Object)) / sizeof(Ref) };
enum { INLINE_ITEMS = 9, EMPTY_REFS = INLINE_ITEMS };

static const Ref empty_slots[EMPTY_REFS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

/* Tags are odd: see Block. A short tuple's holds its size and the others come after those, so
 * one comparison of the whole header finds a last reference and says how many slots to drop. */
enum {
    TAG_LONG_TUPLE = 2 * SHORT_TUPLE_ITEMS + 3,
    TAG_INLINE_LIST = TAG_LONG_TUPLE + 2,
    TAG_BUFFERED_LIST = TAG_INLINE_LIST + 2,
    TAG_SPREAD_LIST = TAG_BUFFERED_LIST + 2, /* see segments.h */
    TAG_INT = TAG_SPREAD_LIST + 2,
    TAG_STRING = TAG_INT + 2,
};

static inline uint64_t short_tuple_tag(ptrdiff_t size)
{
    return 2 * (uint64_t)size + 1;
}

/* There is an even number of slots. A long tuple's size is the last word of its block. */
typedef struct {
    Object head;
    Ref slots[];
} Tuple;

typedef struct {
    Object head;
    union {
        /* Those past `size` are empty, so that an inline list is dropped like a tuple. */
        Ref inline_items[INLINE_ITEMS];
        struct {             /* with a buffer */
            uint32_t front;  /* slots before `items`, so that an edit can move the shorter side */
            uint32_t credit; /* this and the rest: see segments.h */
            struct {
                uint32_t size, capacity, segments;
            } spread;
        };
    };
    uint32_t size;
    Ref *items;
    uint32_t room;         /* slots from `items` on */
    uint32_t shrink_below; /* the size under which the buffer is too large */
} List;

enum { INT_CLASS = 2, LIST_CLASS = sizeof(List) / GRAIN_BYTES };

static inline Object *object_at(const char *base, size_t ref)
{
    return (Object *)(void *)(base + ref * GRAIN_BYTES);
}

static inline Ref ref_of(const Object *object)
{
    return (Ref)((uintptr_t)object / GRAIN_BYTES);
}

/* The slot's value for a new reference to `item`. */
static inline Ref share(Object *item)
{
    item->header += ONE_REFERENCE;
    return ref_of(item);
}

static inline Result slot_item(Ref ref)
{
    return success(LIKELY(ref >= EMPTY_REFS) ? object_at(tuned_heap.base, ref) : NULL);
}

static inline unsigned tag_of(const Object *object)
{
    return (uint8_t)object->header;
}

static inline void set_tag(Object *object, unsigned tag)
{
    object->header = object->header - tag_of(object) + tag;
}

static inline bool is_list(const Object *object)
{
    return tag_of(object) >= TAG_INLINE_LIST && tag_of(object) <= TAG_SPREAD_LIST;
}

static inline bool is_container(const Object *object)
{
    return tag_of(object) <= TAG_SPREAD_LIST;
}

/* A tuple's, or a list's inline ones. */
static inline Ref *slots_of(const Object *container)
{
    return ((Tuple *)container)->slots;
}

static inline size_t short_tuple_size(const Object *tuple)
{
    return tag_of(tuple) / 2;
}

static inline uint64_t *long_tuple_size(const Object *tuple)
{
    return (uint64_t *)(void *)((char *)tuple + block_bytes(tuple)) - 1;
}

static inline size_t size_of_tuple(const Object *tuple)
{
    return UNLIKELY(tag_of(tuple) == TAG_LONG_TUPLE) ? *long_tuple_size(tuple)
                                                     : short_tuple_size(tuple);
}

static inline List *as_list(const Object *list)
{
    return (List *)list;
}

static inline bool has_buffer(const List *list)
{
    return tag_of(&list->head) != TAG_INLINE_LIST;
}

static inline Ref *list_buffer(const List *list)
{
    return list->items - list->front;
}

/* Sets all but the header, for an inline list of `size` empty slots. */
static inline void start_inline(List *list, size_t size)
{
    memcpy(list->inline_items, empty_slots, sizeof list->inline_items);
    list->size = (uint32_t)size;
    list->items = list->inline_items;
    list->room = INLINE_ITEMS;
    list->shrink_below = 0;
}

/* Gives up the references in these slots, and leaves the slots as they are. */
void release_slots(const Ref *slots, size_t count);
bool items_equal(const Object *left, const Object *right);

#endif
