#!/usr/bin/python3
"""Measures the harness itself on this machine. Run nothing else meanwhile.

Each figure is printed beside its target, and the exit status is 1 if any is missed.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import calibrate_programs
from calibration import costs, error, figures, threads
from calibration.common import Effort, misses

PARTS: dict[str, Callable[[Effort], None]] = {
    "error": error.compare_with_itself, "sides": error.compare_many_with_itself,
    "hidden": costs.find_hidden_costs, "sizes": costs.read_true_sizes, "gate": costs.try_the_gate,
    "pauses": costs.count_pauses_and_faults, "seeds": figures.compare_seeds,
    "plain": figures.agree_with_plain_runs, "memory": figures.check_memory,
    "programs": calibrate_programs.check_all, "threads": threads.check_all}
LONG_PARTS = ("programs", "threads")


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
    parser.add_argument("--quick", action="store_true",
                        help="a few trials of most parts, with the other cores idle")
    parser.add_argument("--only", choices=["idle", "busy"], help="the other cores' state (both)")
    parser.add_argument("--part", choices=list(PARTS), action="append", help="may repeat (all)")
    options = parser.parse_args()
    states = [options.only or "idle"] if options.only or options.quick else ["idle", "busy"]
    parts = options.part or [part for part in PARTS if not (options.quick and part in LONG_PARTS)]
    for state in states:
        print(f"With the other cores {state}:", flush=True)
        with other_cores(state == "busy"):
            for part in parts:
                if part != "threads" or state == "idle":  # they need the other cores
                    PARTS[part](Effort(options.quick))
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
