"""What the parts of the calibration share."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from driver import DRIVER, Row, output, summary

VARIANT = "py3.11"

misses: list[str] = []


@dataclass
class Effort:
    is_quick: bool

    def trials(self, full: int, quick: int) -> int:
        return quick if self.is_quick else full


def report(figure: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {figure} (target: {target})", flush=True)
    if not met:
        misses.append(figure)


def detail(text: str) -> None:
    print(f"       {text}", flush=True)


def run(variants: list[str], workloads: list[str], seconds: float, *options: str) -> list[Row]:
    return summary("run", *variants, *(f"--workload={name}" for name in workloads),
                   f"--time={seconds}", *options)[0]


@cache
def plain_executable(variant: str = VARIANT, *options: str) -> str:
    return output(DRIVER, "build", variant, *options).strip()


def relinked(trial: int) -> str:
    """A plain executable has one layout, which can cost a tight loop a third. A variable that is
    compiled into it gives another."""
    return f"{VARIANT},env.LINK={trial}"


@cache
def synthetic_workloads() -> list[str]:
    return output(plain_executable(), "--benchmark_list_tests").split()


def run_plainly(workload: str, seconds: float, repetitions: int, *build: str) -> list[float]:
    flag = f"--benchmark_min_time={seconds}"  # 1.9 warns of the missing unit; 1.7 refuses one
    results = json.loads(output(plain_executable(*build), workload, flag, "--benchmark_format=json",
                                f"--benchmark_repetitions={repetitions}"))
    return [run["real_time"] for run in results["benchmarks"] if run["run_type"] == "iteration"]


def rms_percent(ratios: Iterable[float]) -> float:
    return 100 * math.sqrt(fmean(math.log(ratio) ** 2 for ratio in ratios))
