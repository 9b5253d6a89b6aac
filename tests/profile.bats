load common

needs_perf() {
    perf stat --event=cpu-clock true &>/dev/null || skip "perf is missing, or may not watch processes"
}

# with_perf SCRIPT: a PATH whose perf is this shell script.
with_perf() {
    mkdir bin
    printf '#!/bin/sh\n%s\n' "$1" >bin/perf
    chmod +x bin/perf
    PATH=$PWD/bin:$PATH
}

# The planted costs are many times the rest of an op, so no noise can hide them.
@test "a planted slow function is named, and is not put down to anything that is counted" {
    needs_perf
    planted slow.c '/^CoreStatus list_append/{
i __attribute__((noinline)) static void dawdle(void) { for (volatile int i = 0; i < 200; i++) continue; }
n;s/^{/{ dawdle();/}'
    run -0 churnbench profile "$ROOT/examples/custom-core.c" slow.c --workload list-append --time 0.2
    says "Most of the difference is in dawdle [worker]." "page-faults"
    [[ $output != *through* ]]
}

@test "planted copying is found in the C library" {
    needs_perf
    planted copies.c '/^CoreStatus list_append/{
i #include <string.h>
n;s/^{/{ static char from[16384], to[16384]; void *(*volatile copy)(void *, const void *, size_t) = memcpy; copy(to, from, sizeof to);/}'
    run -0 churnbench profile "$ROOT/examples/custom-core.c" copies.c --workload list-append --time 0.2
    [[ $output =~ "Most of the difference is in "[^[]*"[libc.so" ]]
}

@test "planted allocator calls are named" {
    needs_perf
    planted wastes.c '/^CoreStatus list_append/{
i #include <stdlib.h>
n;s/^{/{ for (int i = 0; i < 10; i++) { void *volatile block = malloc(16); free(block); }/}'
    run -0 churnbench profile "$ROOT/examples/custom-core.c" wastes.c --workload list-append --time 0.2
    says "through allocator calls"
}

@test "hardware counters are shown where perf has them" {
    needs_perf
    with_perf "[ \"\$1\" = stat ] && for word; do
    [ \"\$last\" = --output ] && echo '0;;cycles:u;1;100.00;;' >>\"\$word\"; last=\$word; done
exec $(command -v perf) \"\$@\""
    run -0 churnbench profile py3.11 py3.11 --workload tuple-churn --time 0.1
    says "cycles:u"
    [[ $output != *"no hardware counters"* ]]
}

@test "a perf that is missing or forbidden gets advice" {
    run -3 env PATH="$ROOT/build" churnbench profile py3.11 tuned --workload nested
    says "its package is linux-perf"
    with_perf 'echo "No permission to enable cpu-clock event." >&2; exit 255'
    run -3 churnbench profile py3.11 tuned --workload nested
    says "kernel.perf_event_paranoid=1" "No permission to enable"
}

@test "it takes two variants and one workload" {
    run -2 churnbench profile py3.11 --workload nested
    says "usage: churnbench profile VARIANT VARIANT"
    run -2 churnbench profile py3.11 tuned
    says "name one workload"
}
