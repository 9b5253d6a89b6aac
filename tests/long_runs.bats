load common

WORKLOADS=(--workload tuple-churn --workload tuple-burst --workload list-append --workload nested)

# The variants' variable marks this test's workers.
no_workers_left() {
    ! grep -qs "MARK=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ
}

# interrupt_with SIGNAL ARGUMENT...: starts a run, and stops it once a comparison is saved.
interrupt_with() {
    local signal=$1
    command=(churnbench run "py3.11,env.MARK=$BATS_TEST_TMPDIR" tuned "${WORKLOADS[@]}" --time 0.3 "${@:2}")
    "${command[@]}" >/dev/null 2>&1 3>&- &
    local pid=$!
    first_saved() { compgen -G '*/unfinished/000000.json' || compgen -G 'results/*/unfinished/000000.json'; }
    saved=$(wait_for first_saved)
    kill "-$signal" $pid
    wait $pid || true
    cp "$saved" first.json
    folder=${saved%/unfinished/*}
    [ ! -e "$folder/results.json" ]
    wait_for no_workers_left
}

resumes_without_measuring_again() {
    run -0 "${command[@]}" --resume
    says Resuming
    holds 'len(rows) == 8 and first == json.load(open("first.json"))["churnbench"]["comparisons"][0]' "$folder"
    [ ! -e "$folder/unfinished" ]
}

@test "after SIGKILL no worker is left, and --resume keeps what was finished" {
    interrupt_with KILL --out out
    run -0 churnbench report out --markdown
    says "of 4 comparisons are finished"
    run -2 "${command[@]}"
    says "add --resume"
    run -2 "${command[@]}" --resume --seed 2
    says "holds another run"
    resumes_without_measuring_again
}

@test "after Ctrl-C, --resume finds the run's folder by itself" {
    interrupt_with INT
    resumes_without_measuring_again
}

@test "a worker that crashes, hangs or swells fails its row with the reason, and the rest run" {
    planted_on_long_lists crash.c 'abort()'
    planted_on_long_lists hang.c 'for (;;) {}'
    planted_on_long_lists swell.c 'static char *volatile kept; kept = memset(malloc(1 << 27), 1, 1 << 27)'
    run -3 quick py3.11 crash.c hang.c swell.c --workload list-append --workload tuple-churn --timeout 3 --memory-limit 64
    [[ $(column failure) == "|crashed: Aborted|hung: no answer in 3 s"*"|exceeded the memory limit of 64.0 MiB"*"||||" ]]
    [ -s out/report.html ]
}

@test "an unwritable folder is found before anything is built" {
    touch file
    for folder in file/out /proc/out /proc/self; do
        XDG_CACHE_HOME=$PWD/cache run -2 churnbench run py3.11 --out $folder
        says $folder
    done
    [ ! -e cache ]
}

@test "a full disk is an error that leaves no half-written file, and loses nothing" {
    quick py3.11 tuned "${WORKLOADS[@]}"
    rm -r out
    # Each comparison fits in 8 KiB, and the four together do not.
    run -3 bash -c 'ulimit -f 8; churnbench run py3.11 tuned "$@" --time 0.001 --out out' - "${WORKLOADS[@]}"
    says "File too large"
    [ "$(ls out)" = unfinished ]
    run -0 quick py3.11 tuned "${WORKLOADS[@]}" --resume
    says "4 comparisons are done, 0 to go"
}

@test "two runs at once share a cold cache, and take turns on a core" {
    core=$("$PYTHON" -c 'import os; print(min(os.sched_getaffinity(0)))')
    pids=()
    for name in one two; do
        XDG_CACHE_HOME=$PWD/cache taskset -c "$core" churnbench run floor --workload tuple-churn --time 2 --out $name 2>$name.log 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    grep -q "waiting for a turn" one.log two.log
    holds "first['core'] == $core" two
}

@test "GNU parallel hands out shards, and report merges them and names a missing one" {
    parallel --will-cite churnbench run py3.11 tuned "${WORKLOADS[@]}" --time 0.001 --shard '{}/3' --out 'shard{}' ::: 1 2 3
    [ "$(column workload shard1)" = "tuple-churn|tuple-churn|nested|nested" ]
    run -0 churnbench report shard3 shard1 shard2 shard1 --out out
    [[ $output != *Missing* ]]
    [ "$(column workload | tr '|' '\n' | uniq | xargs)" = "tuple-churn tuple-burst list-append nested" ]
    [ "$(column ratio | cut -d '|' -f 3,4)" = "$(column ratio shard2)" ]
    run -0 churnbench report shard1 shard3 --out partial
    says "Missing shards: 2/3"
    grep -q "Missing shards: 2/3" partial/report.html
}

@test "the same comparison from two runs is kept apart when merged" {
    for name in here there; do churnbench run py3.11 tuned --workload nested --time 0.001 --out $name; done
    churnbench report here there --out out
    [ "$(column study)" = "run|run|run #2|run #2" ]
    [ "$(column ratio)" = "$(column ratio here)|$(column ratio there)" ]
}
