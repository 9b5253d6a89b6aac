#!/usr/bin/env python3
"""Measures the harness itself on this machine. Run nothing else meanwhile.

Each figure is printed beside its target, and the exit status is 1 if any is missed.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean, geometric_mean, median

from driver import DRIVER, ROOT, Row, output, summary

VARIANT = "py3.11"
SECONDS = 0.5
REPETITIONS = 10
LARGE = ["tuple-burst,live=500000", "tuple-mixed,live=300000", "list-append,len=2000000",
         "list-many,lists=5000,len=200"]

misses: list[str] = []


def report(figure: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {figure} (target: {target})", flush=True)
    if not met:
        misses.append(figure)


def run(variants: list[str], workloads: list[str],
        seconds: float = SECONDS) -> tuple[list[Row], float]:
    return summary("run", *variants, *(f"--workload={name}" for name in workloads),
                   f"--time={seconds}")


def run_plainly(executable: str, workload: str, seconds: float, repetitions: int) -> list[float]:
    flag = f"--benchmark_min_time={seconds}"  # 1.9 warns of the missing unit; 1.7 refuses one
    results = json.loads(output(executable, workload, flag, "--benchmark_format=json",
                                f"--benchmark_repetitions={repetitions}"))
    return [run["real_time"] for run in results["benchmarks"] if run["run_type"] == "iteration"]


def u_test_differs(left: list[float], right: list[float]) -> bool:
    """Mann and Whitney's test at 5%, by its normal approximation."""
    pairs = len(left) * len(right)
    wins = sum(a > b for a in left for b in right)
    return abs(wins - pairs / 2) - 0.5 > 1.96 * math.sqrt(pairs * (len(left + right) + 1) / 12)


def rms_percent(ratios: Iterable[float]) -> float:
    return 100 * math.sqrt(fmean(math.log(ratio) ** 2 for ratio in ratios))


def judge_verdicts(rows: list[Row], how: str) -> None:
    count = len(rows)
    alarms = sum(row["verdict"] in ("faster", "slower") for row in rows)
    covered = sum(float(row["ratio_low"]) <= 1 <= float(row["ratio_high"]) for row in rows)
    report(f"{how}, {alarms} of {count} are called different", "at most 2%", alarms <= 0.02 * count)
    report(f"{how}, {covered} of {count} intervals hold 1", "at least 91%", covered >= 0.91 * count)


def compare_with_itself(plain: str, workloads: list[str], trials: int) -> None:
    ours: dict[str, list[Row]] = {workload: [] for workload in workloads}
    theirs: dict[str, list[float]] = {workload: [] for workload in workloads}
    # Google Benchmark overruns its minimum time, so that is steered to give it our wall time.
    min_times = dict.fromkeys(workloads, SECONDS / REPETITIONS / 1.4)
    our_wall = their_wall = their_alarms = 0.0
    for trial in range(trials):
        for workload in workloads:
            rows, wall = run([VARIANT, VARIANT], [workload])
            ours[workload].append(rows[1])
            if trial % 2:  # the rival's error needs fewer trials than our false alarms do
                continue
            started = time.monotonic()
            sides = [run_plainly(plain, workload, min_times[workload], REPETITIONS) for _ in "ab"]
            plain_wall = time.monotonic() - started
            min_times[workload] *= wall / plain_wall
            our_wall += wall
            their_wall += plain_wall
            theirs[workload].append(fmean(sides[1]) / fmean(sides[0]))
            their_alarms += u_test_differs(*sides)

    gains = []
    for workload in workloads:
        our_error = rms_percent(float(row["ratio"]) for row in ours[workload])
        their_error = rms_percent(theirs[workload])
        gains.append(their_error / our_error)
        print(f"       {workload:12} RMS error {our_error:.2f}%, plain {their_error:.2f}%")
    report(f"error {geometric_mean(gains):.1f} times below plain Google Benchmark's, in "
           f"{our_wall:.0f} s against {their_wall:.0f} s", "5, and the goal is 10",
           geometric_mean(gains) >= 5)
    print(f"       the U test called {their_alarms:.0f} of {sum(map(len, theirs.values()))} "
          "different")
    judge_verdicts([row for rows in ours.values() for row in rows], "two at a time")


def compare_many_with_itself(workloads: list[str]) -> None:
    """A sweep has many sides and the default time, and so fewer rounds and more ways to err."""
    rows = [row for _ in range(4) for row in run([VARIANT] * 7, workloads, 0.2)[0]]
    judge_verdicts([row for row in rows if row["verdict"] != "baseline"], "seven at a time")


def planted(library: str, every: int = 0, nanoseconds: float = 0, after: int = 0) -> str:
    """A variant that makes one allocation an op of tuple-churn, and stalls now and then."""
    return (f"{VARIANT},freelist=off,alloc={library},env.STALL_EVERY={every},"
            f"env.STALL_NS={nanoseconds:.0f},env.STALL_AFTER={after}")


def find_planted_costs(library: str) -> None:
    def added_ns(every: int, nanoseconds: float, after: int = 0) -> tuple[float, Row]:
        variants = [planted(library, every), planted(library, every, nanoseconds, after)]
        (clean, slow), _ = run(variants, ["tuple-churn"])
        return float(slow["ns_per_op"]) - float(clean["ns_per_op"]), slow

    every = 2000
    stall_ns = 0.02 * every * float(added_ns(every, 0)[1]["ns_per_op"])
    rows = [added_ns(every, stall_ns)[1] for _ in range(10)]
    found = sum(row["verdict"] == "slower" for row in rows)
    ratio = median(float(row["ratio"]) for row in rows)
    report(f"a planted 2% is called slower {found} times in 10, at a median of {ratio:.3f}",
           "9", found >= 9)
    for after in (0, 1_000_000):
        added = added_ns(100_000, 1e6, after)[0]
        report(f"1 ms in every 100,000 allocations, after {after:,}, adds {added:.1f} ns",
               "7.5 to 12.5", 7.5 <= added <= 12.5)


def agree_with_plain_runs(plain: str, workloads: list[str]) -> None:
    """The machine's speed wanders, most of all once a workload outgrows a core's own cache. So
    each way is tried several times, by turns."""
    gaps = {}
    for workload in workloads + LARGE:
        ratios = [float(run([VARIANT, VARIANT], [workload])[0][0]["ns_per_op"])
                  / run_plainly(plain, workload, SECONDS, 1)[0]
                  for _ in range(15 if workload in LARGE else 5)]
        gaps[workload] = 100 * (median(ratios) - 1)
    worst = max(gaps, key=lambda workload: abs(gaps[workload]))
    print("       " + ", ".join(f"{workload} {gap:+.1f}%" for workload, gap in gaps.items()))
    report(f"ns_per_op is at most {abs(gaps[worst]):.1f}% from a long plain run, on {worst}",
           "10%", abs(gaps[worst]) <= 10)


def check_memory(workloads: list[str]) -> None:
    known = 1_000_000 * 64  # 16 of collector link, 24 of header and 3 slots, in a 64-byte class
    peak = float(run([VARIANT], ["tuple-burst,len=3,live=1000000"], 0.01)[0][0]["peak_rss_bytes"])
    report(f"a million 3-tuples peak {100 * (peak / known - 1):+.2f}% from 64 bytes each",
           "5%", abs(peak / known - 1) <= 0.05)

    def figures(step: int) -> dict[tuple[str, str], list[str]]:
        variants = [VARIANT, f"{VARIANT},alloc=glibc", f"{VARIANT},alloc=jemalloc"]
        columns = ["peak_rss_bytes", "retained_rss_bytes", "allocator_calls_per_op",
                   "bytes_moved_per_op", "spare_slot_share"]
        return {(row["workload"], row["variant"]): [row[column] for column in columns]
                for row in run(variants[::step], workloads[::step], 0.01)[0]}

    forward, backward = figures(1), figures(-1)
    changed = sum(forward[key] != backward[key] for key in forward)
    report(f"{changed} of {len(forward)} rows change a memory figure when the order is reversed",
           "none", changed == 0)


def check_overhead(workloads: list[str]) -> None:
    for seconds in (0.2, SECONDS):
        run([VARIANT, VARIANT], workloads[:1], seconds)  # links the layouts
        wall = run([VARIANT, VARIANT], workloads, seconds)[1]
        asked = 2 * len(workloads) * seconds
        report(f"{asked:.1f} s of measuring at --time {seconds} took {wall:.1f} s",
               f"{1.3 * asked + 1:.1f} s", wall <= 1.3 * asked + 1)


@contextmanager
def other_cores(busy: bool) -> Iterator[None]:
    """Keeps all cores but one copying memory, which disturbs the shared cache as well."""
    loop = "block = bytearray(1 << 24)\nwhile True: bytes(block)"
    count = len(os.sched_getaffinity(0)) - 1 if busy else 0
    neighbours = [subprocess.Popen([sys.executable, "-c", loop]) for _ in range(count)]
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=23, help="self-comparisons a workload (23)")
    parser.add_argument("--only", choices=["idle", "busy"], help="the other cores' state (both)")
    options = parser.parse_args()

    plain = output(DRIVER, "build", VARIANT).strip()
    workloads = output(plain, "--benchmark_list_tests").split()
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/stalling_malloc.so"
        output("cc", "-O2", "-shared", "-fPIC", f"{ROOT}/examples/stalling-malloc.c", "-o", library)
        for state in [options.only] if options.only else ["idle", "busy"]:
            print(f"With the other cores {state}:", flush=True)
            with other_cores(state == "busy"):
                check_overhead(workloads)
                compare_with_itself(plain, workloads, options.trials)
                compare_many_with_itself(workloads)
                find_planted_costs(library)
                agree_with_plain_runs(plain, workloads)
                check_memory(workloads)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
