"""Figures other than ratios, and whether they depend on what they should not."""

from statistics import median

from calibration.common import (VARIANT, Effort, detail, relinked, report, run, run_plainly,
                                synthetic_workloads)

LARGE = ["tuple-burst,live=500000", "tuple-mixed,live=300000", "list-append,len=2000000",
         "list-many,lists=5000,len=200"]


def compare_seeds(effort: Effort) -> None:
    rows = [run([VARIANT, f"{VARIANT},freelist=off"], ["list-small"], 0.5, f"--seed={seed}")[1]
            for seed in range(2, effort.trials(6, 4))]
    lows, highs = ([float(row[end]) for row in rows] for end in ("ratio_low", "ratio_high"))
    detail(", ".join(f"{low:.3f} to {high:.3f}" for low, high in zip(lows, highs)))
    report(f"the intervals from {len(rows)} seeds {'' if max(lows) <= min(highs) else 'do not '}"
           "overlap", "they do", max(lows) <= min(highs))


def agree_with_plain_runs(effort: Effort) -> None:
    """The machine's speed wanders, most of all once a workload outgrows a core's own cache. So
    each way is tried several times, by turns."""
    gaps = {}
    for workload in synthetic_workloads()[:2] if effort.is_quick else synthetic_workloads() + LARGE:
        ratios = [float(run([VARIANT, f"{VARIANT},freelist=off"], [workload], 0.2)[0]["ns_per_op"])
                  / run_plainly(workload, 0.25, 1, relinked(trial))[0]
                  for trial in range(5 if workload in LARGE else 3)]
        gaps[workload] = 100 * (median(ratios) - 1)
    worst = max(gaps, key=lambda workload: abs(gaps[workload]))
    detail(", ".join(f"{workload} {gap:+.1f}%" for workload, gap in gaps.items()))
    report(f"ns_per_op is at most {abs(gaps[worst]):.1f}% from a long plain run, on {worst}",
           "10%", abs(gaps[worst]) <= 10)


def check_memory(effort: Effort) -> None:
    known = 1_000_000 * 64  # 16 of collector link, 24 of header and 3 slots, in a 64-byte class
    peak = float(run([VARIANT], ["tuple-burst,len=3,live=1000000"], 0.01)[0]["peak_rss_bytes"])
    report(f"a million 3-tuples peak {100 * (peak / known - 1):+.2f}% from 64 bytes each",
           "5%", abs(peak / known - 1) <= 0.05)

    def figures(step: int) -> dict[tuple[str, str], list[str]]:
        variants = [VARIANT, f"{VARIANT},alloc=glibc", f"{VARIANT},alloc=jemalloc"]
        workloads = synthetic_workloads()[::effort.trials(1, 3)]
        columns = ["peak_rss_bytes", "retained_rss_bytes", "allocator_calls_per_op",
                   "bytes_moved_per_op", "spare_slot_share"]
        return {(row["workload"], row["variant"]): [row[column] for column in columns]
                for row in run(variants[::step], workloads[::step], 0.001)}

    forward, backward = figures(1), figures(-1)
    changed = sum(forward[key] != backward[key] for key in forward)
    report(f"{changed} of {len(forward)} rows change a memory figure when the order is reversed",
           "none", changed == 0)
