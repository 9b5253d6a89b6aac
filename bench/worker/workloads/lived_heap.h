/* A heap that has been lived in. A new one gives memory back to the system sooner than a running
 * program's does, and a workload on it is charged for page faults that the program would not see.
 * docs/heap.md has the state of real interpreters, which this follows. */
#ifndef LIVED_HEAP_H
#define LIVED_HEAP_H

/* Does what a program has done by the time it reaches its hot loop, with the same calls of malloc
 * and core.h whatever serves them. Call it once, after core_start. It leaves the free lists empty,
 * and some 100 KiB alive for good. */
void heap_live_in(void);

#endif
