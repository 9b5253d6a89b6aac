/* Seeded random numbers for workers, which link no library that could supply them. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>

/* The SplitMix64 finaliser: every input bit affects every output bit. */
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* From 0 up to, but not including, `limit`, which is below 2^32. */
static inline uint32_t random_below(uint64_t *state, int64_t limit)
{
    *state += 0x9e3779b97f4a7c15;
    return (uint32_t)((scramble(*state) >> 32) * (uint64_t)limit >> 32);
}

#endif
