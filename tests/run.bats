load common

stalling_malloc() {
    cc -O2 -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o "$1"
}

@test "a burst of 5000 hits exactly 0.4 of the time at a cap of 2000, and never with no free list" {
    quick py3.8,maxfreelist=2000 py3.8,freelist=off --workload tuple-burst,len=3,live=5000
    [ "$(column tuple_hit_rate)" = "0.4|0" ]
    [ "$(column allocator_calls_per_op)" = "1.2|2" ]
    [[ $(column verdict) == "baseline|"* ]]
    holds 'rows[0]["ratio"] == "1" and float(rows[1]["ratio_low"]) < float(rows[1]["ratio"]) < float(rows[1]["ratio_high"])'
}

@test "every core gives every synthetic workload the same checksum" {
    run -0 quick py3.11 tuned cpython vector gptrarray stb_ds small_vector floor "$ROOT/examples/custom-core.c"
    says "geometric mean"
    holds 'len(rows) == 99 and all(float(row["ns_per_op"]) > 0 for row in rows)'
    holds 'all(row["allocator_calls_per_op"] != "" for row in rows)'
}

@test "sweeps multiply variants and workloads, in the order given" {
    quick py3.11,first=4 --sweep maxfreelist=16,0 --sweep live=10,20 --workload tuple-burst --workload tuple-churn
    [ "$(column workload)" = "tuple-burst,live=10|tuple-burst,live=10|tuple-burst,live=20|tuple-burst,live=20|tuple-churn|tuple-churn" ]
    [[ $(column variant) == "py3.11,first=4,maxfreelist=16|py3.11,first=4,maxfreelist=0|"* ]]
    [[ $(column label) == "maxfreelist=16|maxfreelist=0|"* ]]
    [ "$(column tuple_hit_rate)" = "1|0|0.8|0|1|0" ]
}

@test "a million 3-tuples peak at 64 bytes each, and their arenas are given back" {
    quick py3.11 --workload tuple-burst,len=3,live=1000000
    holds '0.95 < int(rows[0]["peak_rss_bytes"]) / 64e6 < 1.05 and int(rows[0]["retained_rss_bytes"]) < 4e6'
}

@test "memory figures do not depend on the order" {
    quick py3.11,alloc=glibc py3.11,alloc=jemalloc --workload list-many
    churnbench run py3.11,alloc=jemalloc py3.11,alloc=glibc --workload nested --workload list-many --time 0.001 --out other
    [ "$(column peak_rss_bytes other | awk -F '|' '{ print $4 "|" $3 }')" = "$(column peak_rss_bytes)" ]
}

@test "each allocator is proven, and the machine is recorded" {
    quick py3.11 --sweep alloc=glibc,jemalloc,mimalloc,pymalloc+tcmalloc --workload list-small --seed 7
    holds '[row["setup"]["allocator"].split()[0] for row in first["rows"]] == ["glibc", "jemalloc", "mimalloc", "tcmalloc"]'
    holds 'all(results["context"][key] for key in ("cpu", "kernel", "transparent_huge_pages", "compiler", "flags", "google_benchmark"))'
    holds 'results["churnbench"]["runs"][0]["seed"] == 7'
}

@test "a library that does not serve malloc fails its row" {
    cc -shared -xc /dev/null -o empty.so
    run -3 quick py3.11 py3.11,alloc=./empty.so --workload tuple-churn
    says "empty.so does not serve malloc"
    [ "$(column verdict)" = "baseline|failed" ]
    holds 'rows[1]["ns_per_op"] == rows[1]["ratio"] == ""'
}

@test "inherited allocator settings do not reach a worker, and env. ones do" {
    stalling_malloc stall.so
    LD_PRELOAD=$PWD/stall.so MALLOC_CONF=abort_conf:true,nonsense:1 \
        quick py3.11,alloc=glibc py3.11,alloc=jemalloc --workload tuple-churn
    rm -r out
    run -3 quick py3.11,alloc=jemalloc,env.MALLOC_CONF=nonsense:1 --workload tuple-churn
    says "crashed: Aborted"
}

@test "the gate fails on a sure slowdown or a failed variant, and passes otherwise" {
    stalling_malloc stall.so
    clean=py3.11,freelist=off,alloc=./stall.so
    # Several hundred times slower, so that no noise can hide it.
    run -1 quick $clean $clean,env.STALL_EVERY=1,env.STALL_NS=10000 --workload tuple-churn --fail-above 5 --time 0.2
    says "surely more than 5% slower"
    holds 'float(rows[1]["longest_pause_ns"]) >= 10000'
    rm -r out
    quick $clean $clean --workload tuple-churn --fail-above 1000
    rm -r out
    echo nonsense >broken.c
    run -3 quick $clean broken.c --workload tuple-churn --fail-above 1000
}

@test "wrong code gets no time, whether the quick check or the checksum finds it" {
    planted lazy.c 's/^            free(object->items);/;/'
    planted_on_long_lists subtle.c 'item = list->items[0]'
    run -3 quick subtle.c py3.11 lazy.c --workload list-stack,len=3000
    says "checksum differs from that under py3.11" "failed the quick check"
    [ "$(column verdict)" = "failed|unclear|failed" ]
    [[ $output != *"too close to call"* ]]
}

@test "a user's core is built again when a header of its own changes" {
    planted mine.c 's/2 \* needed + 2/needed + SPARE/; 1i #include "spare.h"'
    for spare in 3 9; do
        echo "#define SPARE $spare" >spare.h
        [ "$(churnbench explain mine.c <<<append | cut -f 5)" = $((spare + 1)) ]
    done
}

@test "a user's workload runs by its path" {
    quick py3.11 py3.11,freelist=off --workload "$ROOT/examples/custom-workload.c,len=10" --workload tuple-churn
    [ "$(column tuple_hit_rate)" = "1|0|1|0" ]
}

@test "an earlier run's folder is never overwritten" {
    quick py3.11 --workload tuple-churn
    cp out/results.json before.json
    run -2 quick py3.11 --workload nested
    cmp out/results.json before.json
    for _ in 1 2; do churnbench run py3.11 --workload tuple-churn --time 0.001; done
    [ "$(find results -name summary.csv | wc -l)" = 2 ]
}

@test "compare.py reads the results and runs its U test" {
    quick py3.11,name=on py3.11,freelist=off,name=off --workload tuple-churn
    run -0 "$PYTHON" /usr/share/benchmark/compare.py --no-color filters out/results.json /on /off
    says "U Test"
}

@test "build gives a plain executable that obeys Google Benchmark's flags" {
    executable=$(churnbench build py3.11,alloc=jemalloc)
    [ "$("$executable" --benchmark_list_tests | wc -l)" = 11 ]
    MALLOC_CONF=stats_print:true run -0 "$executable" --benchmark_filter=churn --benchmark_min_time=0.001
    says tuple-churn
    [[ $output != *nested* && $output != *"jemalloc statistics"* ]]
    run -0 "$executable" list-many,lists=3,len=5 --benchmark_min_time=0.001
    says list-many,lists=3,len=5
    run -2 "$executable" --benchmark_nonsense
}

@test "in the timed build, only the worker's reader touches the counters" {
    objdump --disassemble "$(churnbench build py3.11)" >code
    grep -q tuple_new code
    awk '/>:$/ { name = $2 } /core_counters/ { print name }' code >users
    run -1 grep -v read_counters users
}

@test "the shipped studies, which go two at a time, are all saved in their order" {
    quick --shard 1/25
    holds '[each["index"] for each in results["churnbench"]["comparisons"]] == [0, 25, 50, 75]'
    holds 'all(row["ns_per_op"] and row["peak_rss_bytes"] for row in rows)'
}

@test "the shipped studies skip what is not installed, by name, and naming it is an error" {
    printf '#!/bin/sh\ncase "$*" in *mimalloc.h* | *stb_ds.h*) exit 1 ;; esac\nexec cc "$@"\n' >without
    chmod +x without
    CC=$PWD/without run -0 quick --shard 1/1000
    says "Skipping py3.11,alloc=mimalloc in 5-allocators" "Skipping stb_ds in 7-field"
    CC=$PWD/without run -2 churnbench run stb_ds
    says "apt-get install libstb-dev"
}
