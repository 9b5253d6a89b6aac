# shellcheck disable=SC2030,SC2031 # each test is meant to have its own environment
load common

# Nothing is lost, leaked or left behind.

@test "secrets stay out of every file and message" {
    planted_on_long_lists tells.c 'puts(getenv("API_KEY")); fputs(getenv("API_KEY"), stderr); exit(1)'
    sed -i '1i #include <stdio.h>' tells.c
    run -3 quick py3.11,env.API_KEY=hunter2one 'py3.11,env.API_KEY=hunter2two\,x,env.DB_PASSWORD=open sesame' \
        tells.c,env.API_KEY=hunter2three --workload list-append
    [[ $output != *hunter2* && $output != *sesame* ]]
    [[ $(column label) == "py3.11,env.API_KEY=***|"* ]]
    run -0 churnbench verify --sweep maxfreelist=2000,0 --time 0.001 --out other -- \
        "$PYTHON" -c pass --token=hunter2a --password hunter2b postgres://me:hunter2c@db/x --max-tokens=17
    [[ $output != *hunter2* ]]
    run -1 grep -r 'hunter2\|sesame' out other
    grep -qF -- --max-tokens=17 other/summary.csv
}

@test "a cache whose files were cut short heals itself" {
    export XDG_CACHE_HOME=$PWD/cache
    churnbench explain floor <<<append
    find cache -type f ! -name '*.seal' -exec truncate --size 100 {} +
    churnbench explain floor <<<append
    find cache -type f -exec truncate --size 0 {} +
    churnbench explain floor <<<append
}

@test "the cache stays under its limit, and keeps what was used last" {
    export XDG_CACHE_HOME=$PWD/cache CHURNBENCH_CACHE_MIB=3
    mkdir -p cache/churnbench
    head -c 5000000 /dev/urandom >cache/churnbench/from-an-earlier-release
    quick floor floor floor floor floor floor --workload tuple-churn
    executable=$(churnbench build floor)
    [ "$(du -sk cache | cut -f 1)" -le 3200 ]
    "$executable" --benchmark_list_tests
}

@test "--resume measures again what failed for a passing cause, or was saved empty" {
    printf '#!/bin/sh\ncase "$*" in *-c*floor.c*) [ ! -e outage ] || exit 1 ;; esac\nexec cc "$@"\n' >flaky
    echo "# $PWD" >>flaky # so that the cache holds nothing of this compiler's
    chmod +x flaky
    again() { quick py3.11 floor,cc=./flaky --workload nested --workload tuple-churn --resume; }
    touch outage
    run -3 again
    rm outage
    run -0 again
    says "0 comparisons are done, 2 to go"

    mkdir out/unfinished
    rm out/results.json
    touch out/unfinished/{run,000000}.json
    run -0 again
    says "2 to go"
    [ "$(column failure)" = "|||" ]
}

@test "a core that forks leaves no process behind, and one that floods stderr takes no memory" {
    planted_on_long_lists forks.c 'static int once; if (!once++ \&\& !fork()) pause()'
    planted_on_long_lists floods.c 'static char text[1 << 20]; static int times; while (times++ < 40) write(2, text, sizeof text)'
    sed -i '1i #include <unistd.h>' forks.c floods.c
    quick "forks.c,env.MARK=$BATS_TEST_TMPDIR" --workload list-append
    run ! grep -qs "MARK=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ
    # Were the flood kept in a file, in memory or not, this limit would end the worker.
    churnbench run floods.c --workload nested --time 0.001
    (ulimit -f 20000 && churnbench run floods.c --workload list-append --time 0.001)
}

@test "a results.json over the limit is refused by its size" {
    truncate --size 2G results.json
    run -2 bash -c 'ulimit -v 500000; churnbench report .'
    says "over the limit of 1024 MiB"
}
