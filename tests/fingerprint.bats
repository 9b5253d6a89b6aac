load common

# What is measured is what the user named.

# spare.h decides the capacity after one append, less 1.
core_with_header() {
    planted mine.c 's/2 \* needed + 2/needed + SPARE/; 1i #include "spare.h"'
    echo '#define SPARE 3' >spare.h
}

first_capacity() {
    churnbench explain "$1" <<<append | cut -f 5
}

@test "a file that includes a copy of our sources gets the copy's headers" {
    cp -r "$ROOT/impl" copy
    sed -i 's/^static inline void \*heap_take/#error the copy was compiled\n&/' copy/tuned/heap.h
    grep -q 'the copy was' copy/tuned/heap.h
    printf '#include "%s"\n' copy/tuned/*.c >tuned.c
    run -3 quick tuned.c --workload nested
    says "the copy was compiled"

    echo '#error this copy too' >>copy/alloc/pymalloc.h
    printf '#include "copy/%s.c"\n' object items tuple list sort >model.c
    run -3 churnbench explain model.c,alloc=pymalloc <<<append
    says "this copy too"
}

@test "a header named in CFLAGS is part of the build" {
    planted mine.c 's/2 \* needed + 2/needed + SPARE/'
    for spare in 3 9; do
        echo "#define SPARE $spare" >cfg.h
        [ "$(CFLAGS="-include cfg.h" first_capacity mine.c)" = $((spare + 1)) ]
        echo "#define POLICY_FIRST $spare" >first.h
        [ "$(CFLAGS="-include first.h" first_capacity py3.11)" = $spare ]
    done
}

@test "--resume refuses once a header, an allocator or what that loads has changed" {
    core_with_header
    needed() { echo "int needed = $1;" | cc -shared -fPIC -xc - -o libneeded.so; }
    allocator() { cc "$1" -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o stall.so -Wl,--no-as-needed "$PWD/libneeded.so"; }
    again() { quick py3.11,alloc=./stall.so mine.c --workload nested --resume; }
    needed 1 && allocator -O2 && again
    run -0 again
    says "1 comparisons are done, 0 to go"

    echo '#define SPARE 4' >spare.h
    run -2 again
    says "mine.c has changed since"
    echo '#define SPARE 3' >spare.h
    needed 2
    run -2 again
    says "alloc=./stall.so has changed since"
    needed 1 && allocator -O1
    run -2 again
    says "alloc=./stall.so has changed since"
}

@test "shards of other code or flags are kept apart, and those from another cache are not" {
    core_with_header
    shard() { churnbench run py3.11 mine.c --workload nested --workload tuple-churn --time 0.001 --shard "$1/2" --out "$2"; }
    shard 1 first
    XDG_CACHE_HOME=$PWD/cache shard 2 elsewhere
    CFLAGS=-O1 shard 2 flags
    echo '#define SPARE 4' >spare.h
    shard 2 edited
    churnbench report first elsewhere --out out
    [ "$(column study)" = "run|run|run|run" ]
    for other in flags edited; do
        run -0 churnbench report first $other --out "with-$other"
        says "Shard 2 is kept apart from shard 1"
        [ "$(column study "with-$other")" = "run|run|run #2|run #2" ]
    done
}

@test "however short --time is, a round times a real amount of work" {
    quick py3.11 tuned --workload tuple-churn
    holds 'min(first["ops"]) >= 16 * 64'
}

@test "quotes around a value in a study are not part of it" {
    printf '%s\n' 'variant = py3.11,env.A="b=c, d",env.E='"'f'"',maxfreelist=“16”' 'sweep = first="4","8"' 'workload = "nested,live=5"' >my.study
    quick --study my.study
    holds 'first["rows"][1]["setup"]["environment"] == ["A=b=c, d", "E=f"] and first["workload"] == "nested,live=5"'
    holds 'rows[1]["variant"].endswith("maxfreelist=16,first=8")'
}

@test "a trace with no base named is replayed as its own version" {
    # An uncompressed zstd frame of three events: Python 3.14, a pair, and the end.
    printf 'churntrace\n\x01\x28\xb5\x2f\xfd\x20\x04\x21\0\0\xe0\x01\x21\x0f' >new.trace
    quick --sweep maxfreelist=16 --workload replay,trace=new.trace
    [ "$(column variant)" = py3.14,maxfreelist=16 ]
    run -2 churnbench run --workload replay,trace=new.trace --workload "replay,trace=$ROOT/tests/stored/known_counts-0.2.0.trace"
    says "Python 3.14 and 3.11; name a base"
}

@test "a study stored for 0.2.0 gives the rows that it gave then" {
    cd "$ROOT"
    quick --study tests/stored/0.2.0/stored.study --out "$BATS_TEST_TMPDIR/out"
    for name in study workload variant label tuple_hit_rate; do
        [ "$(column $name "$BATS_TEST_TMPDIR/out")" = "$(column $name tests/stored/0.2.0)" ]
    done
}

@test "the heap is lived in unless it is asked to be empty, and memory figures are the same" {
    quick py3.11,growth=2 --workload list-many --workload list-many,heap=empty
    holds 'float(rows[0]["page_faults_per_op"]) < float(rows[1]["page_faults_per_op"]) / 20'
    holds 'rows[0]["peak_rss_bytes"] == rows[1]["peak_rss_bytes"]'
}
