load common

# FREE_THREADED_PYTHON names a free-threaded CPython, if PATH has none. FREE_THREADED_SOURCE names
# the source of 3.13 or later, to build one from.
FREE=${FREE_THREADED_PYTHON:-$(command -v python3.14t python3.13t | head -n 1)}

setup() {
    [ -n "$FREE" ] || skip "there is no free-threaded Python"
    cd "$BATS_TEST_TMPDIR" || return
}

verify() {
    churnbench verify --time 0.001 --out "$(mktemp -u out.XXXX)" "$@"
}

@test "a free-threaded cpython conforms" {
    churnbench check "cpython,python=$FREE"
}

# A list of 10 is resized to 4, 8 and 16 slots, each time into a new block of one slot more.
@test "its rows count what it asks of its own allocator, and say which that is" {
    quick "cpython,python=$FREE" --workload list-append,len=10
    holds 'float(rows[0]["allocator_calls_per_op"]) == 6 / 10'
    holds 'float(rows[0]["allocated_bytes_per_op"]) == 8 * (5 + 9 + 17) / 10'
    holds 'first["rows"][0]["setup"]["settings"]["alloc"] == "its own mimalloc"'
}

# 10 is more threads than the interpreter has room for at first.
@test "every thread has its free lists, however many there are" {
    quick "cpython,python=$FREE" --workload tuple-churn,threads=2 --workload tuple-churn,threads=10
    holds '[float(each["rows"][0]["metrics"]["allocator_calls_per_op"]) < 0.01
        for each in results["churnbench"]["comparisons"]] == [True, True]'
}

# If their maker never freed them, a third of a second's containers would take hundreds of MB.
@test "what one thread drops for another is freed" {
    worker=$(churnbench build "cpython,python=$FREE" --threads)
    "$PYTHON" -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 50_000' "$worker" handoff --benchmark_min_time=0.3
}

@test "a trace's collections empty its free lists, as they do with the GIL" {
    churnbench record -o app.trace -- "$PYTHON" -c 'import gc
for _ in range(50):
    burst = [(i, i, i) for i in [0] * 1500]
    del burst
    gc.collect()'
    quick cpython "cpython,python=$FREE" --workload replay,trace=app.trace
    holds '0.9 < float(rows[0]["allocator_calls_per_op"]) < float(rows[1]["allocator_calls_per_op"]) < 1.1'
}

@test "explain gives the capacities that the interpreter itself does" {
    run -0 churnbench explain "cpython,python=$FREE" <<<$'new 0\nappend 100'
    [ "$(tail -n 100 <<<"$output" | cut -f 5)" = "$("$FREE" -c 'items = []
for _ in range(100):
    items.append(0)
    print((items.__sizeof__() - list.__basicsize__) // 8)')" ]
}

@test "verify counts its collections without turning the GIL on" {
    echo 'import gc, sys
gc.collect()
print(sys._is_gil_enabled(), file=open("seen", "a"))' >app.py
    run -0 churnbench verify "python=$FREE" --time 0.001 --out out -- "$PYTHON" app.py
    [ "$(sort -u seen)" = False ]
    holds 'float(rows[0]["collections"]) >= 1'
}

@test "what cannot work without the GIL is refused with the reason" {
    run -2 quick "cpython,python=$FREE,alloc=glibc" --workload tuple-churn
    says "only from its own mimalloc"
    for alloc in jemalloc pymalloc+jemalloc; do
        run -3 verify alloc=$alloc -- "$FREE" -c pass
        says "only from its own mimalloc"
    done
    run -3 verify maxfreelist=16 -- "$FREE" -c pass
    says "free lists for each thread" "configure=--disable-gil"
    run -2 churnbench record -o app.trace -- "$FREE" -c 'open("ran", "w")'
    says "cannot be recorded"
    [ ! -e app.trace ]
    [ ! -e ran ]
}

@test "a free-threaded build from source has its policy on every thread" {
    [ -n "${FREE_THREADED_SOURCE:-}" ] || skip "FREE_THREADED_SOURCE is not set"
    cat >app.py <<'END'
import os, sys, threading
def work():
    items, burst = [], [(i,) * 7 for i in [0] * 3000]
    for _ in range(70):
        items.append(0)
    before = sys.getallocatedblocks()
    burst[:] = [None] * 3000
    kept = round(3000 - (before - sys.getallocatedblocks()), -2)
    slots = (items.__sizeof__() - list.__basicsize__) // 8
    print(os.environ["SIDE"], sys._is_gil_enabled(), slots, kept, file=open("seen", "a"))
if "churnbench" in sys.prefix:
    threading.Thread(target=work).start()
END
    built=source=$FREE_THREADED_SOURCE,configure=--disable-gil
    run -0 verify "$built,env.SIDE=0" "$built,growth=2,maxfreelist=500,env.SIDE=1" -- "$FREE" app.py
    [ "$(sort -u seen)" = $'0 False 76 2000\n1 False 128 500' ]
}
