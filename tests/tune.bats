load common

# An allocator so slow that any noise leaves no doubt: a cap that holds the burst wins.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cc -O2 -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o stall.so
    START=py3.11,maxfreelist=0,alloc=./stall.so,env.STALL_EVERY=1,env.STALL_NS=2000
}

@test "tune recommends the one change that matters, as a variant and as constants" {
    run -0 churnbench tune "$START" --workload tuple-burst,live=100 --sweep maxfreelist=16,256 --sweep growth=2 --out out
    says "Recommendation: py3.11," "#define POLICY_MAXFREELIST 256" "peak memory"
    holds 'rows[0]["verdict"] == "baseline" and rows[1]["verdict"] == "faster"'
    holds 'rows[1]["variant"].endswith("=2000,maxfreelist=256")'
    compgen -G 'out/charts/*.pareto.svg'
}

@test "tune says to keep what you have when the counts rule everything out" {
    run -0 churnbench tune --workload tuple-churn --sweep maxfreelist=0,16 --sweep first=8 --out out
    says "keep what you have"
    [ "$(column variant)" = "py3.11|py3.11" ]
}

@test "of caps that the workload never reaches, tune races only the first" {
    run -0 churnbench tune "$START" --workload tuple-burst,live=100 --sweep maxfreelist=256,2000,10000000 --out out
    says "1 of 3 values are worth a race" "#define POLICY_MAXFREELIST 256"
}

@test "tune says why it left out a value that failed" {
    # shellcheck disable=SC2016 # the program's own variable
    run -0 churnbench tune --sweep env.MODE=bad --out out -- sh -c '[ "$MODE" != bad ] || { echo broken >&2; exit 1; }'
    says "env.MODE=bad is left out" broken "keep what you have" "Against plain"
}

@test "tune stays within --max-memory" {
    start=py3.11,growth=exact,alloc=pymalloc+./stall.so
    run -0 churnbench tune $start --workload list-many,lists=2000,len=50 --sweep first=50,500 --max-memory 1.5 --out out
    holds 'rows[1]["variant"].endswith("first=50") and int(rows[1]["peak_rss_bytes"]) <= 1.5 * int(rows[0]["peak_rss_bytes"])'
    [[ $(column variant) != *first=500* ]]
    run -1 churnbench tune --workload list-many --sweep first=8 --max-memory 0.1 --out other
    says "found nothing within 0.1 times"
}

@test "tune's constants give the variant that it chose, whatever the base" {
    run -0 churnbench tune "${START/py3.11/py2.7}" --workload tuple-burst,live=100 --sweep maxfreelist=256 --out out
    grep '^  #define' <<<"$output" >constants.h
    printf '#include "constants.h"\n#include "policy.h"\nPOLICY_MAXFREELIST POLICY_GC_HEADER_BYTES POLICY_GROWTH POLICY_POOL\n' >show.c
    [ "$(cc -E -P -I "$ROOT/impl" show.c | tail -n 1)" = "256 32 GROWTH_PY27 0" ]
}

@test "a trace does not choose the process's allocator" {
    trace=replay,trace=$ROOT/bench/studies/traces/re.trace
    run -2 churnbench tune --workload "$trace" --sweep alloc=glibc,mimalloc --out out
    says "cannot choose the process's allocator"
    run -0 churnbench tune --workload "$trace" --time 8 --out other
    [[ $output != *"Tuning alloc"* && $(column variant other) != *alloc=* ]]
}

@test "tune searches a macro of the user's own" {
    planted slow.c '/^CoreStatus list_append/,/^}/s/^{/{ for (volatile int i = 0; i < SPINS; i++);/'
    run -0 churnbench tune slow.c,define.SPINS=400 --workload list-append --sweep define.SPINS=800,0,100 --out out
    says "Recommendation: slow.c,define.SPINS=0" "#define SPINS 0"
    run -2 churnbench tune slow.c,define.SPINS=1 --workload list-append --sweep define.SPUN=1,2 --out other
    says "never reads SPUN"
}

@test "tune takes either workloads or a program" {
    run -2 churnbench tune --workload tuple-churn -- true
    says "either with --workload or after --"
    run -2 churnbench tune
}

@test "for a program that is not Python, tune searches the allocator and builds no interpreter" {
    echo '#include <stdlib.h>
int main(void) { for (int i = 0; i < 20000; i++) free(malloc(24)); }' >app.c
    cc -fno-builtin app.c -o app
    run -0 churnbench tune alloc=./stall.so,env.STALL_EVERY=1,env.STALL_NS=2000 --out out -- ./app
    says "no trace to prune on" "Tuning alloc" "Recommendation: env.STALL_EVERY=1,env.STALL_NS=2000,alloc="
    [[ $output != *CPython* && $output != *PYTHONMALLOC* ]]
    run -3 churnbench tune --out failing -- sh -c 'echo broken >&2; exit 1'
    says broken
}
