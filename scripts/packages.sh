#!/bin/sh
# Installs what the given make goals need and this machine lacks.
set -eu

required='gcc g++ binutils libc6-dev pkg-config gnuplot-nox libbenchmark-dev libglib2.0-dev
    libjansson-dev libgsl-dev libzstd-dev'
# Without one of these, the studies skip the variants that need it.
compared='libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev libstb-dev libboost-dev
    python3-dev'
testing='libcmocka-dev bats parallel clang libbenchmark-tools python3-scipy locales man-db git
    valgrind uthash-dev libabsl-dev python3-yaml python3-pytest'
# For rebuilding CPython. It does without the libraries, but then lacks their modules.
rebuilding='make lld patch xz-utils ccache zlib1g-dev libssl-dev libffi-dev libsqlite3-dev libbz2-dev
    liblzma-dev'
# The programs that calibration times, and the tool that it is held against.
calibrating='hyperfine python3-scipy python3-pygments python3-pycodestyle pyflakes3 python3-sympy'
# The further programs of bench/studies/long/programs.study.
studied='python3-docutils python3-jinja2 python3-networkx python3-yaml'
linting='clang clang-format clang-tidy shellcheck mypy flake8 libcmocka-dev valgrind
    uthash-dev libabsl-dev'

if ! command -v dpkg-query >/dev/null; then
    exit 0 # Not Debian or Ubuntu: docs/install.md lists what is needed.
fi

optional=''
for goal in "$@"; do
    case $goal in
    bench) optional=$compared ;;
    calibrate) required="$required $compared $calibrating $studied" ;;
    lint) required="$required $compared $linting" ;;
    test)
        required="$required $compared $testing $rebuilding"
        # Ubuntu ships its browser only as a snap, and perf by kernel; their tests are then skipped.
        if grep -qx 'ID=debian' /etc/os-release; then required="$required chromium linux-perf"; fi
        ;;
    esac
done

# Counts what a package provides, so that gnuplot-qt stands in for gnuplot-nox.
# shellcheck disable=SC2016 # dpkg's own variables
installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
lacking() {
    for package in "$@"; do
        printf '%s\n' "$installed" | grep -qxF "$package" || printf ' %s' "$package"
    done
}
# shellcheck disable=SC2086 # the lists are words
missing_required=$(lacking $required) missing=$(lacking $required $optional)
[ -n "$missing" ] || exit 0

sudo=sudo
[ "$(id -u)" -ne 0 ] || sudo=''
echo "Missing packages:$missing" >&2
answer=no
if [ -t 2 ] && (: </dev/tty) 2>/dev/null; then
    printf 'Install them with apt-get? [Y/n] ' >&2
    read -r answer </dev/tty || answer=no
elif [ -z "$sudo" ]; then
    answer=yes
fi

case $answer in
'' | [Yy]*)
    $sudo apt-get update >&2 || true # one dead source should not stop the rest
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing >&2 && exit 0
    ;;
esac
echo "To install them: ${sudo:+sudo }apt-get install$missing" >&2
[ -z "$missing_required" ] || exit 1
echo 'Going on without them.' >&2
