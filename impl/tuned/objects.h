/* The tuned core's objects. A header is 8 bytes and a slot 4, so a pair takes 16 bytes where
 * CPython's takes 64, and a short list is one cache line with its items inside. */
#ifndef TUNED_OBJECTS_H
#define TUNED_OBJECTS_H

#include "tuned/heap.h"

/* An object's offset in the heap, in grains. Ref 0 is an empty slot, and also a real object
 * that never dies, so that slots can be released without being tested. */
typedef uint32_t __attribute__((may_alias)) Ref;

/* The low bits of a header. None is 0: see Block. */
enum { TAG_INT = KIND_INT + 1, TAG_STRING, TAG_TUPLE, TAG_LIST, TAG_LONG_TUPLE, TAG_MASK = 7 };

/* From the top: references beyond the first, so that the last release borrows; a short
 * tuple's size; the tag. A dead object's references become its link to the next dead one. */
struct __attribute__((may_alias)) Object {
    uint64_t header;
};

enum { SIZE_SHIFT = 3, REFERENCE_SHIFT = 8, ONE_REFERENCE = 1 << REFERENCE_SHIFT };
enum { SHORT_TUPLE_ITEMS = (FINE_BYTES - sizeof(Object)) / sizeof(Ref), INLINE_ITEMS = 9 };

/* There is an even number of slots. A long tuple's size is the last word of its block. */
typedef struct {
    Object head;
    Ref slots[];
} Tuple;

/* Items lie anywhere in the buffer, so that an edit can move whichever side is shorter. */
typedef struct {
    Object head;
    Ref *items;
    uint32_t size;
    uint32_t room;  /* slots from `items` to the buffer's end */
    uint32_t front; /* slots before `items` */
    Ref inline_items[INLINE_ITEMS];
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
    return success(ref ? object_at(tuned_heap.base, ref) : NULL);
}

static inline unsigned tag_of(const Object *object)
{
    return object->header & TAG_MASK;
}

static inline Ref *list_buffer(const List *list)
{
    return list->items - list->front;
}

static inline size_t short_tuple_size(uint64_t header)
{
    return (uint8_t)header >> SIZE_SHIFT;
}

static inline uint64_t *long_tuple_size(const Object *tuple)
{
    return (uint64_t *)(void *)((char *)tuple + heap_block_bytes(tuple)) - 1;
}

void release_slots(const Ref *slots, size_t count);
bool items_equal(const Object *left, const Object *right);

#endif
