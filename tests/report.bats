load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    churnbench run py3.11 py3.11,freelist=off --workload tuple-churn --workload nested --time 0.001 --out two
    churnbench run py3.11 --sweep "env.COPY=$(seq -s, 40)" --workload tuple-churn --workload nested --time 0.001 --out forty
}

# known RATIO...: ./out, as a run of two variants in which the second takes these ratios.
known() {
    cp -r "$BATS_FILE_TMPDIR/two" out
    "$PYTHON" -c 'import json, sys
results = json.load(open("out/results.json"))
for comparison, ratio in zip(results["churnbench"]["comparisons"], sys.argv[1:]):
    comparison["ops"] = [1000] * 12
    for row, scale in zip(comparison["rows"], ([1] * 12, eval(ratio))):
        row.update({name: [] for name in row if name.endswith("ns_per_op")}, looks=0)
        row["ns_per_op"] = row["cpu_ns_per_op"] = [10 * each for each in scale]
json.dump(results, open("out/results.json", "w"))' "$@"
}

@test "the answers say what the samples show" {
    known '[1.30, 1.32] * 6' '[0.999, 1.001] * 6'
    run -0 churnbench report out
    says "py3.11 is faster on average. Turning the free list off costs 14% (14 to 15) on average, and 31% on tuple-churn"
    grep -q "and 31% on tuple-churn" out/report.html
    [ "$(column verdict)" = "baseline|slower|baseline|same" ]
}

@test "a plateau of caps starts where the gains end, and not at a noisy row" {
    quick --sweep maxfreelist=0,1,16,100,2000 --workload tuple-churn
    "$PYTHON" -c 'import json
results = json.load(open("out/results.json"))
comparison = results["churnbench"]["comparisons"][0]
comparison["ops"] = [1000] * 12
for row, times in zip(comparison["rows"], ([20, 20], [6, 20], [12, 12], [10, 10], [10, 10])):
    row.update({name: [] for name in row if name.endswith("ns_per_op")}, looks=0)
    row["ns_per_op"] = row["cpu_ns_per_op"] = times * 6
json.dump(results, open("out/results.json", "w"))'
    run -0 churnbench report out
    says "Caps above 100 gain nothing measurable on tuple-churn."
}

@test "noise is admitted, with the option that would settle it" {
    known '[0.9, 1.1] * 6' '[0.5] * 12'
    run -0 churnbench report out
    says "1 row is unclear. --precision"
}

@test "--baseline turns the ratios over, and leaves the samples as they were" {
    known '[2] * 12' '[0.8] * 12'
    cp out/results.json before
    run -0 churnbench report out --baseline freelist=off
    [ "$(column label)" = "freelist=off|py3.11|freelist=off|py3.11" ]
    [ "$(column ratio)" = "1|0.5|1|1.25" ]
    cmp before out/results.json
    run -2 churnbench report out --baseline tuned --out never
    says "no variant is labelled 'tuned'; choose from py3.11; freelist=off"
    [ ! -e never ]
}

@test "a missing shard, a remark and the gate are in every output, whatever the baseline" {
    known '[2] * 12' '[2] * 12'
    "$PYTHON" -c 'import json
results = json.load(open("out/results.json"))
results["churnbench"]["runs"][0].update(shards=2, gate={"percent": 5.0, "rows": 2})
results["churnbench"]["comparisons"][0]["remark"] = "They ran one at a time."
json.dump(results, open("out/results.json", "w"))'
    for command in "churnbench report out" "cat out/report.html" "churnbench report out --markdown" \
        "churnbench report out --baseline freelist=off"; do
        # shellcheck disable=SC2086 # a command and its arguments
        run -0 $command
        says "Missing shards: 2/2" "They ran one at a time." "The gate fails" "The worst row is freelist=off"
    done
}

@test "a sweep of revisions is charted as a line, in the order given" {
    quick --sweep env.REV=300,100,200 --workload tuple-churn
    sed -i 's/env[.]REV=/rev=/g' out/results.json
    churnbench report out
    [ "$(tail -n +2 out/charts/1-run.tsv | cut -f 1,2 | xargs)" = "0 300 1 100 2 200" ]
    grep -q yerrorlines out/charts/1-run.gp
}

@test "a setting that the labels hide is named" {
    run -0 quick py3.11,alloc=glibc py3.11,freelist=off --workload tuple-churn
    says "The allocator differs too: glibc under alloc=glibc, but pymalloc under freelist=off."
    [[ $output != *"Turning the free list off"* ]]
}

@test "a replay gives each length's free list, and the command that measures the program" {
    run -0 quick py3.11 py3.11,freelist=off --workload "replay,trace=$ROOT/bench/studies/traces/ast.trace"
    says "greatest depth" "churnbench verify source=system freelist=off,source=system -- COMMAND"
    row=$(grep -E '^ +2 +[0-9]+ +[0-9]+ +[0-9]+ ' <<<"$output" | awk '{ print $2 ", " $4 }')
    holds "[(f['hits'], f['greatest_depth']) for f in first['profile']['tuple_free_lists'] if f['length'] == 2] == [($row)]"
    run -1 grep -i "synthetic\|estimated" out/report.html
}

@test "a survey ends with its answers, prints its rows when asked, and keeps its folder tidy" {
    run -0 churnbench report "$ROOT/results/reference" --out out
    says "How fast should a list grow?" "--tables"
    [[ $output != *"95% interval"* && $output != *"floor is"* ]]
    [ "$(stat -c %s out/report.html)" -lt 1500000 ]
    [ "$(find out/charts -maxdepth 1 -name '*.svg' | wc -l)" -le 12 ]
    run -0 churnbench report out --tables
    [ "${#lines[@]}" -gt "$(wc -l <out/summary.csv)" ]
}

@test "redrawing gives the same files from results.json alone" {
    mkdir out
    cp "$BATS_FILE_TMPDIR/two/results.json" out
    churnbench report out
    diff -r out "$BATS_FILE_TMPDIR/two"
}

@test "each chart is redrawn by its own script, and as PNG" {
    churnbench report "$BATS_FILE_TMPDIR/two" --out out --png
    cd out/charts
    for script in *.gp; do
        mv "${script%gp}svg" before
        gnuplot --default-settings "$script"
        cmp before "${script%gp}svg"
        [ "$(head -c 4 "${script%gp}png" | tail -c 3)" = PNG ]
    done
}

@test "--markdown prints a table for a pull request, and writes nothing" {
    known '[2] * 12' '[2] * 12'
    before=$(ls -lR --full-time out)
    run -0 churnbench report out --markdown
    says "|---|---|--:|" "| tuple-churn | freelist=off | 20.0 ns | 2.000 |"
    [ "$(ls -lR --full-time out)" = "$before" ]
}

@test "the reference results still open, whole" {
    run -0 churnbench report "$ROOT/results/reference" --out out
    diff out/summary.csv "$ROOT/results/reference/summary.csv"
}

@test "results that an earlier release stored give the same figures, but for the intervals" {
    for stored in "$ROOT"/tests/stored/*/; do
        run -0 churnbench report "$stored" --out "$(basename "$stored")"
        for name in $(head -n 1 "$stored/summary.csv" | tr , '\n' | grep -v 'ratio_\|verdict\|program_time_share'); do
            [ "$(column "$name" "$(basename "$stored")")" = "$(column "$name" "$stored")" ]
        done
    done
}

@test "damaged, foreign and newer results are refused" {
    refused() {
        run -2 churnbench report .
        says "$1"
    }
    head -c 2000 "$BATS_FILE_TMPDIR/two/results.json" >results.json
    refused damaged
    sed 's/"ns_per_op":\[/&-1,/' "$BATS_FILE_TMPDIR/two/results.json" >results.json
    refused "comparison 1 is damaged"
    echo '{"benchmarks": []}' >results.json
    refused "does not hold churnbench results"
    sed 's/"format_version":2/"format_version":99/' "$BATS_FILE_TMPDIR/two/results.json" >results.json
    refused "newer than this churnbench"
}

@test "colour is for terminals, unless NO_COLOR is set" {
    on_terminal() { TERM=xterm script --quiet --command "churnbench report '$BATS_FILE_TMPDIR/two' --out $1" /dev/null; }
    [[ $(NO_COLOR='' on_terminal one) == *$'\e[1m'* ]]
    [[ $(NO_COLOR=1 on_terminal other) != *$'\e['* ]]
}

@test "in a browser the page fits, wide and narrow, its charts load, and its table sorts" {
    command -v chromium || skip "chromium is not installed"
    flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir="$PWD/profile")
    [ "$(id -u)" -ne 0 ] || flags+=(--no-sandbox)
    cp "$BATS_TEST_DIRNAME/viewer.html" .
    for run in two forty; do
        cp "$BATS_FILE_TMPDIR/$run/report.html" .
        run -1 grep -E '(src|href)="[^#d]' report.html
        run -0 chromium "${flags[@]}" --dump-dom "file://$PWD/viewer.html"
        says "360: fits, drawn, sorts" "1400: fits, drawn, sorts"
    done
}
