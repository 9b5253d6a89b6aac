/* Blocks that AddressSanitizer and valgrind can follow. Each function does what its namesake in
 * heap.h does, but a block is exactly as long as was asked.
 *
 * A build under AddressSanitizer is watched unless TUNED_WATCH is 0. For valgrind, set it to 1. */
#ifndef TUNED_WATCH_H
#define TUNED_WATCH_H

#include "heap.h"

#if defined __SANITIZE_ADDRESS__ /* gcc */
#define TUNED_SANITIZED 1
#elif defined __has_feature /* clang */
#define TUNED_SANITIZED __has_feature(address_sanitizer)
#else
#define TUNED_SANITIZED 0
#endif

#ifndef TUNED_WATCH
#define TUNED_WATCH TUNED_SANITIZED
#endif

void *watched_allocate(Contents contents, size_t bytes);
size_t watched_bytes(const void *block);
void watched_free(void *block);
void watched_walk(ObjectVisitor visit, void *context);

#endif
