"""Costs of known size, planted with examples/stalling-malloc.c. The variant makes one allocation
an op of tuple-churn, and sizes are set from what an op takes on this machine."""

import subprocess
import tempfile
from functools import cache
from statistics import median

from calibration.common import VARIANT, Effort, detail, report, run
from driver import DRIVER, ROOT, Row, output

CHURN = ["tuple-churn"]
BURST = ["tuple-burst,live=30000"]

Settings = dict[str, float]


@cache
def library() -> str:
    path = str(ROOT / "build" / "stalling-malloc.so")
    output("cc", "-O2", "-shared", "-fPIC", f"{ROOT}/examples/stalling-malloc.c", "-o", path)
    return path


def planted(**settings: float) -> str:
    return f"{VARIANT},freelist=off,alloc={library()}" + "".join(
        f",env.STALL_{name}={value:.0f}" for name, value in settings.items())


def clean_for(settings: Settings) -> str:
    """The same allocator, stalling for no time. With a second thread, glibc takes locks."""
    return planted(**{**settings, "NS": 0.0})


def op_ns() -> float:
    return min(float(run([planted()], CHURN, 0.1)[0]["ns_per_op"]) for _ in range(3))


def trials_of(settings: Settings, count: int, seconds: float = 1) -> list[Row]:
    """Five at a time, each in processes of its own, beside one baseline."""
    rows: list[Row] = []
    while len(rows) < count:
        copies = [planted(**settings)] * min(5, count - len(rows))
        rows += run([clean_for(settings), *copies], CHURN, seconds)[1:]
    return rows


def find_hidden_costs(effort: Effort) -> None:
    ns = op_ns()
    cases: dict[str, tuple[float, Settings]] = {
        "in 5% of processes": (1.42, dict(PERCENT=5, EVERY=100, NS=840 * ns)),
        "in 15% of processes": (1.025, dict(PERCENT=15, EVERY=400, NS=67 * ns)),
        "at random": (1.028, dict(JITTER=1, EVERY=4e6, NS=112000 * ns)),
        "after 90 ms": (1.63, dict(AFTER=9e7 / ns, EVERY=100, NS=63 * ns)),
        "on a timer": (1.11, dict(EVERY=256, TIMER_NS=1e7, NS=1e6)),
        "in another thread": (1.28, dict(BACKGROUND=1, EVERY=20000, NS=5600 * ns))}
    count = effort.trials(20, 1)
    for name, (truth, settings) in cases.items():
        rows = trials_of(settings, count)
        verdicts = [row["verdict"] for row in rows]
        report(f"a cost of {truth} {name} is called same {verdicts.count('same')} times in {count}"
               f", and slower {verdicts.count('slower')}, at a median of "
               f"{median(float(row['ratio']) for row in rows):.3f}",
               "same at most once in 20", verdicts.count("same") <= count // 20)


def true_share(settings: Settings, clean_ns: float) -> float:
    """The machine's speed wanders and a stall's length does not, so this takes the run's own."""
    if "TIMER_NS" in settings:
        return settings["NS"] / (settings["TIMER_NS"] - settings["NS"])
    return settings["NS"] / settings["EVERY"] / clean_ns


def read_true_sizes(effort: Effort) -> None:
    ns = op_ns()
    cases: list[tuple[list[str], Settings]] = [
        (CHURN, dict(AFTER=9e7 / ns, EVERY=100, NS=63 * ns)),
        (CHURN, dict(EVERY=256, TIMER_NS=1e7, NS=1e6)),
        (CHURN, dict(BACKGROUND=1, EVERY=20000, NS=5600 * ns)),
        (BURST, dict(EVERY=256, TIMER_NS=1e7, NS=1e6)),
        (CHURN, dict(AFTER=5e7 / ns, EVERY=30000, NS=6000 * ns)),
        (CHURN, dict(EVERY=256, TIMER_NS=3e7, NS=5e6)),
        (CHURN, dict(EVERY=256, TIMER_NS=3e6, NS=2e5)),
        (CHURN, dict(BACKGROUND=1, EVERY=100000, NS=10000 * ns))]
    for workloads, settings in cases[:effort.trials(len(cases), 2)]:
        for sides in (2, 6)[:effort.trials(2, 1)]:
            variants = [clean_for(settings), planted(**settings)] + [planted()] * (sides - 2)
            clean, slow, *_ = run(variants, workloads, 1)
            truth, read = true_share(settings, float(clean["ns_per_op"])), float(slow["ratio"]) - 1
            how = " ".join(f"{name}={value:.0f}" for name, value in settings.items())
            report(f"{how} on {workloads[0]}, {sides} sides, reads {read:+.1%}",
                   f"{truth:+.1%}, within a quarter", abs(read / truth - 1) <= 0.25)


def gate_fails(settings: Settings) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        status = subprocess.run([DRIVER, "run", clean_for(settings), planted(**settings),
                                 f"--workload={CHURN[0]}", "--fail-above=5", f"--out={folder}"],
                                capture_output=True).returncode
    assert status in (0, 1)
    return status == 1


def try_the_gate(effort: Effort) -> None:
    ns = op_ns()
    count = effort.trials(20, 1)
    regressions: dict[str, Settings] = {"a steady 8%": dict(EVERY=500, NS=40 * ns),
                                        "a rare stall": dict(EVERY=170000, NS=2550000)}
    for name, settings in regressions.items():
        failed = sum(gate_fails(settings) for _ in range(count))
        report(f"--fail-above 5 fails {name} {failed} times in {count}", "19 in 20",
               failed >= 0.95 * count)
    passed = sum(not gate_fails(dict(NS=0)) for _ in range(5 * count))
    report(f"it passes identical code {passed} times in {5 * count}", "99 in 100",
           passed >= 0.99 * 5 * count)


def count_pauses_and_faults(effort: Effort) -> None:
    pauses: list[Settings] = [dict(EVERY=200000, NS=1e6), dict(JITTER=1, EVERY=5e5, NS=1e6)]
    for settings in pauses:
        rows = trials_of(settings, effort.trials(5, 1), 0.2)
        found = [float(row["longest_pause_ns"]) / 1e6 for row in rows]
        report(f"a pause of 1 ms{' at random' * ('JITTER' in settings)} reads {min(found):.2f} to "
               f"{max(found):.2f} ms", "0.9 to 1.2", 0.9 <= min(found) and max(found) <= 1.2)
    clean, real = run([planted(), "cpython"], CHURN, 0.2)
    detail(f"with none planted, the longest is {float(clean['longest_pause_ns']):.0f} ns")
    faults = float(real["page_faults_per_op"])
    report(f"cpython takes {faults:.1g} page faults an op", "none to speak of", faults < 1e-4)
