/* Each thread has a heap of its own, so none takes a lock. A block that dies on another thread is
 * sent back to its owner. A thread that ends leaves its heap to the next that starts. */
#ifndef TUNED_THREADS_H
#define TUNED_THREADS_H

#include <stdbool.h>

/* Gives this thread a heap. */
bool threads_enter(void);
void threads_leave(void);

void threads_send_back(void *block);
/* Frees the blocks that other threads have sent back. */
void threads_collect(void);

#endif
