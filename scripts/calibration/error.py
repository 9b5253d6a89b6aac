"""A variant against itself: the error, beside plain Google Benchmark's, and false verdicts."""

import time
from statistics import fmean, geometric_mean

from scipy.stats import mannwhitneyu  # type: ignore[import]

from calibration.common import (VARIANT, Effort, detail, report, rms_percent, run, run_plainly,
                                synthetic_workloads)
from driver import Row

SECONDS = 0.5
REPETITIONS = 10


def judge_verdicts(rows: list[Row], how: str) -> None:
    count = len(rows)
    alarms = sum(row["verdict"] in ("faster", "slower") for row in rows)
    covered = sum(float(row["ratio_low"]) <= 1 <= float(row["ratio_high"]) for row in rows)
    report(f"{how}, {alarms} of {count} are called different", "at most 1%", alarms <= 0.01 * count)
    report(f"{how}, {covered} of {count} intervals hold 1", "at least 90%", covered >= 0.9 * count)
    detail(f"{sum(row['verdict'] == 'unclear' for row in rows)} are unclear")


def compare_with_itself(effort: Effort) -> None:
    workloads = synthetic_workloads()[::effort.trials(1, 4)]
    run([VARIANT, VARIANT], workloads[:1], SECONDS)  # links the layouts
    ours: dict[str, list[Row]] = {workload: [] for workload in workloads}
    theirs: dict[str, list[float]] = {workload: [] for workload in workloads}
    # Google Benchmark overruns its minimum time, so that is steered to give it our wall time,
    # with all that we spend on unclear rows, memory, counts and charts.
    walls_per_min_time = dict.fromkeys(workloads, 2 * REPETITIONS * 1.6)
    our_wall = their_wall = their_alarms = 0.0
    for _ in range(effort.trials(6, 2)):
        for workload in workloads:
            started = time.monotonic()
            ours[workload].append(run([VARIANT, VARIANT], [workload], SECONDS)[1])
            wall = time.monotonic() - started
            min_time = wall / walls_per_min_time[workload]
            sides = [run_plainly(workload, min_time, REPETITIONS) for _ in "ab"]
            plain_wall = time.monotonic() - started - wall
            walls_per_min_time[workload] = plain_wall / min_time
            our_wall += wall
            their_wall += plain_wall
            theirs[workload].append(fmean(sides[1]) / fmean(sides[0]))
            their_alarms += mannwhitneyu(*sides).pvalue < 0.05

    gains = []
    for workload in workloads:
        our_error = rms_percent(float(row["ratio"]) for row in ours[workload])
        their_error = rms_percent(theirs[workload])
        gains.append(their_error / our_error)
        detail(f"{workload:12} RMS error {our_error:.2f}%, plain {their_error:.2f}%")
    report(f"error {geometric_mean(gains):.1f} times below plain Google Benchmark's, in "
           f"{our_wall:.0f} s against {their_wall:.0f} s", "8, and the goal is 20",
           geometric_mean(gains) >= 8)
    detail(f"the U test called {their_alarms:.0f} of {sum(map(len, theirs.values()))} different")
    judge_verdicts([row for rows in ours.values() for row in rows], "two at a time")


def compare_many_with_itself(effort: Effort) -> None:
    """A sweep has many sides and the default time, and so fewer rounds and more ways to err."""
    workloads = synthetic_workloads()[::effort.trials(1, 6)]
    rows = [row for _ in range(effort.trials(2, 1)) for row in run([VARIANT] * 7, workloads, 0.2)]
    judge_verdicts([row for row in rows if row["verdict"] != "baseline"], "seven at a time")
