load common

# The model with an edit, as the folder ./copy.
edited_model() {
    cp -r "$ROOT/impl" copy
    sed -i "$2" "copy/$1"
    ! cmp -s "copy/$1" "$ROOT/impl/$1"
}

@test "every core that serves threads gives every synthetic workload the same checksum on two" {
    run -0 quick py3.11 py3.8,alloc=jemalloc tuned vector gptrarray stb_ds small_vector --sweep threads=2
    says "glibc takes its place in py3.11."
    holds 'len(rows) == 77 and all(float(row["cpu_ns"]) > 0 for row in rows)'
    holds 'first["threads"] == 2 and first["rows"][0]["setup"]["settings"]["alloc"] == "glibc"'
}

@test "each thread has free lists of its own, and memory is that of all the copies" {
    quick py3.8,alloc=glibc --workload tuple-burst,live=5000,threads=3 --workload tuple-burst,live=100000 \
        --workload tuple-burst,live=100000,threads=2
    [ "$(column tuple_hit_rate)" = "0.4|0.02|0.02" ]
    holds '1.95 < int(rows[2]["peak_rss_bytes"]) / int(rows[1]["peak_rss_bytes"]) < 2.05'
    # Two counts of threads make a curve; another size does not join it.
    [ "$(find out/charts -name '*.scaling.svg' | wc -l)" = 1 ]
    [ "$(cut -f 1 out/charts/*.scaling.tsv | paste -sd ' ')" = "py3.8 1 2" ]
}

@test "after a hand-off the free lists serve nobody, unless the thread is its own partner" {
    quick py3.11,alloc=mimalloc tuned small_vector --workload handoff,batch=4,len=0 --workload handoff --sweep threads=1,2,3
    holds '[round(float(row["list_hit_rate"]), 1) for row in rows[9::3]] == [1, 0, 0.3]'
}

@test "memory stays bounded under a long hand-off" {
    churnbench run py3.11 tuned small_vector --workload handoff,len=8 --time 0.4 --memory-limit 16 --out out
    # The limit is real: pools that keep what their own thread frees run into it.
    run -3 churnbench run small_vector,define.USES_POOLS=1 --workload handoff,len=8 --time 0.4 --memory-limit 16 --out other
    says "exceeded the memory limit"
}

@test "more threads than cores is allowed, and marked" {
    run -0 taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" churnbench run py3.11 tuned \
        --workload handoff,threads=64 --time 0.001 --out out
    says "64 threads had to share 1 core"
    holds '(first["threads"], first["cores"]) == (64, 1)'
}

@test "what serves one thread is refused, with the alternative" {
    run -2 quick py3.11,alloc=pymalloc+jemalloc --workload handoff
    says "the pool serves one thread" "alloc=glibc"
    run -2 quick cpython --workload nested,threads=2
    says "free-threaded"
    run -2 quick floor --workload handoff
    says "floor serves one thread"
    run -3 quick "$ROOT/examples/custom-core.c" --workload handoff
    says "core_enter_thread"
    rm -r out
    run -2 quick --workload nested,threads=257
    says "from 1 to 256"
}

@test "an allocator whose name starts like the pool's is not taken for it" {
    cc -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o pymalloc-fork.so
    quick py3.11,alloc=pymalloc-fork.so --workload handoff
    holds 'first["rows"][0]["setup"]["allocator"] == "pymalloc-fork.so"'
}

@test "a user's workload takes part by declaring threads, and may not start its own" {
    quick py3.11 tuned --workload "$ROOT/examples/custom-workload.c,threads=2"
    holds 'first["threads"] == 2 and rows[0]["tuple_hit_rate"] == "1"'
    rm -r out
    sed '/^PARAMETERS/d' "$ROOT/examples/custom-workload.c" >single.c
    run -2 quick --workload single.c,threads=2
    says "unknown key 'threads'"
    sed 's/^    held\[0\] = made.*/& pthread_create(0, 0, 0, 0);/' "$ROOT/examples/custom-workload.c" >starts.c
    run -3 quick --workload starts.c
    says "a workload must not start threads"
}

@test "tune leaves the pool out of its search, and refuses it by name" {
    run -0 churnbench tune --workload handoff --time 5 --out out
    says "Tuning alloc: 4 of 4 values"
    run -2 churnbench tune --workload handoff --sweep alloc=glibc,pymalloc+mimalloc --out other
    says "the pool serves one thread"
}

@test "check finds a free list that threads share, and one that they leave behind" {
    run -0 churnbench check tuned
    says "With threads it passes too, under TSan"
    edited_model tuple.c 's/static PER_THREAD int/static int/'
    run -1 churnbench check py3.11,source=copy
    says "ThreadSanitizer: data race" "tuple.c"
    rm -r copy
    edited_model object.c '/^void core_leave_thread/,/^}/{/tuple_clear/d}'
    run -1 churnbench check py3.11,source=copy
    says "more blocks are left each time that threads have come and gone"
}

@test "a plain executable runs threads if it was built for them" {
    run -0 "$(churnbench build tuned --threads)" handoff nested,threads=2 --benchmark_min_time=0.001
    says "handoff" "nested,threads=2"
    run -2 "$(churnbench build tuned)" handoff
    says "build it with --threads"
}
