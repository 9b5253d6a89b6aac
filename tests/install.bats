load common

# As root, the installed program is run as another user.
as_user() {
    local become=()
    [ "$(id -u)" -ne 0 ] || become=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${become[@]}" env HOME="$area/home" XDG_CACHE_HOME="$area/home/cache" PATH="$area/root/opt/cb/bin:/usr/bin:/bin" "$@"
}

teardown() {
    [ -z "${area:-}" ] || rm -rf "$area"
}

@test "built from the tarball with clang and installed, every command works without the sources" {
    area=$(mktemp -d)
    chmod 755 "$area"
    make -C "$ROOT" dist
    tar -xf "$ROOT/build/$(churnbench --version | tr " " -).tar.gz"
    make -C churnbench-* install CC=clang CFLAGS=-O0 DESTDIR="$area/root" PREFIX=/opt/cb
    mv churnbench-* gone
    mkdir -m 777 "$area/home"
    cd "$area/home"

    as_user churnbench list | grep -q 2-caps
    as_user churnbench explain py3.8 <<<append
    as_user churnbench check "$area/root/opt/cb/share/churnbench/examples/custom-core.c"
    as_user churnbench record -o app.trace -- python3 -c pass
    as_user churnbench run --study free-list --workload replay,trace=app.trace --time 0.001 --out out
    as_user churnbench report out --png
    as_user churnbench tune --workload tuple-churn --sweep first=8
    as_user churnbench verify --sweep maxfreelist=2000,0 -- python3 -c pass
    [[ $(as_user churnbench build tuned) == "$area/home/cache/churnbench/"* ]]
    [ -f "$area/root/opt/cb/share/man/man1/churnbench.1" ]

    make -C "$BATS_TEST_TMPDIR/gone" uninstall DESTDIR="$area/root" PREFIX=/opt/cb
    [ -z "$(find "$area/root" -type f)" ]
}

@test "workers build with clang too" {
    CC=clang CXX=clang++ quick py3.11 tuned vector --workload nested
    holds 'all("clang" in row["setup"]["compiler"] for row in first["rows"])'
}

@test "tuned can be copied out, and needs only libc" {
    cp -r "$ROOT/impl/tuned" "$ROOT/impl/core.h" "$ROOT/impl/result.h" .
    echo '#include "core.h"
int main(void) { return core_start() || tuple_size(tuple_new(3).object) != 3; }' >main.c
    cc -O2 -I. main.c tuned/*.c -o main
    ./main
}

# A machine on which everything is installed but `lacks`, for the user with this id.
pretend() {
    mkdir -p bin
    printf '#!/bin/sh\n%s "$@" | grep -v " %s,"\n' "$(command -v dpkg-query)" "$2" >bin/dpkg-query
    printf '#!/bin/sh\necho %s\n' "$1" >bin/id
    printf '#!/bin/sh\necho "$*" >>apt.log\n' >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

@test "without a terminal, root installs what is missing" {
    pretend 0 libgsl-dev
    run -0 "$ROOT/scripts/packages.sh" bench
    grep -q "install .* libgsl-dev$" apt.log
}

@test "without a terminal, another user gets the install line" {
    pretend 1000 libgsl-dev
    run -1 "$ROOT/scripts/packages.sh" bench
    says "sudo apt-get install libgsl-dev"
    [ ! -e apt.log ]
}

@test "on a terminal it asks first, and the studies can go on without a peer" {
    pretend 1000 libstb-dev
    run -0 script --quiet --return --command "'$ROOT/scripts/packages.sh' bench" /dev/null <<<n
    says "Install them" "Going on without them"
    [ ! -e apt.log ]
    script --quiet --return --command "'$ROOT/scripts/packages.sh' bench" /dev/null <<<y
    grep -q libstb-dev apt.log
}
