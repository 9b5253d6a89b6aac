/* The order in which the sides of a comparison take their turns. */
#ifndef TURN_ORDER_H
#define TURN_ORDER_H

#include <glib.h>

/* Turns come in pairs, a random order of 0..count - 1 and then its reverse, so that a steady
 * drift favours no one. Call it with each turn's number, from 0, and the same `order`. */
static inline void next_turn_order(guint *order, guint count, gint64 turn)
{
    for (guint i = 0; turn % 2 == 0 && i < count; i++) {
        int place = g_random_int_range(0, (int)i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    for (guint i = 0; turn % 2 == 1 && i < count / 2; i++) {
        guint early = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = early;
    }
}

#endif
