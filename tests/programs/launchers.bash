# Ways to start launched.py, for the tests of `record` and `verify`.

LAUNCHED=$ROOT/tests/programs/launched.py
# shellcheck disable=SC2034 # the tests use it
BUSY='sum(i * i for i in range(3000000))' # long enough to be real work

# Prints one command a line, and makes the files that they need.
launchers() {
    printf '#!%s\nimport sys\nsys.path.insert(0, "%s")\nimport launched\nlaunched.work()\n' \
        "$PYTHON" "${LAUNCHED%/*}" >console-script
    printf '#!/bin/sh\nexport PYTHONPATH=lib\n"%s" -O "$@"\n' "$PYTHON" >wrapper
    chmod +x console-script wrapper
    local how
    for how in exec subprocess own-path fork spawn forkserver orphan callbacks; do
        echo "$PYTHON $LAUNCHED $how"
    done
    echo "$PYTHON -X tracemalloc $LAUNCHED tracemalloc"
    echo ./console-script
    echo "./wrapper $LAUNCHED here"
    echo "env X=1 $PYTHON $LAUNCHED here"
}
