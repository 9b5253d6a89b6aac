load common

# Users' own cores and workloads, as they are.

capacity_after() {
    printf '%s\n' "${@:2}" | churnbench explain "$1" | tail -n 1 | cut -f 5
}

commit() {
    git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change
}

@test "the model pasted into one file, and an unedited copy of it, are the same code" {
    cat "$ROOT"/impl/{object,items,tuple,list,sort}.c >all.c
    cp -r "$ROOT/impl" copy
    # Each function's size, which shows what was inlined into it.
    sizes() { nm --size-sort "$(churnbench build "$1")" | sed 's/\.lto_priv\.[0-9]*//' | awk '$2 ~ /[TtW]/ { print $1, $3 }' | sort; }
    diff <(sizes py3.11) <(sizes all.c,alloc=pymalloc)
    cmp "$(churnbench build py3.14)" "$(churnbench build py3.14,source=copy)"
}

@test "an edited copy of the model has its presets, keys and counters" {
    cp -r "$ROOT/impl" copy
    sed -i 's/^#define POLICY_MAXFREELIST 2000/#define POLICY_MAXFREELIST 1000/' copy/policy.h
    quick py3.14 py3.14,source=copy py3.14,source=copy,maxfreelist=500 --workload tuple-burst
    [ "$(column tuple_hit_rate)" = "0.4|0.2|0.1" ]
    run -2 churnbench run py3.14,source=.
    says "object.c"
}

@test "a macro of the user's own can be swept, and a compiler too" {
    planted mine.c 's/2 \* needed + 2/needed + SPARE/; 1i #ifndef SPARE\n#define SPARE 4\n#endif'
    [ "$(capacity_after mine.c,define.SPARE=8 append)" = 9 ]
    quick mine.c --sweep define.SPARE=4,0 --sweep cc=gcc,clang --workload list-append,len=5
    [ "$(column label)" = "define.SPARE=4,cc=gcc|define.SPARE=4,cc=clang|define.SPARE=0,cc=gcc|define.SPARE=0,cc=clang" ]
    holds '["clang" in row["setup"]["compiler"] for row in first["rows"]] == [False, True] * 2'
    holds 'float(rows[0]["spare_slot_share"]) > 0 == float(rows[2]["spare_slot_share"])'
}

@test "the compiler, and not the text, says whether a core reads a key" {
    planted comment.c '1i /* POLICY_GROWTH is not used here. */'
    run -2 churnbench run comment.c,growth=2
    says "never reads POLICY_GROWTH"
    planted header.c 's/2 \* needed + 2/needed + SPARE/; 1i #include "spare.h"'
    echo '#define SPARE POLICY_LISTFREELIST' >spare.h
    [ "$(capacity_after header.c append)" = 81 ]
    [ "$(capacity_after header.c,listfreelist=7 append)" = 8 ]
    for idle in define.SPAER=3 define.SPARE=3 cflags=-Wall libs=-lresolv; do
        run -2 churnbench run "header.c,$idle"
        says nothing
    done
}

@test "libraries and flags reach the link, from keys and from the environment" {
    planted mine.c 's/2 \* needed + 2/needed + spare()/; 1i int spare(void);'
    archive() { echo "int spare(void) { return $1; }" | cc -c -xc - -o spare.o && ar rcs libspare.a spare.o; }
    archive 3
    [ "$(capacity_after "mine.c,libs=-L. -lspare" append)" = 4 ]
    archive 5
    [ "$(capacity_after "mine.c,libs=-L. -lspare" append)" = 6 ]
    [ "$(LDLIBS="-L. -lspare" capacity_after mine.c append)" = 6 ]
    CFLAGS="-L. -lspare --coverage" XDG_CACHE_HOME=$PWD/cache quick mine.c --workload nested
    run -3 churnbench explain mine.c <<<append
    says "undefined reference to \`spare'"
}

@test "rev builds a core as it was, headers included, and the gate catches what changed since" {
    git init -q .
    mkdir src include
    planted src/core.c '/^CoreStatus list_append/,/^}/s/^{/{ for (volatile int i = 0; i < DELAY; i++) {}/; 1i #include <delay.h>'
    echo '#define DELAY 0' >include/delay.h
    commit
    echo '#define DELAY 2000' >include/delay.h
    before=$(git status --short)
    CFLAGS=-Iinclude run -1 churnbench run src,rev=HEAD src --fail-above 3 --workload list-append --time 0.05 --out "$BATS_FILE_TMPDIR/gate"
    says "The gate fails"
    [ "$(git status --short)" = "$before" ]
    run -0 churnbench report "$BATS_FILE_TMPDIR/gate" --markdown
    says "The gate fails" "The worst row is"
    run -2 churnbench run src,rev=nonsense
    says "git knows no revision 'nonsense'"
}

@test "rev can be swept, over a core whose private header has changed" {
    git init -q .
    mkdir src
    planted src/core.c 's/2 \* needed + 2/needed + SPARE/; 1i #include "spare.h"'
    for spare in 0 4; do
        echo "#define SPARE $spare" >src/spare.h
        commit
    done
    rm -r src
    quick src --sweep rev=HEAD~1,HEAD --workload list-append,len=5
    [ "$(column spare_slot_share | cut -d '|' -f 1)" = 0 ]
    holds 'float(rows[1]["spare_slot_share"]) > 0'
}

@test "the CI recipe of 0.2.0 still works" {
    git init -q .
    mkdir src
    cp "$ROOT/examples/custom-core.c" src/core.c
    commit
    git show HEAD:src/core.c >base.c
    churnbench run base.c,name=main src/core.c,name=change --fail-above 1000 --time 0.001 --workload nested --out bench
    run -0 churnbench report bench --markdown
    says "| nested | change |" "The gate passes"
}

@test "files of one name are labelled by their folders" {
    for folder in src p8 p16; do
        mkdir $folder && cp "$ROOT/examples/custom-core.c" $folder/core.c
    done
    quick {src,p8,p16}/core.c --workload nested
    [ "$(column label)" = "src/core.c|p8/core.c|p16/core.c" ]
}

@test "a workload declares its own parameters, which can be swept, beside another workload" {
    sed 's/^PARAMETERS.*/PARAMETERS("depth=8:1..99 "\n"mode=short|long");/
        s/len = settings->len.*/len = parameter("depth") * (1 + 99 * parameter("mode"));/' "$ROOT/examples/custom-workload.c" >queue.c
    sed '/^PARAMETERS/d; s/len = settings->len/& + 1/' "$ROOT/examples/custom-workload.c" >plain.c
    quick py3.11 --workload queue.c,mode=long --workload plain.c --sweep depth=1,90
    [ "$(column workload)" = "queue.c,mode=long,depth=1|queue.c,mode=long,depth=90|plain.c" ]
    holds '9000 * 64 <= int(rows[1]["peak_rss_bytes"]) < 9000 * 128'
    run -2 churnbench run --workload queue.c,depth=100
    says "depth takes a whole number from 1 to 99"

    run -0 "$(churnbench build py3.11 --workload queue.c)" queue.c,depth=3 --benchmark_min_time=0.001
    says queue.c,depth=3
}

@test "the executable from build reads a workload as run does" {
    executable=$(churnbench build py3.11)
    "$executable" tuple-churn,len=0 --benchmark_min_time=0.001
    run -2 "$executable" list-append,len=0
    says "len takes a whole number from 1 to 100000000, not '0'"
}
