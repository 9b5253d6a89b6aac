load common

# plan_of FILE: the rows that a study file leads to.
plan_of() {
    rm -rf out
    quick --study "$1" >/dev/null && echo "$(column workload) $(column variant) $(column label)"
}

@test "a study gives the same plan however it was saved or typed" {
    printf 'variant = py3.11,name=run #1\nsweep = maxfreelist=16,0\nworkload = tuple-burst,live=10\n' >clean.study
    printf '\xef\xbb\xbf# why\r\n\r\n  Variant=py3.11 , NAME = run #1 \r\n; how\r\nSWEEP\xc2\xa0\t=\xc2\xa0MaxFreeList = 16, 0 # two\r\nworkload =tuple-burst, Live=10' >typed.study
    expected=$(plan_of clean.study)
    [[ $expected == *"run #1,maxfreelist=0" ]]
    [ "$(plan_of typed.study)" = "$expected" ]
}

@test "a mistake in a study is named with its file and line" {
    blamed() {
        printf '%b' "$1" >bad.study
        run -2 quick --study bad.study
        says "bad.study:$2"
    }
    blamed 'title = A\n\nvarient = py3.8\n' "3: unknown key 'varient'"
    blamed 'variant = py3.8\nvariant = py3.8,growth=1\nworkload = nested\n' "2: py3.8,growth=1: growth takes"
    blamed 'variant = vector\n# no\nsweep = first=1,2\ntitle = B\n' "3: vector,first=1: first means nothing"
    blamed 'variant py3.8\n' "1: expected KEY = VALUE"
    blamed 'variant = py3.8\ntitle = caf\xe9\n' "2: 'title = caf"
    blamed '\xff\xfev\0a\0' "1: not UTF-8"
}

@test "paths in a study are relative to the study" {
    mkdir elsewhere
    cp "$ROOT/examples/custom-core.c" elsewhere/mine.c
    printf 'variant = mine.c\nworkload = nested\n' >elsewhere/my.study
    [ "$(plan_of elsewhere/my.study)" = "nested ./elsewhere/mine.c mine.c" ]
}

@test "odd paths and labels stay text everywhere" {
    # shellcheck disable=SC2016 # nothing here is meant to expand
    odd='a b'\''c"d,`touch ran`$(touch ran)<i>_é漢&#x;'
    escaped=${odd//,/\\,}
    mkdir "$odd"
    cp "$ROOT/examples/custom-core.c" "$odd/$odd.c"
    cp "$ROOT/examples/custom-workload.c" "$odd/work $odd.c"
    cc -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o "$odd/$odd.so"
    printf 'title = %s\nvariant = py3.11,name==%s\n' "$odd" "$escaped" >"$odd.study"
    XDG_CACHE_HOME=$PWD/$odd/cache churnbench run --study "$odd.study" "./$escaped/$escaped.c,alloc=./$escaped/$escaped.so" \
        --workload "./$escaped/work $escaped.c" --time 0.001 --out "$odd/out"

    [ -z "$(find . -name ran)" ]
    [ "$(column label "$odd/out")" = "'=$odd|$odd.c,alloc=$odd.so" ]
    run -1 grep -F '<i>' "$odd/out/report.html"
    grep -qF '&lt;i&gt;_é漢' "$odd/out/report.html"
    # shellcheck disable=SC2016
    "$PYTHON" -c 'import sys, xml.etree.ElementTree as xml
for path in sys.argv[1:]:
    assert "`touch ran`$(touch ran)<i>_é漢" in "".join(xml.parse(path).getroot().itertext()), path' "$odd"/out/charts/*.svg
}

@test "long labels that differ only in the middle stay distinct in charts" {
    half=$(printf 'long-%.0s' {1..20})
    quick py3.11 "py3.11,name=${half}one$half" "py3.11,name=${half}two$half" --workload tuple-churn
    [ "$(cut -f 2 out/charts/1-run.tsv | sort -u | wc -l)" = 2 ]
}

@test "output is the same under a German locale" {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
    german() { LOCPATH=$PWD LC_ALL=de_DE.UTF-8 "$@"; }
    [ "$(german /usr/bin/printf %.1f 1)" = 1,0 ]
    german quick py3.11 py3.11,growth=1.5 --workload list-small
    holds 'float(rows[1]["ratio"]) > 0'
    LC_ALL=C churnbench report out --out plain
    diff -r out plain
}
