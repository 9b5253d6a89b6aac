/* The part of the suite for a core that serves threads. */
#ifndef CHECK_THREADS_H
#define CHECK_THREADS_H

/* Threads come and go. They change and drop each other's containers, some of which outlive them. */
void check_threads(int waves);

#endif
