# Loaded by every .bats file. Tests share one cache, and each works in a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
export XDG_CACHE_HOME=$ROOT/build/cache PATH=$ROOT/build:$PATH
export PYTHON=/usr/bin/python3

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# A run into ./out that is as short as can be: tests never judge speed.
quick() {
    churnbench run --time 0.001 --out out "$@"
}

# column NAME [FOLDER]: that column of summary.csv, with | between the rows.
column() {
    "$PYTHON" -c 'import csv, sys
print(*(row[sys.argv[1]] for row in csv.DictReader(open(sys.argv[2], encoding="utf-8"))), sep="|")' \
        "$1" "${2:-out}/summary.csv"
}

# holds EXPRESSION [FOLDER]: asserts some Python about `results` (the JSON), `first` (its first
# comparison) and `rows` (the CSV). The JSON must be strict.
holds() {
    "$PYTHON" -c 'import csv, json, sys
results = json.load(open(sys.argv[2] + "/results.json", encoding="utf-8"), parse_constant=sys.exit)
first = results["churnbench"]["comparisons"][0]
rows = list(csv.DictReader(open(sys.argv[2] + "/summary.csv", encoding="utf-8")))
assert eval("(" + sys.argv[1] + ")"), rows' "$1" "${2:-out}"
}

# says TEXT...: the last `run` printed each of these.
says() {
    local text
    for text in "$@"; do
        # shellcheck disable=SC2154 # bats sets it
        [[ $output == *"$text"* ]] || { echo "missing: $text" && return 1; }
    done
}

# planted NAME SED_SCRIPT: the example core with a change, as NAME.
planted() {
    sed "$2" "$ROOT/examples/custom-core.c" >"$1"
    ! cmp -s "$1" "$ROOT/examples/custom-core.c"
}

# Passes the quick check, whose lists are short, and then does this in a workload.
planted_on_long_lists() {
    planted "$1" "/^CoreStatus list_append/,/^}/s/^{/{ if (list->size == 900) { $2; }/"
}

# wait_for COMMAND...: until it succeeds, for at most a minute.
wait_for() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    return 1
}
