/* Google Benchmark, for C. */
#ifndef SHIM_H
#define SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    double real_ns;
    double cpu_ns; /* of the calling thread */
} ShimTime;

/* Calls `next` off the clock and `work` on it, by turns, until `next` returns false. Returns
 * the sum. Between the first `next` and the last, the library allocates nothing. */
ShimTime shim_time_turns(bool (*next)(void), void (*work)(void));

/* An ordinary benchmark, in which an iteration is one op. `set_up` returns the ops in a cycle. */
typedef struct {
    const char *name;
    const void *context;
    int64_t (*set_up)(const void *context);
    void (*advance)(int64_t ops);
    void (*tear_down)(void);
} ShimBenchmark;

void shim_register(ShimBenchmark benchmark);

/* Runs what was registered, under Google Benchmark's own flags. Returns the exit status. */
int shim_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
