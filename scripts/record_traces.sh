#!/bin/sh
# Records again the small traces that the study of real programs replays.
set -eu
cd "$(dirname "$0")/.."
mkdir -p bench/studies/traces
for program in ast tokenize re pickle; do
    build/churnbench record -o "bench/studies/traces/$program.trace" -- \
        /usr/bin/python3 scripts/programs/stdlib_work.py "$program" 2
done
