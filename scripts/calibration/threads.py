"""The method on two threads, and how cores scale."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean, median

from calibration.common import (VARIANT, Effort, detail, relinked, report, run, run_plainly,
                                synthetic_workloads)
from calibration.costs import planted

CHURN = ["tuple-churn,threads=2"]
MALLOC = f"{VARIANT},freelist=off,alloc=glibc"
ONE_LOCK = f"{MALLOC},env.GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"


def on_two_threads() -> list[str]:
    return ["handoff", *(f"{name},threads=2" for name in synthetic_workloads())]


def compare_with_itself(effort: Effort) -> None:
    rows = [row for _ in range(effort.trials(3, 1))
            for row in run([VARIANT] * 3, on_two_threads(), 0.2)]
    verdicts = [row["verdict"] for row in rows if row["verdict"] != "baseline"]
    false = verdicts.count("faster") + verdicts.count("slower")
    report(f"on two threads, {false} of {len(verdicts)} are called different, and "
           f"{verdicts.count('unclear')} unclear", "at most 2%", false <= 0.02 * len(verdicts))


def find_five_percent(effort: Effort) -> None:
    """Each thread stalls, so it is 5% of what an op takes a thread."""
    rows = []
    for _ in range(effort.trials(10, 2)):
        thread_ns = 2 * float(run([planted()], CHURN, 0.1)[0]["ns_per_op"])
        rows.append(run([planted(EVERY=500), planted(EVERY=500, NS=25 * thread_ns)], CHURN, 0.2)[1])
    found = sum(row["verdict"] == "slower" for row in rows)
    report(f"a planted 5% is found {found} times in {len(rows)}, at a median of "
           f"{median(float(row['ratio']) for row in rows):.3f}", "9 in 10",
           found >= 0.9 * len(rows))


def medians(ratio: Callable[[str, int], float], workloads: list[str],
            trials: int) -> dict[str, float]:
    """Each pass tries them all, so that a bad minute of the machine's does not fall on one."""
    passes = [[ratio(workload, trial) for workload in workloads] for trial in range(trials)]
    return dict(zip(workloads, map(median, zip(*passes))))


def agree_with_plain_runs(effort: Effort) -> None:
    def gap_percent(workload: str, trial: int) -> float:
        ours = float(run([VARIANT, f"{VARIANT},freelist=off"], [workload], 0.1)[0]["ns_per_op"])
        return 100 * (ours / run_plainly(workload, 0.15, 1, relinked(trial), "--threads")[0] - 1)

    gaps = medians(gap_percent, on_two_threads(), effort.trials(9, 1))
    detail(", ".join(f"{workload} {gap:+.1f}%" for workload, gap in gaps.items()))
    worst = max(abs(gap) for gap in gaps.values())
    report(f"on two threads, ns_per_op is at most {worst:.1f}% from a plain run", "10%",
           worst <= 10)


def see_a_lock(_: Effort) -> None:
    one, two = (run([MALLOC, ONE_LOCK], [f"tuple-churn,threads={count}"], 0.2)[1]
                for count in (1, 2))
    work = float(one["ns_per_op"]) / float(two["ns_per_op"])
    report(f"behind one lock, two threads do {work:.2f} times the work of one, and take "
           f"{float(two['ratio']):.1f} times glibc's time", "below 1", work < 1)


def scale_tuned(effort: Effort) -> None:
    """The two builds cannot be paired in a run, so they take turns here. Two processes, which share
    nothing, show what the machine's second core is worth meanwhile."""
    ceilings = []

    def alone_ns(name: str) -> float:
        return run_plainly(name, 0.1, 1, "tuned")[0]

    def gain(name: str, _: int) -> float:
        one = alone_ns(name)
        with ThreadPoolExecutor() as pool:
            ceilings.append(2 * one / max(pool.map(alone_ns, [name, name])))
        return one / run_plainly(f"{name},threads=2", 0.1, 1, "tuned", "--threads")[0]

    work = medians(gain, synthetic_workloads(), effort.trials(11, 3))
    detail(", ".join(f"{name} {times:.2f}" for name, times in work.items()))
    mean = geometric_mean(work.values())
    report(f"tuned on two threads does {mean:.2f} times the work of one, and two processes "
           f"{median(ceilings):.2f}", "1.8", mean >= 1.8)


def check_all(effort: Effort) -> None:
    for check in (compare_with_itself, find_five_percent, agree_with_plain_runs, see_a_lock,
                  scale_tuned):
        check(effort)
