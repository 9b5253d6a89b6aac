# Bash completion for churnbench. The words come from the program's own --help and `list`.

# The first words of the lines in the sections of `list` whose headings match.
_churnbench_listed() {
    "$1" list | awk -v wanted="$2" '/^[A-Z]/ { inside = $0 ~ wanted; next } inside && NF && $1 !~ /FILE/ { print $1 }'
}

_churnbench() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words=''
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | awk '/^Commands/ { inside = 1; next } !NF { inside = 0 } inside { print $1 }')"
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | grep -oE -- '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+')
    elif [[ $previous == --workload ]]; then
        words=$(_churnbench_listed "$program" ^Workloads)
    elif [[ $previous == --study ]]; then
        words=$(_churnbench_listed "$program" ^Studies)
    elif [[ $previous != -* && $command =~ ^(run|build|check|explain|profile|tune)$ ]]; then
        words=$(_churnbench_listed "$program" ^Bases)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _churnbench churnbench
