/* The tuned core's objects. A header is 8 bytes and a slot 4, so a pair takes 16 bytes where
 * CPython's takes 64, and a short list is one cache line with its items inside. */
#ifndef TUNED_OBJECTS_H
#define TUNED_OBJECTS_H

#include "tuned/heap.h"

/* An object's offset in the heap, in grains. Those below EMPTY_REFS mean an empty slot, and are
 * also real objects that never die, so that slots can be released without being tested. There
 * are several so that one count does not chain those releases together. */
typedef uint32_t __attribute__((may_alias)) Ref;

/* From the top: references beyond the first, so that the last release borrows, and then a
 * byte of tag. A dead object's references become its link to the next dead one. */
struct __attribute__((may_alias)) Object {
    uint64_t header;
};

enum { REFERENCE_SHIFT = 8, ONE_REFERENCE = 1 << REFERENCE_SHIFT };
enum { SHORT_TUPLE_ITEMS = (FINE_BYTES - sizeof(Object)) / sizeof(Ref) };
enum { INLINE_ITEMS = 9, EMPTY_REFS = INLINE_ITEMS };

/* Tags are odd: see Block. A short tuple's holds its size and the others come after those, so
 * one comparison of the whole header finds a last reference and says how many slots to drop. */
enum {
    TAG_LONG_TUPLE = 2 * SHORT_TUPLE_ITEMS + 3,
    /* Its items start the inline slots and the rest are empty, so it is dropped like a tuple. */
    TAG_PLAIN_LIST = TAG_LONG_TUPLE + 2,
    TAG_LIST = TAG_PLAIN_LIST + 2,
    TAG_INT = TAG_LIST + 2,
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

/* Items lie anywhere in the buffer, so that an edit can move whichever side is shorter. */
typedef struct {
    Object head;
    Ref inline_items[INLINE_ITEMS];
    uint32_t size;
    Ref *items;
    uint32_t room;  /* slots from `items` to the buffer's end */
    uint32_t front; /* slots before `items` */
} List;

static inline Object *object_at(const char *base, Ref ref)
{
    return (Object *)(void *)(base + (size_t)ref * GRAIN_BYTES);
}

static inline Ref ref_of(const Object *object)
{
    return (Ref)((size_t)((const char *)object - tuned_heap.base) / GRAIN_BYTES);
}

/* The slot's value for a new reference to `item`. */
static inline Ref share(Object *item)
{
    item->header += ONE_REFERENCE;
    return ref_of(item);
}

static inline Result slot_item(Ref ref)
{
    return success(ref >= EMPTY_REFS ? object_at(tuned_heap.base, ref) : NULL);
}

static inline unsigned tag_of(const Object *object)
{
    return (uint8_t)object->header;
}

static inline bool is_list(const Object *object)
{
    return tag_of(object) == TAG_PLAIN_LIST || tag_of(object) == TAG_LIST;
}

static inline bool is_container(const Object *object)
{
    return tag_of(object) <= TAG_LIST;
}

/* A tuple's, or a list's inline ones. */
static inline Ref *slots_of(const Object *container)
{
    return ((Tuple *)container)->slots;
}

static inline Ref *list_buffer(const List *list)
{
    return list->items - list->front;
}

static inline size_t short_tuple_size(const Object *tuple)
{
    return tag_of(tuple) / 2;
}

static inline uint64_t *long_tuple_size(const Object *tuple)
{
    return (uint64_t *)(void *)((char *)tuple + heap_block_bytes(tuple)) - 1;
}

void release_slots(const Ref *slots, size_t count);
bool items_equal(const Object *left, const Object *right);

#endif
