/* A growable array that knows nothing of churnbench. It takes its memory from GLib, which aborts
 * when there is none. All zeros is an empty array. */
#ifndef ARRAY_H
#define ARRAY_H

#include <stddef.h>

typedef struct {
    void **items;
    ptrdiff_t size;
    ptrdiff_t capacity;
} Array;

/* Makes a gap of `count` items at `index`, and returns it. */
void **array_open(Array *array, ptrdiff_t index, ptrdiff_t count);
void array_close(Array *array, ptrdiff_t index, ptrdiff_t count);
void array_free(Array *array);

#endif
