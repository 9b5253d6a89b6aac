#!/usr/bin/python3
"""Holds recording and replay against the real interpreter, on ten programs, and prints the
table of docs/traces.md. Needs CPython 3.11, and a machine with nothing else to do."""

import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from statistics import median

from driver import DRIVER, ROOT, output, summary, wall_seconds
from programs.stdlib_work import PROGRAMS

WORK = str(ROOT / "scripts" / "programs" / "stdlib_work.py")
CAPS = (1, 16, 2000)

COUNT_HITS = """
import gc, sys
sys.path.insert(0, sys.argv.pop(1))
import count_hits
count_hits.start(int(sys.argv.pop(1)))
gc.callbacks.append(count_hits.on_collection)
gc.collect()
del sys.argv[0]
exec(open(sys.argv[0]).read(), {"__name__": "__main__"})
count_hits.stop()
"""


def real_hit_rate(folder: str, cap: int, name: str) -> float:
    """An empty program's deaths are those of the tuples that were born before counting began."""
    def count(*program: str) -> list[int]:
        printed = output(sys.executable, "-c", COUNT_HITS, folder, str(cap), *program)
        return [int(word) for word in printed.split()]

    hits, deaths = count(WORK, name)
    return hits / (deaths - count("/dev/null")[1])


def validate(name: str, folder: str) -> str:
    program = [sys.executable, WORK, name]
    trace = f"{folder}/{name}.trace"
    record = [DRIVER, "record", "-o", trace, "--", *program]
    profile = subprocess.run(record, check=True, capture_output=True, text=True).stderr
    events = int(re.findall(r"Recorded (\d+) events", profile)[0])
    cost = median(wall_seconds(*record) / wall_seconds(*program) for _ in range(3))

    caps = ",".join(map(str, CAPS))
    replayed, _ = summary("run", f"--sweep=maxfreelist={caps}", f"--workload=replay,trace={trace}")
    rates = []
    for cap, row in zip(CAPS, replayed):
        real = real_hit_rate(folder, cap, name)
        rates.append(f"{100 * float(row['tuple_hit_rate']):.1f} / {100 * real:.1f}")

    return (f"| {name} | {events:,} | {cost:.2f} | {Path(trace).stat().st_size / events:.2f} | "
            + " | ".join(rates) + " |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        output("cc", "-O2", "-shared", "-fPIC", "-I", sysconfig.get_path("include"),
               f"{ROOT}/scripts/programs/count_hits.c", "-o", f"{folder}/count_hits.so")
        rows = [validate(name, folder) for name in PROGRAMS]
    print("| Program | Events | Recording cost | Bytes an event | "
          + " | ".join(f"Cap {cap}" for cap in CAPS) + " |", *rows, sep="\n")


if __name__ == "__main__":
    main()
