load common
load programs/launchers

read -ra interpreters <<<"$PYTHON ${CAPPED_PYTHONS:-}"

# As short as can be: these tests never judge speed.
verify() {
    rm -rf out
    churnbench verify --time 0.001 --out out "$@"
}

# Builds ./NAME from the C on stdin.
compiled() {
    cc -O1 -fno-builtin -xc - -o "$@"
}

remark_has() {
    holds "'$1' in first.get('remark', '')"
}

@test "each real cap takes effect, and rows give times, memory, faults and collections" {
    for interpreter in "${interpreters[@]}"; do
        : >seen
        run -0 verify --sweep maxfreelist=2000,30 -- "$interpreter" "$LAUNCHED" here
        says "run the program many times" collections wall
        [ "$(column variant)" = "maxfreelist=2000|maxfreelist=30" ]
        [ "$(sort -nu seen | xargs)" = "0 70" ]
        holds 'all(float(row[name]) > 0 for row in rows
            for name in ("cpu_ns", "wall_ns", "peak_rss_bytes", "page_faults_per_op", "collections"))'
    done
}

@test "the cap reaches the work however the program is launched" {
    mapfile -t commands < <(launchers)
    for command in "${commands[@]}"; do
        : >seen
        verify maxfreelist=30 --program "$command"
        [ "$(sort -u seen)" = 70 ]
    done
}

@test "a test runner's own command works, under a cap and recorded" {
    printf 'import launched\ndef test_work():\n    launched.work()\n' >test_it.py
    export PYTHONPATH=${LAUNCHED%/*}
    : >seen
    verify maxfreelist=30 -- pytest-3 -q
    [ "$(sort -u seen)" = 70 ]
    run -0 churnbench record -o app.trace -- pytest-3 -q
    says "1 passed" Recorded
}

@test "a row fails if its policy did not reach a process that did real work" {
    run -3 verify name=plain maxfreelist=0 alloc=pymalloc+jemalloc "python=$PYTHON" -- \
        sh -c "$PYTHON -c pass; env -i $PYTHON -c '$BUSY'"
    says "module did not reach a process of python" "allocator did not reach a process of python"
    holds '[row["verdict"] == "failed" for row in rows] == [False, True, True, False]'
    run -3 verify maxfreelist=0 alloc=glibc -- "$PYTHON" -I -c pass
    [ "$(column verdict)" = "failed|failed" ]
    run -3 verify maxfreelist=0 alloc=pymalloc -- true
    says "started no Python"
    [ "$(column verdict)" = "failed|failed" ]
}

@test "what cannot be applied is refused before the program runs" {
    refused() {
        run -2 verify "${@:2}" -- "$PYTHON" -c 'open("ran", "w")'
        says "$1"
        [ ! -e ran ]
    }
    refused "can only be lowered" --sweep maxfreelist=2000,2001
    refused "add source=system" --sweep growth=1.5,2
    refused "sets PYTHONMALLOC" alloc=jemalloc,env.PYTHONMALLOC=debug
    refused "no such executable" exe=no-such-command
    refused "not an interpreter" python=/bin/true
}

@test "a study of programs runs in shards, resumes, and meets the gate" {
    printf '%s\n' "variant = env.PAUSE=0.01" "variant = env.PAUSE=0.05" \
        "program = sh -c 'sleep \$PAUSE'" "program = sh -c 'sleep \$PAUSE; true'" >naps.study
    for shard in 1 2; do
        run -1 churnbench verify --study naps.study --time 0.001 --fail-above 5 --shard $shard/2 --out $shard
    done
    run -1 churnbench verify --study naps.study --time 0.001 --fail-above 5 --shard 2/2 --out 2 --resume
    says "1 comparisons are done, 0 to go"
    run churnbench report 1 2 --out out
    says "mean"
    [ "$(column verdict)" = "baseline|slower|baseline|slower" ]
}

@test "a failing program fails, and so does a side whose status differs; a linter's status does not" {
    run -3 verify --sweep maxfreelist=2000,0 -- "$PYTHON" -c '1 / 0'
    says ZeroDivisionError
    [ "$(column verdict)" = "failed|failed" ]
    # shellcheck disable=SC2016 # the program's own variable
    run -3 verify env.STATUS=4 env.STATUS=4,name=twin env.STATUS=0 -- sh -c 'exit $STATUS'
    says "exited with status 0, where the baseline's first run gave status 4" "Every run exited with status 4"
    holds '[row["verdict"] == "failed" for row in rows] == [False, False, True]'
}

@test "a program that hangs is ended at --timeout, with all that it started" {
    run -3 verify --timeout 0.3 -- sh -c 'setsid sleep 60 & echo $! >pid; wait'
    says "had not ended after 0.3 s"
    run ! kill -0 "$(cat pid)"
}

@test "a program is held to --memory-limit, and so are all its sides together" {
    hog=("$PYTHON" -c 'held = b"x" * (60 << 20); sum(range(1000000))')
    run -3 verify --memory-limit 50 -- "${hog[@]}"
    says "took over 50"
    verify name=one name=two --memory-limit 100 -- "${hog[@]}"
    remark_has "too large"
}

@test "nothing outlives a driver that is killed" {
    churnbench verify --out out -- sh -c 'setsid sleep 60 & echo $! >pid; wait' 3>&- &
    wait_for test -s pid
    kill -9 $!
    wait_for test ! -e "/proc/$(cat pid)"
}

@test "any program runs under an allocator, or its row fails" {
    compiled which <<'END'
#include <malloc.h>
#include <stdio.h>
int main(void) { return fprintf(fopen("sizes", "a"), "%zu\n", malloc_usable_size(malloc(100))) < 0; }
END
    cp "$(realpath "$(cc -print-file-name=libjemalloc.so)")" "my malloc.so"
    verify alloc=glibc alloc=jemalloc "alloc=./my malloc.so" -- ./which
    [ "$(sort -u sizes | xargs)" = "104 112" ]

    compiled static -static <<<'int main(void) { return 0; }'
    compiled own -rdynamic <<'END'
void *__libc_malloc(unsigned long bytes);
void *malloc(unsigned long bytes) { return __libc_malloc(bytes); }
int main(void) { return 0; }
END
    compiled nothing.so -shared <<<''
    run -3 verify name=plain exe=./static exe=./static,alloc=jemalloc exe=./own,alloc=jemalloc alloc=./nothing.so -- true
    says "statically linked" "malloc is own's" "malloc is libc.so.6's" "do not cover"
    holds '[row["verdict"] == "failed" for row in rows] == [False, False, True, True, True]'
}

@test "in Python, an allocator takes pymalloc's place unless it is put beneath it" {
    verify alloc=pymalloc+jemalloc alloc=jemalloc -- "$PYTHON" -c 'import sys
print("libjemalloc" in open("/proc/self/maps").read(), sys.getallocatedblocks() > 0, file=open("seen", "a"))'
    [ "$(sort -u seen | xargs)" = "True False True True" ]
    run -3 verify alloc=jemalloc -- env PYTHONMALLOC=pymalloc "$PYTHON" -c pass
    says "still come from pymalloc"
}

@test "python= runs a console script, a wrapper and their children" {
    "$PYTHON" -m venv --without-pip --copies venv
    printf '#!%s\nimport os, sys\nprint(sys.prefix, file=open("seen", "a"))\nos.system(sys.argv[1])\n' "$PYTHON" >tool
    chmod +x tool
    verify python=venv/bin/python -- env X=1 ./tool './tool true'
    [ "$(sort -u seen)" = "$PWD/venv" ]
}

@test "the sides of a round take turns, and share a hash seed that is new in each round" {
    # It tells of itself through a descriptor that it did not open, which counts as a stream.
    pid=$BASHPID
    cat >app.py <<END
import os, time
started = time.time()
$BUSY
print(hash("text"), started, time.time(), file=open("/proc/$pid/fd/7", "a"))
END
    exec 7>runs
    verify name=one name=two -- "$PYTHON" app.py
    holds '"one after the other" not in first.get("remark", "")'
    "$PYTHON" -c 'import collections
rounds = collections.defaultdict(list)
for line in open("runs"):
    rounds[line.split()[0]].append([float(word) for word in line.split()[1:]])
pairs = [runs for runs in rounds.values() if len(runs) == 2]
assert sum(one[0] < two[1] and two[0] < one[1] for one, two in pairs) >= 12, rounds'
}

@test "sides that would spoil each other through a file, a lock or a port never overlap" {
    never_overlaps() {
        verify name=one name=two -- "$PYTHON" -c "import fcntl, os, socket
$2
sum(range(1000000))
$3"
        remark_has "$1"
        remark_has "processor time"
    }
    never_overlaps "writes $PWD/busy" 'os.mkdir("busy")' 'os.rmdir("busy")'
    touch lock
    never_overlaps "writes $PWD/lock" 'fcntl.flock(os.open("lock", 0), fcntl.LOCK_EX | fcntl.LOCK_NB)'
    port=$("$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    never_overlaps "uses port $port" "server = socket.create_server(('127.0.0.1', $port))"
    export TMPDIR=$PWD
    never_overlaps "writes $PWD/fixed" 'os.mkdir("fixed")' 'os.rmdir("fixed")'
}

@test "temporary files with new names do not stop turns" {
    verify name=one name=two -- "$PYTHON" -c 'import tempfile
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
    open(folder + "/scratch", "w").close()'
    holds '"one after the other" not in first.get("remark", "")'
}

@test "a program that waits is compared by wall time" {
    # shellcheck disable=SC2016 # the program's own variable
    verify env.PAUSE=0.02 env.PAUSE=0.1 -- sh -c 'sleep $PAUSE'
    remark_has "waiting"
    holds 'float(rows[1]["ns_per_op"]) >= 1e8 and float(rows[1]["ns_per_op"]) > 2 * float(rows[1]["cpu_ns"])'
}

@test "a program that uses several cores gets them, and its memory is that of all its processes" {
    [ "$(nproc)" -gt 1 ] || skip "there is one core"
    cat >app.py <<END
import os
assert len(os.sched_getaffinity(0)) == $(nproc)
ready, told = os.pipe()
if os.fork():
    held = b"x" * (50 << 20)
    os.write(told, b".")
    sum(range(3000000))
    os.wait()
else:
    held = b"x" * (50 << 20)
    os.read(ready, 1)
    sum(range(3000000))
END
    verify -- "$PYTHON" app.py
    remark_has "several cores"
    holds '100 << 20 < float(rows[0]["peak_rss_bytes"]) < 125 << 20'
}

@test "peak memory is the program's own: not the driver's, and not doubled by starting a child" {
    verify -- "$PYTHON" -c 'import subprocess
held = b"x" * (50 << 20)
for _ in range(50):
    subprocess.run("true")'
    holds '50 << 20 < float(rows[0]["peak_rss_bytes"]) < 70 << 20'
    compiled small -static <<<'int main(void) { return 0; }'
    verify -- ./small
    holds 'float(rows[0]["peak_rss_bytes"]) < 2 << 20'
}

@test "a program that cannot be stopped and continued is not" {
    verify name=one name=two -- "$PYTHON" -c 'import signal, sys
signal.signal(signal.SIGCONT, lambda *_: sys.exit(9))
sum(range(3000000))'
    remark_has "stopped and continued"
    verify name=one name=two -- setsid --wait true
    remark_has "process group"
}
