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

# taught VARIANT OPERATION...: what a terminal shows.
taught() {
    printf '%s\n' "${@:2}" >steps
    run -0 script --quiet --return --command "churnbench explain $1 steps" /dev/null
}

@test "a repeat is that many lines, which can be fed back in" {
    printf 'append 100\npop -1 60\ntuple 3 2\n' | churnbench explain py3.11 >repeated
    { yes append | head -n 100; yes 'pop -1' | head -n 60; yes 'tuple 3' | head -n 2; } | churnbench explain py3.11 | diff - repeated
    churnbench explain py3.11 repeated | diff - repeated
    run -2 churnbench explain py3.11 <<<'append 0'
    says "a count of repeats takes a whole number from 1"
    run -2 churnbench explain py3.11 <<<'append 2 3'
    says "'3' is one too many"
}

@test "a terminal gets the arithmetic and the bytes of each resize" {
    taught py3.11 'append 17' 'pop -1 7'
    says "17 × 1.125 + 6 = 25, down to a multiple of 4; 128 to 192 bytes" "7 times: there is room" "shrinks, being under 1/2 full: 11 ×"
    taught py3.8 'append 9'
    says "9 + 9/8 + 6 = 16; 64 to 128 bytes"
    taught py3.11,growth=1.5,first=10 'append 11'
    says "no buffer is smaller than first=10" "10 × 1.5 = 15"
}

@test "a terminal is told why a tuple missed or was not kept" {
    taught py3.11,maxfreelist=1 'tuple 3 2' 'free 3 2' 'tuple 21' 'tuple 20' 'free 20' 'tuple 20'
    says "is empty, so 64 bytes are allocated" "at its cap" "no tuple of over 20 items is kept" "kept but never reused"
    taught py3.11,freelist=off 'tuple 3'
    says "the free lists are off"
}

@test "no rule is quoted for a core that has its own" {
    taught vector 'append 5'
    says "grows; 32 to 64 bytes"
}
