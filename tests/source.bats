load common

# Every test here shares one tree: the distribution's CPython, fetched and built for real.
SOURCE=source=system

# observe SCRIPT KEYS...: the output is each side's number and the script's `answer` there. The
# command's own interpreter runs it too, once, and says nothing.
observe() {
    printf 'import os, sys\n%s\nif "churnbench" in sys.prefix:\n    %s\n' "$1" \
        'print(os.environ["SIDE"], *answer, file=open("seen", "a"))' >app.py
    shift
    local variants=() variant
    for variant in "$@"; do variants+=("$SOURCE,$variant,env.SIDE=${#variants[@]}"); done
    run -0 churnbench verify "${variants[@]}" --time 0.001 --out out -- "$PYTHON" app.py
    run -0 sort -u seen
}

CAPACITIES='items, seen = [], []
for _ in range(70):
    items.append(0)
    seen.append((items.__sizeof__() - 40) // 8)
answer = sorted(set(seen))'

# A writable copy of the source, as ./cpython.
checkout() {
    run -2 churnbench verify "$SOURCE,roundup=on" --out fetched -- true # refused once it is fetched
    mkdir cpython
    tar -xf "$(compgen -G "$XDG_CACHE_HOME/churnbench/*.download/tarball" | head -n 1)" -C cpython --strip-components 1
}

# change FILE SED_SCRIPT: a patch to ./cpython, on stdout.
change() {
    sed "$2" "cpython/$1" | diff -u --label "a/$1" --label "b/$1" "cpython/$1" - || [ $? = 1 ]
}

@test "a sweep of growth rules runs the program in interpreters that grow so" {
    printf '%s\n%s\n' "$CAPACITIES" 'print(*answer, file=open("seen", "a"))' >app.py
    run -0 churnbench verify source=system --sweep growth=py3.11,1.5,2 --time 0.001 --out out -- python3 app.py
    [ "$(column verdict | tr -cd '|')" = '||' ]
    run -0 sort -u seen
    [ "$output" = $'4 6 9 13 19 28 42 63 94\n4 8 16 24 32 40 52 64 76\n4 8 16 32 64 128' ]
}

@test "F+K, named rules, presets and a first capacity reach the interpreter" {
    observe "$CAPACITIES" growth=1.5+6 growth=java growth=py3.8 first=20
    [ "$output" = $'0 4 12 24 40 64 100\n1 10 15 22 33 49 73\n2 4 8 16 25 35 46 58 72\n3 20 28 36 44 56 68 80' ]
}

@test "shrink decides when a list gives slots back" {
    observe 'items = [0] * 400
while items.__sizeof__() == 40 + 8 * 400 and len(items) > 1:
    items.pop()
answer = [len(items)]' shrink=half shrink=quarter shrink=never
    [ "$output" = $'0 199\n1 99\n2 1' ]
}

@test "caps limit what the interpreter itself says that it keeps" {
    observe 'import gc, re, tempfile
gc.disable()
with tempfile.TemporaryFile("w+") as stats:
    os.dup2(stats.fileno(), 2)
    burst = [(i, i, i, i, i, i, i) for i in range(9000)], [[] for _ in range(500)]
    del burst
    sys._debugmallocstats()
    stats.seek(0)
    text = stats.read().replace(",", "")
answer = [(re.findall(r"(\d+) free " + kind, text) or [0])[0] for kind in ("7-sized", "PyList")]' \
        maxfreelist=2000 maxfreelist=5000,listfreelist=8 maxsavesize=6 freelist=off
    [ "$output" = $'0 2000 80\n1 5000 8\n2 0 80\n3 0 0' ]
}

@test "a policy that the source already has leaves its code alone" {
    run -0 churnbench verify "$SOURCE" "$SOURCE,growth=1.125+6,maxfreelist=2000,shrink=half" "$SOURCE,first=4" \
        --time 0.001 --out out -- "$PYTHON" -c pass
    holds '[list(results["churnbench"]["runs"][0]["fingerprints"].values()).count(value)
            for value in results["churnbench"]["runs"][0]["fingerprints"].values()] == [2, 2, 1]'
}

@test "a length hint too large to hold is still a MemoryError" {
    observe 'try:
    [0].extend(range(1 << 62))
except MemoryError:
    answer = ["refused"]' growth=16 growth=go
    [ "$output" = $'0 refused\n1 refused' ]
}

@test "the interpreter finds the packages of the command's own, those in C included" {
    "$PYTHON" -m venv --without-pip --system-site-packages venv
    echo 'NAME = "mine"' >"$(echo venv/lib/*/site-packages)/mine.py"
    PYTHON=$PWD/venv/bin/python observe 'import mine, ssl, yaml._yaml, zlib
answer = [mine.NAME, yaml.__file__]' growth=2 growth=py3.11
    says "0 mine /usr/lib/python3/dist-packages/yaml/__init__.py" "1 mine"
}

@test "a patch is measured, and one that does not apply is refused" {
    checkout
    change Objects/listobject.c 's/(newsize >> 3) + 6/newsize + 6/' >double.patch
    observe "$CAPACITIES" growth=py3.11 patch=double.patch
    [ "$output" = $'0 4 8 16 24 32 40 52 64 76\n1 8 24 56 120' ]
    sed 's/newsize/wanted/' double.patch >stale.patch
    run -2 churnbench verify "$SOURCE" "$SOURCE,patch=stale.patch" --out stale -- "$PYTHON" app.py
    says "stale.patch' does not fit this source" "FAILED"
}

@test "a policy that is edited in but does not take effect is caught by its behaviour" {
    checkout
    change Objects/listobject.c 's/^    if (newsize == 0)$/    if (newsize == 0) {}\n    if (newsize == 17) new_allocated = 100;\n&/' >meddling.patch
    run -2 churnbench verify "$SOURCE" "$SOURCE,patch=meddling.patch,growth=2" --out out -- "$PYTHON" -c pass
    says "did not take effect" "to 17 items has 100 slots" "to 17 items has 32 slots"
}

@test "source that a policy does not fit is refused before it is built, and never written to" {
    checkout
    git -C cpython init -q
    git -C cpython add Include Objects
    sed -i 's/\blist_resize\b/list_reshape/' cpython/Objects/listobject.c
    git -C cpython -c user.name=test -c user.email=test@example.org commit -qam renamed
    sed -i 's/PyTuple_MAXFREELIST/PyTuple_MOST_KEPT/' cpython/Include/internal/*.h
    before=$(find cpython -printf '%p %s %T@\n' | grep -v /.git | cksum)
    run -2 churnbench verify source=cpython --sweep maxfreelist=16,8 --out caps -- "$PYTHON" -c pass
    says "no header defines maxfreelist"
    run -2 churnbench verify source=cpython,rev=HEAD,maxfreelist=16 --sweep growth=2,4 --out rev -- "$PYTHON" -c pass
    says "cannot find list_resize's formula in Objects/listobject.c"
    [ "$before" = "$(find cpython -printf '%p %s %T@\n' | grep -v /.git | cksum)" ]
}

@test "what cannot be rebuilt is refused with the reason" {
    refuses() {
        run -2 churnbench verify "$1" "$1" --out "out$((++count))" -- "$PYTHON" -c pass
        says "$2"
    }
    mkdir -p empty old/Include
    echo '#define PY_VERSION "3.9.2"' >old/Include/patchlevel.h
    refuses source=empty "not CPython's"
    refuses source=old "needs 3.11 or later"
    refuses source=missing.tar.xz missing.tar.xz
    refuses "$SOURCE,rev=HEAD" "rev needs a git checkout"
    refuses "$SOURCE,configure=--enable-shared" "rule out relinking"
    refuses "$SOURCE,define.NO_SUCH_MACRO=1" "never reads the macro NO_SUCH_MACRO"
    refuses "$SOURCE,roundup=on" "for the model only"
    run -3 churnbench verify "$SOURCE,configure=--with-nothing" --out misspelt -- true
    says "unrecognized options: --with-nothing"
}

# Twice as fast with a cap that holds the burst, so that any noise leaves no doubt.
@test "tune rules out a cap on the trace's counts, races the other, and ends with a patch" {
    cat >app.py <<'END'
for _ in range(20):
    burst = [(i, i, i) for i in [0] * 50000]
    del burst
END
    run -0 churnbench tune --sweep maxfreelist=16,100000 --out out -- "$PYTHON" app.py
    says "1 of 2 values are worth a race" "Recommendation: source=system,maxfreelist=100000"
    checkout
    patch -d cpython -p1 <out/cpython.patch
    grep -q 'define PyTuple_MAXFREELIST 100000$' cpython/Include/internal/pycore_*.h
}

@test "tune's patch for a growth rule gives that rule" {
    printf 'for _ in range(3000):\n    items = []\n    for i in [0] * 60:\n        items.append(i)\n' >grow.py
    cc -O2 -shared -fPIC "$ROOT/examples/stalling-malloc.c" -o stall.so
    run -0 churnbench tune alloc=./stall.so,env.STALL_EVERY=1,env.STALL_NS=2000 --sweep growth=16 --out tuned -- "$PYTHON" grow.py
    says ",growth=16" "PYTHONMALLOC=malloc LD_PRELOAD=$PWD/stall.so"
    observe "$CAPACITIES" patch=tuned/cpython.patch
    [ "$output" = "0 4 64 1024" ]
}

@test "tune says to keep an interpreter that the counts cannot improve" {
    run -0 churnbench tune --sweep maxfreelist=0,16 --out out -- "$PYTHON" -c 'for i in range(100000): pair = i, i'
    says "0 of 2 values are worth a race" "keep what you have"
    [ ! -e out/cpython.patch ]
}

@test "a study's program is found beside it" {
    mkdir folder
    echo 'open("ran", "w")' >folder/app.py
    printf 'variant = name=plain\nprogram = %s ./app.py\n' "$PYTHON" >folder/app.study
    run -0 churnbench verify --study folder/app.study --time 0.001 --out out
    [ -e ran ]
}
