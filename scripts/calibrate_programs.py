#!/usr/bin/python3
"""Measures `verify` itself on this machine, on third-party programs. Run nothing else meanwhile.

Each figure is printed beside its target, and the exit status is 1 if any is missed.
"""

import argparse
import itertools
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import NamedTuple

from calibration.common import Effort, misses, report, rms_percent
from driver import ROOT, Row, output, summary

PYTHON = "/usr/bin/python3"
LIBRARY = output(PYTHON, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").strip()
PROGRAMS = {
    "pycodestyle": [PYTHON, "-m", "pycodestyle", f"{LIBRARY}/argparse.py"],
    "pygments": ["pygmentize", "-l", "python", "-f", "html", f"{LIBRARY}/ast.py"],
    "pyflakes": ["pyflakes3", f"{LIBRARY}/argparse.py", f"{LIBRARY}/inspect.py"],
    "sympy": [PYTHON, "-c", "import sympy"],
}
SECONDS_A_SIDE = 10
PAIRS_FOR_EACH_VERIFY = 12  # as many as it has rounds

Variables = dict[str, str]


class Size(NamedTuple):
    repeats: int
    pairs: int


FULL = Size(repeats=20, pairs=100)


class Effect(NamedTuple):
    name: str
    command: list[str]
    baseline: Variables
    variant: Variables


def verify(command: list[str], seconds: float, *sides: Variables) -> tuple[Row, float]:
    """The last side's row, and the wall time of the whole command."""
    variants = [",".join([f"name=side {number}", *(f"env.{k}={v}" for k, v in side.items())])
                for number, side in enumerate(sides)]
    rows, wall = summary("verify", *variants, f"--time={seconds}", "--", *command)
    return rows[-1], wall


def hyperfine_ratio(command: list[str], runs: int) -> float:
    line = shlex.join(command)
    with tempfile.NamedTemporaryFile() as results:
        output("hyperfine", "--shell=none", "--ignore-failure", f"--runs={runs}",
               f"--export-json={results.name}", line, line)
        first, second = json.load(results)["results"]
    return float(second["mean"] / first["mean"])


def in_rotation(count: int) -> Iterator[tuple[str, list[str]]]:
    return itertools.islice(itertools.cycle(PROGRAMS.items()), count)


def run_alone(command: list[str], variables: Variables) -> float:
    """Its processor time."""
    process = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return float(usage.ru_utime + usage.ru_stime)


def self_comparison(size: Size, _: str) -> None:
    """hyperfine gets as many runs as fit in all the time that verify took, its trials included."""
    ours, theirs, false = [], [], 0
    for name, command in in_rotation(size.repeats):
        row, wall = verify(command, 0.001, {}, {})
        runs = math.ceil(wall / 2 / min(run_alone(command, {}) for _ in range(2)))
        ours.append(float(row["ratio"]))
        theirs.append(hyperfine_ratio(command, runs))
        false += row["verdict"] in ("faster", "slower")
        print(f"  {name}: {ours[-1]:.4f} {row['verdict']} in {wall:.1f} s; "
              f"hyperfine {theirs[-1]:.4f} in {runs} runs a side", flush=True)
    gain = rms_percent(theirs) / rms_percent(ours)
    report(f"a program against itself is off by {rms_percent(ours):.2f}%, and under hyperfine by "
           f"{rms_percent(theirs):.2f}%: {gain:.1f} times less", "4 times", gain >= 4)
    report(f"{false} false verdicts in {len(ours)}", "2%", false <= 0.02 * len(ours))


def compiled(folder: str, name: str, *flags: str) -> str:
    output("cc", "-O2", *flags, f"{ROOT}/scripts/programs/{name}.c", "-o", f"{folder}/{name}")
    return f"{folder}/{name}"


def planted_cost(size: Size, folder: str) -> None:
    """Found means that the interval lies above 1. The verdict `slower` also needs an estimate over
    1%, which an exact instrument would give half the time."""
    plain = {"LD_PRELOAD": compiled(folder, "planted_cost", "-shared", "-fPIC")}
    found, slower, ratios = 0, 0, []
    for name, command in in_rotation(size.repeats):
        # An unclear row gets up to 16 times --time, and the trials come on top.
        row, wall = verify(command, SECONDS_A_SIDE / 10, plain, plain | {"PLANTED_PERCENT": "1"})
        found += float(row["ratio_low"]) > 1 and wall <= 2 * SECONDS_A_SIDE
        slower += row["verdict"] == "slower"
        ratios.append(float(row["ratio"]))
        print(f"  {name}: {ratios[-1]:.4f}, from {float(row['ratio_low']):.4f}, {row['verdict']} "
              f"in {wall:.1f} s", flush=True)
    report(f"a planted 1% is found {found} times in {size.repeats}; it reads "
           f"{100 * fmean(ratios) - 100:.2f}%, and is called slower {slower} times",
           f"9 in 10, in {SECONDS_A_SIDE} s a side", found >= 0.9 * size.repeats)


def effects(folder: str) -> list[Effect]:
    def chase(kib: int, steps: int, percent: int) -> Effect:
        return Effect(f"{percent}% more steps through {kib} KiB", ["env", f"KIB={kib}", chaser],
                      {"STEPS": str(steps)}, {"STEPS": str(steps * (100 + percent) // 100)})

    chaser = compiled(folder, "chase")
    return [Effect("pycodestyle, PYTHONMALLOC=malloc", PROGRAMS["pycodestyle"], {},
                   {"PYTHONMALLOC": "malloc"}),
            Effect("sympy, PYTHONMALLOC=malloc", PROGRAMS["sympy"], {}, {"PYTHONMALLOC": "malloc"}),
            Effect("pyflakes, PYTHONMALLOC=malloc_debug", PROGRAMS["pyflakes"], {},
                   {"PYTHONMALLOC": "malloc_debug"}),
            chase(700, 15000, 2), chase(8000, 4000, 10), chase(8000, 4000, 50)]


def one_after_the_other(effect: Effect, pair: int) -> float:
    """A log ratio. It shares no code with verify."""
    seed = {"PYTHONHASHSEED": str(pair + 1)}
    order = -1 if pair % 2 else 1
    first, second = (run_alone(effect.command, side | seed)
                     for side in (effect.baseline, effect.variant)[::order])
    return order * math.log(second / first)


def bending(size: Size, folder: str) -> None:
    """A true ratio moves with the machine's state, so the two ways alternate."""
    for effect in effects(folder):
        rows, logs = [], []
        for pair in range(size.pairs):
            if pair % PAIRS_FOR_EACH_VERIFY == 0:
                rows.append(verify(effect.command, 0.001, effect.baseline, effect.variant)[0])
            logs.append(one_after_the_other(effect, pair))
        ratio, low, high = (fmean(float(row["ratio" + end]) for row in rows)
                            for end in ("", "_low", "_high"))
        reach = (high - low) / 2 / math.sqrt(len(rows))
        alone = math.exp(fmean(logs))
        doubt = alone * 2 * stdev(logs) / math.sqrt(size.pairs)
        allowed = max(abs(alone - 1) / 10, math.hypot(doubt, reach))
        report(f"{effect.name}: {ratio:.3f} ± {reach:.3f} in turns, and "
               f"{alone:.3f} ± {doubt:.3f} one after the other",
               "within a tenth of the effect, or the intervals", abs(ratio - alone) <= allowed)


CHECKS = {"self": self_comparison, "planted": planted_cost, "bending": bending}


def run_checks(names: list[str], size: Size) -> None:
    verify([PYTHON, "-c", ""], 0.001, {})  # builds what it needs, which is no part of its time
    with tempfile.TemporaryDirectory() as folder:
        for name in names or CHECKS:
            CHECKS[name](size, folder)


def check_all(effort: Effort) -> None:
    """For calibrate.py."""
    run_checks([], Size(effort.trials(FULL.repeats, 4), effort.trials(FULL.pairs, 10)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(CHECKS)}; all by default")
    parser.add_argument("--repeats", type=int, default=FULL.repeats, help="of each comparison")
    parser.add_argument("--pairs", type=int, default=FULL.pairs, help="of runs one after the other")
    options = parser.parse_args()
    if not set(options.checks) <= set(CHECKS):
        parser.error(f"the checks are {', '.join(CHECKS)}")
    if options.repeats < 1 or options.pairs < 2:
        parser.error("it takes at least one repeat and two pairs")
    run_checks(options.checks, Size(options.repeats, options.pairs))
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
