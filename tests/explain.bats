load common

# after VARIANT OPERATION...: the last two columns for each operation, with | between them.
after() {
    printf '%s\n' "${@:2}" | churnbench explain "$1" | cut -f 4,5 | tr '\t' ' ' | paste -sd '|'
}

# capacities VARIANT COUNT: those that a list goes through in so many appends.
capacities() {
    yes append | head -n "$2" | churnbench explain "$1" | cut -f 5 | uniq
}

@test "each preset gives the capacities recorded from its real interpreter" {
    for version in 2.7 3.8 3.9 3.10 3.11 3.12 3.13 3.14 3.15; do
        sample=$ROOT/tests/capacities/py$version.tsv
        churnbench explain "py$version" "$sample" | diff - "$sample"
    done
}

@test "the real interpreter's capacities are those of its preset" {
    "$PYTHON" "$ROOT/tests/capacities/record.py" >real.tsv
    churnbench explain cpython real.tsv | diff - real.tsv
    churnbench explain "py$("$PYTHON" -c 'import sys; print("%d.%d" % sys.version_info[:2])')" real.tsv | diff - real.tsv
}

@test "each named growth rule gives the capacities recorded from its runtime" {
    for rule in java go rust folly v8 ruby; do
        capacities "py3.11,growth=$rule" 200000 | diff - "$ROOT/tests/growth/$rule.txt"
    done
}

@test "growth, first and roundup set the capacities" {
    [ "$(capacities py3.11,growth=exact 3 | xargs)" = "1 2 3" ]
    [ "$(capacities py3.11,growth=1.5,first=10 23 | xargs)" = "10 15 22 33" ]
    # glibc's blocks hold 24, 40, 56... bytes.
    [ "$(capacities py3.11,growth=exact,roundup=on,alloc=glibc 6 | xargs)" = "3 5 7" ]
}

@test "shrink sets how empty a list gets before it shrinks" {
    steps=('new 100' 'delslice 0 60' 'delslice 0 20')
    [ "$(after py3.11,growth=exact "${steps[@]}")" = "100 100|40 40|20 40" ]
    [ "$(after py3.11,growth=exact,shrink=quarter "${steps[@]}")" = "100 100|40 100|20 20" ]
    [ "$(after py3.12,shrink=never 'new 1' 'pop 0')" = "1 1|0 1" ]
}

@test "tuple operations show hits, misses and the free list's depth" {
    [ "$(after py3.11,maxfreelist=1 'tuple 3' 'tuple 3' 'free 3' 'free 3' 'tuple 3' 'free 3' collect 'tuple 3' 'tuple 0')" \
        = "miss 0|miss 0|kept 1|freed 1|hit 0|kept 1|emptied 0|miss 0|shared 0" ]
}

@test "20-item tuples are dropped by 3.8, stranded by 3.11 and reused by 3.12" {
    [ "$(after py3.8 'tuple 20' 'free 20' 'tuple 20')" = "miss 0|freed 0|miss 0" ]
    [ "$(after py3.11 'tuple 20' 'free 20' 'tuple 20')" = "miss 0|kept 1|miss 1" ]
    [ "$(after py3.12 'tuple 20' 'free 20' 'tuple 20')" = "miss 0|kept 1|hit 0" ]
}

@test "operations may be typed loosely" {
    [ "$(after py3.11 $'\xef\xbb\xbfNEW  2\r' '' '# a comment' $' append\t-  - # another' 'pop -1')" = "2 2|3 8|2 8" ]
}

@test "a bad operation is named with its line" {
    run -2 churnbench explain py3.11 <<<$'new 1\npop 5'
    says "stdin:2: index 5 is out of range for a list of 1"
    run -2 churnbench explain py3.11 <<<'push 1'
    says "stdin:1: unknown operation 'push'; choose from new, append"
    run -2 churnbench explain py3.11 <<<'free 2'
    says "no tuple of length 2 is alive"
    run -2 churnbench explain py3.11 <<<'new 1e3'
    says "new takes a whole number"
}
