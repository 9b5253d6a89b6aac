load common
load programs/launchers

# RECORDED_PYTHONS may name more interpreters to hold to the known counts.
read -ra interpreters <<<"$PYTHON ${RECORDED_PYTHONS:-}"
KNOWN=$ROOT/tests/programs/known_counts.py

# counted WHAT PYTHON ARGUMENT...: records it, and prints how many tuples or lists it made.
counted() {
    churnbench record -o app.trace -- "${@:2}" 2>&1 | sed -n "s/^  \([0-9]*\) $1,.*/\1/p"
}

replay() {
    quick "$@" --workload replay,trace=app.trace
}

@test "a program's tuples and lists are counted exactly" {
    for interpreter in "${interpreters[@]}"; do
        [ $(($(counted tuples "$interpreter" "$KNOWN" 1) - $(counted tuples "$interpreter" "$KNOWN" 0))) = 100000 ]
        [ $(($(counted lists "$interpreter" "$KNOWN" 1) - $(counted lists "$interpreter" "$KNOWN" 0))) = 1 ]
    done
}

@test "a replay gives the program's hit rates under each cap, and the same contents on each core" {
    run -0 churnbench record -o app.trace -- "$PYTHON" "$KNOWN" 1
    says "the longest of 10000 items"
    run -0 replay py3.11 py3.11,maxfreelist=5000 py3.11,growth=exact tuned cpython vector
    # Of 20 bursts of 5000, all but the first find 2000 waiting, or 5000.
    holds 'abs(float(rows[0]["tuple_hit_rate"]) - 0.38) < 0.01 and abs(float(rows[1]["tuple_hit_rate"]) - 0.95) < 0.01'
    holds '10000 <= float(rows[2]["buffer_resizes_per_op"]) * first["profile"]["steps"] < 11000'
    holds '[abs(cap["hits"] / first["profile"]["tuples"] - float(rows[0]["tuple_hit_rate"])) < 1e-6
        for cap in first["profile"]["caps"] if cap["cap"] == 2000] == [True]'
    holds '[(round(each["hits"], -3), each["greatest_depth"]) for each in first["profile"]["tuple_free_lists"]
        if each["length"] == 3] == [(38000, 2000)]'
    grep -q "does not model the collector" out/report.html
    compgen -G 'out/charts/*.caps.svg'
    compgen -G 'out/charts/*.resizes.svg'
}

@test "a resized tuple holds the same on cores with and without tuple_resize" {
    churnbench record -o app.trace -- "$PYTHON" -c 'held = [tuple(iter(i for i in range(n % 40))) for n in range(20000)]'
    run -0 replay py3.11 tuned cpython vector
}

@test "full collections empty the free lists in a replay" {
    churnbench record -o app.trace -- "$PYTHON" -c 'import gc
for turn in range(50):
    held = [(i, i, i) for i in range(1000)]
    del held
    gc.collect()'
    replay py3.11
    holds 'float(rows[0]["tuple_hit_rate"]) < 0.05 and first["profile"]["caps"][-1]["collection_misses"] >= 49000'
}

@test "list(x) takes nothing from the free list, in the interpreter and in a replay" {
    # A list that comes off the free list takes no new block; an empty one has no buffer.
    cat >real.py <<'END'
import sys
for make in (lambda: list(()), lambda: []):
    held = [[] for _ in range(80)]
    for i in range(80):
        held[i] = None
    before = sys.getallocatedblocks()
    for i in range(50):
        held[i] = make()
    print(round(1 - (sys.getallocatedblocks() - before) / 50))
END
    for interpreter in "${interpreters[@]}"; do
        rates=()
        for making in 'list(t)' '[t, t]'; do
            churnbench record -o app.trace -- "$interpreter" -c "t = (1, 2)
for i in range(50000): $making"
            rm -rf out
            replay py3.11
            rates+=("$(printf %.1f "$(column list_hit_rate)")")
        done
        [ "${rates[*]}" = "$("$interpreter" real.py | xargs printf '%.1f\n' | xargs)" ]
        [ "${rates[*]}" = "0.0 1.0" ]
    done
}

@test "a trace stored by 0.2.0 opens whole" {
    quick py3.11 --workload "replay,trace=$ROOT/tests/stored/known_counts-0.2.0.trace"
    holds '[first["profile"][key] for key in ("events", "tuples", "lists")] == [200823, 100253, 90]'
    holds 'abs(float(rows[0]["tuple_hit_rate"]) - 0.38) < 0.01'
}

@test "only a trace is ever replaced, and not by a run that failed" {
    echo 'open("ran", "w")' | tee app.py >copy.py
    run -2 churnbench record -o app.py -- "$PYTHON" app.py
    says "'app.py' is not a trace"
    cmp app.py copy.py
    [ ! -e ran ]
    run -2 churnbench record -o made -- "$PYTHON" -c 'open("made", "w").write("data")'
    [ "$(cat made)" = data ]

    churnbench record -o app.trace -- "$PYTHON" "$KNOWN" 1
    cp app.trace good.trace
    run -2 churnbench record -o app.trace -- "$PYTHON" typo.py
    says "app.trace stays as it was" app.trace.failed
    cmp app.trace good.trace
    churnbench record -o app.trace -- "$PYTHON" app.py
    run -1 cmp app.trace good.trace
}

@test "a program runs once, as typed, whatever it is called" {
    printf '#!/bin/sh\necho "$*" >>calls\nexport MARK=set\nexec "%s" -O "$@"\n' "$PYTHON" >python3
    chmod +x python3
    run -0 churnbench record -o app.trace -- ./python3 -c 'import os; print(os.environ["MARK"], __debug__)'
    says "set False" Recorded
    [ "$(wc -l <calls)" = 1 ]

    printf '#!/bin/sh\necho "$*" >>calls\n' >tool
    chmod +x tool
    rm calls
    run -2 churnbench record -o app.trace -- ./tool real args
    says "started no Python"
    [ "$(cat calls)" = "real args" ]
}

# has_the_work COMMAND...: records it, and checks that the trace has launched.py's work, once.
has_the_work() {
    local profile
    profile=$(churnbench record -o app.trace -- "$@" 2>&1)
    [[ $profile =~ ([0-9]+)\ tuples,.*5-20:\ ([0-9]+)\.([0-9])% ]]
    local long_tuples=$((BASH_REMATCH[1] * ${BASH_REMATCH[2]}${BASH_REMATCH[3]} / 1000))
    ((long_tuples > 299000 && long_tuples < 330000))
}

@test "the work is recorded however the program is launched" {
    mapfile -t commands < <(launchers)
    for command in "${commands[@]}"; do
        read -ra words <<<"$command"
        has_the_work "${words[@]}"
    done
    for interpreter in "${interpreters[@]}"; do
        has_the_work "$interpreter" "$LAUNCHED" forkserver
        has_the_work "$interpreter" -X tracemalloc "$LAUNCHED" tracemalloc
    done
}

@test "a program that gives up root is still recorded" {
    [ "$(id -u)" = 0 ] || skip "only root can"
    has_the_work "$PYTHON" "$LAUNCHED" setuid
    has_the_work "$PYTHON" "$LAUNCHED" setuid-fork
}

@test "a server is recorded through its reloader, up to the signal that ends it" {
    cat >server.py <<'END'
import os, signal, subprocess, sys
if "IS_CHILD" not in os.environ:
    subprocess.run([sys.executable, *sys.argv], env={**os.environ, "IS_CHILD": "1"})
held = [(i,) for i in range(200000)]
print(os.getpid(), file=open("serving", "w"), flush=True)
signal.pause()
END
    setsid churnbench record -o app.trace -- "$PYTHON" server.py 3>&- &
    wait_for test -s serving
    kill -- -$!
    wait $! || [ $? = 143 ]
    replay py3.11
    holds 'first["profile"]["processes"] == 2 and 200000 < first["profile"]["tuples"] < 250000'
}

@test "work in a Python that the recorder did not reach leaves no trace" {
    for unreached in "$PYTHON -I" "env -i $PYTHON"; do
        run -2 churnbench record -o app.trace -- sh -c "$PYTHON -c pass; $unreached -c '$BUSY'"
        says "did not reach a process of python"
    done
    run -2 churnbench record -o app.trace -- "$PYTHON" -S -c pass
    says "-I, -E or -S"
    [ ! -e app.trace ]
}

@test "the program's own gc.callbacks are called, and are all that it sees" {
    run -0 churnbench record -o app.trace -- "$PYTHON" -c 'import gc
print(gc.callbacks, end=" ")
gc.disable()
gc.callbacks.append(lambda phase, info: print(phase, info["generation"], end=" "))
gc.collect(1)
gc.callbacks.clear()'
    says "[] start 1 stop 1"
}

@test "the shipped traces still open and replay" {
    quick --study programs
    holds 'len(rows) == 20'
}

@test "the program keeps its arguments, streams, surroundings and exit status" {
    cat >app.py <<'END'
import os, sys
print(sys.argv, sys.path, __name__, sys.flags, input(), sorted(set(os.environ) - {"_", "LD_PRELOAD", "CHURNBENCH_CHANNEL"}), os.listdir("/proc/self/fd"))
sys.exit(7)
END
    run -7 "$PYTHON" -u app.py -o 'a b' --help <<<typed
    expected=$output
    run -7 --separate-stderr churnbench record -o app.trace -- "$PYTHON" -u app.py -o 'a b' --help <<<typed
    [ "$output" = "$expected" ]
    replay py3.11
}

@test "-m, a virtual environment and the user's own sitecustomize all work" {
    "$PYTHON" -m venv --without-pip venv
    mkdir site
    echo 'print("customized")' >site/sitecustomize.py
    echo 'import os, sys; print(sys.prefix, os.environ["PYTHONPATH"])' >site/app.py
    PYTHONPATH=site run -0 churnbench record -o app.trace -- venv/bin/python -m app
    says customized "$PWD/venv site" Recorded
}

@test "an exception, os._exit and a signal each leave a good trace" {
    for ending in '1:1 / 0' '5:os._exit(5)' '143:os.kill(os.getpid(), 15)'; do
        run "-${ending%%:*}" churnbench record -o app.trace -- "$PYTHON" -c "import os; held = [(i,) for i in range(9000)]; ${ending#*:}"
        rm -rf out
        replay py3.11
        holds '9000 <= first["profile"]["tuples"] < 10000'
    done
}

@test "one trace holds all threads and all processes, though they run at once" {
    cat >app.py <<'END'
import os, subprocess, sys, threading
def work(count):
    return [(i, i) for i in range(count)]
threads = [threading.Thread(target=work, args=[int(sys.argv[1])]) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
if os.fork() == 0:
    sys.exit(len(work(500000)) - 500000)
subprocess.run([sys.executable, "-c", "[(i,) for i in range(500000)]"], check=True)
assert os.wait()[1] == 0
END
    count=$(counted tuples "$PYTHON" app.py 100000)
    ((count > 1400000 && count < 1450000))
    replay py3.11
    holds 'first["profile"]["processes"] == 3'
}

@test "deep nests, cycles, subclasses and resized tuples are survived" {
    run -0 churnbench record -o app.trace -- "$PYTHON" -c 'import gc
nest = ()
for i in range(500000):
    nest = ([nest],)
del nest
cycle = list(range(600000))
cycle.append(cycle)
del cycle
gc.collect()
class Point(tuple): pass
for i in range(1000):
    Point(x for x in range(30))'
    says "the longest of 600001 items"
    replay py3.11 tuned
    holds 'first["profile"]["subclass_instances"] >= 1000 and first["profile"]["tuple_resizes"] >= 1000'
}

@test "what cannot be recorded is refused with the reason, and is not run" {
    run -2 churnbench record -o app.trace -- ./missing
    says "No such file"
    run -2 churnbench record -o missing/app.trace -- "$PYTHON" -c 'open("ran", "w")'
    says "cannot write"
    [ -z "$(ls ran app.trace* 2>/dev/null)" ]
}

@test "a truncated, damaged, foreign or newer trace is named as such" {
    whole=$ROOT/bench/studies/traces/ast.trace
    refused() {
        run -2 replay py3.11
        says "'app.trace' $1"
    }
    head -c 20000 "$whole" >app.trace
    refused "is truncated"
    { head -c 20000 "$whole" && echo -n x && tail -c +20002 "$whole"; } >app.trace
    refused "is damaged"
    cp "$KNOWN" app.trace
    refused "is not a churnbench trace"
    { printf 'churntrace\n\x09' && tail -c +13 "$whole"; } >app.trace
    refused "has a newer format"
}
