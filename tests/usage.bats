load common

# refused TEXT ARGUMENT...: `run` exits 2 saying TEXT, having built and written nothing.
refused() {
    XDG_CACHE_HOME=$PWD/cache run -2 churnbench run "${@:2}"
    says "$1"
    [ ! -e results ]
    [ -z "$(find . -name '*.o')" ]
}

@test "a mistake is named, with what is allowed, before anything is built" {
    refused "unknown key 'colour'; py3.8 takes freelist, maxfreelist" py3.8,colour=red
    refused "unknown base 'py3.7'; choose from py2.7, py3.8" py3.7
    refused "'tuple-chum': unknown workload; choose from tuple-churn" --workload tuple-chum
    refused "unknown key 'live'; tuple-churn takes len=3" --workload tuple-churn,live=4
    refused "growth takes a factor above 1" py3.8,growth=1
    refused "maxfreelist takes a whole number from 0" py3.8,maxfreelist=-1
    refused "--time takes a number from 0.001 to 86400, not 'nan'" py3.8 --time nan
    refused "not '0,5'" py3.8 --time 0,5
    refused "'freelist' is set twice" py3.8,freelist=on,freelist=off
    refused "none of the workloads takes the swept key 'lists'" --sweep lists=1,2 --workload nested
    refused "cannot read './none.so'" py3.8,alloc=./none.so
    refused "--shard takes I/N" py3.8 --shard 0/2
    refused "needs trace=FILE" --workload replay
    refused "Unknown option --tiem" --tiem 1
}

@test "a key that means nothing for a core is an error" {
    refused "maxfreelist means nothing for vector" vector,maxfreelist=4
    refused "alloc means nothing for tuned" tuned,alloc=jemalloc
    refused "never reads POLICY_GROWTH" "$ROOT/examples/custom-core.c,growth=2"
    refused "allocates for itself" "$ROOT/examples/custom-core.c,alloc=pymalloc"
}

@test "a setting that could not take effect is refused" {
    refused "write 2,000 as 2000" --sweep maxfreelist=2,000,16
    refused "growth=2 would be lost to the sweep" py3.11,growth=2 --sweep growth=4,8
    refused "live=5 would be lost to the sweep" --workload nested,live=5 --sweep live=4,8
    refused "env.CC is for the running worker, and does not reach the build" py3.11,env.CC=clang
    refused "does not reach the build" py3.11 --sweep env.CFLAGS=-O0,-O2
    refused "maxfreelist has no effect, as the free lists are off" py3.11,freelist=off,maxfreelist=16
    refused "only another allocator reads it" py3.11,env.MALLOC_CONF=tcache:false
}

@test "input past a limit is refused" {
    refused "limit of 256 variants" --sweep "maxfreelist=$(seq -s, 1000)" --sweep "first=$(seq -s, 1000)" \
        --sweep "listfreelist=$(seq -s, 1000)"
    refused "limit of 1000 workloads" --sweep "len=$(seq -s, 1001)" --workload list-append
    refused "limit of 20000 rows" --sweep "first=$(seq -s, 200)" --sweep "len=$(seq -s, 200)" --workload list-append
    refused "from 1 to 100000000" --workload list-append,len=100000001
    refused "items alive at once" --workload list-many,lists=100000,len=100000
    refused "over the limit of 1 MiB" --study /dev/zero
}

@test "every command has help with examples, in the man page too" {
    for command in run report list explain build check record verify tune; do
        run -0 churnbench "$command" --help
        says Examples: "churnbench $command"
        grep -oE -- '--[a-z-]+' <<<"$output" | grep -v benchmark | while read -r option; do
            sed 's/\\-/-/g' "$ROOT/docs/churnbench.1" | grep -qF -- "$option"
        done
    done
    run -0 man --warnings --local-file "$ROOT/docs/churnbench.1"
    [[ $output != *warning:* ]]
}

@test "the version is the changelog's newest" {
    run -0 churnbench --version
    [ "$output" = "churnbench $(sed -n 's/^## \([0-9.]*\).*/\1/p' "$ROOT/CHANGELOG.md" | head -n 1)" ]
}

@test "list shows each table, with defaults" {
    run -0 churnbench list
    says py2.7 py3.15 gptrarray "maxfreelist   2000" tcmalloc folly "len=3,live=5000" 9-programs
}

@test "completion offers commands, options, bases and workloads" {
    # shellcheck source=scripts/completion.bash
    source "$ROOT/scripts/completion.bash"
    offered() {
        COMP_WORDS=(churnbench "$@") COMP_CWORD=$#
        _churnbench churnbench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    [ "$(offered re)" = "report record" ]
    [ "$(offered run --fail)" = --fail-above ]
    [ "$(offered check tu)" = tuned ]
    [ "$(offered tune --workload tuple-b)" = tuple-burst ]
}
