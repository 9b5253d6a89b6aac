/* A long list that is edited in the middle again and again is spread over its buffer, in segments
 * with a gap after each. An edit then moves part of one segment, but finding an item takes a
 * search. So the list keeps an account, in searches: edits earn what they would have cost in moves,
 * and each search spends one. When the account is empty the list is gathered again.
 *
 * A spread list has a `size` and `room` of 0, which turns every fast path away at no cost.
 * Gathering needs no memory and cannot fail, so it is the answer to everything rare. */
#ifndef TUNED_SEGMENTS_H
#define TUNED_SEGMENTS_H

#include "objects.h"

enum { SLOTS_MOVED_PER_SEARCH = 512, SHORTEST_SPREAD_LIST = 4096, LONGEST_CUT = 64 };

static inline bool is_spread(const List *list)
{
    return tag_of(&list->head) == TAG_SPREAD_LIST;
}

/* Notes that an edit of a flat list has moved this many slots, and returns whether spreading it
 * would have paid for itself several times by now. */
static inline bool deserves_spreading(List *list, size_t moved)
{
    return UNLIKELY(list->size >= SHORTEST_SPREAD_LIST) &&
           (list->credit += (uint32_t)(moved / SLOTS_MOVED_PER_SEARCH)) >
               list->size / SLOTS_MOVED_PER_SEARCH * 8;
}

/* The capacity that a list of this size must have before it is spread. */
size_t segments_capacity(size_t size);
void segments_spread(List *list);
/* Does nothing to a list that is not spread. */
void segments_gather(List *list);

/* The rest take a spread list and places that exist in it. Any of them may leave it gathered. */

Ref *segments_find(List *list, size_t index);
/* Adds `count` slots at `index`, and returns them. NULL means that it gathered the list instead. */
Ref *segments_open(List *list, size_t index, size_t count);
/* Moves `count` slots, at most LONGEST_CUT, from `index` into `cut`. */
void segments_cut(List *list, size_t index, size_t count, Ref *cut);

#endif
