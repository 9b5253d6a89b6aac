#!/usr/bin/python3
"""Takes one technique at a time out of the tuned core, and prints what that costs. Its arguments
go to `churnbench run`."""

import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from driver import ROOT, summary

# For each technique, the patterns that take it out, and what replaces them.
WITHOUT: dict[str, dict[str, str]] = {
    "Spreading a long list": {r"SHORTEST_SPREAD_LIST = \d+": "SHORTEST_SPREAD_LIST = INT32_MAX"},
    "A path of their own for short tuples": {r"size - 1 < MOST_ITEMS": "0",
                                             r"tag <= short_tuple_tag\(\d\)": "0"},
    "Items inside the list": {r"room = INLINE_ITEMS": "room = 0",
                              r"size <= INLINE_ITEMS": "size == 0",
                              r"return slots \? .*": "return (ptrdiff_t)slots;",
                              r"CoreStatus list_sort": "CoreStatus unused_sort"},
    "Freed blocks ready at once": {r"place_of\(block\) < tuned_heap.ready_below": "0"},
    "Huge pages": {r"MADV_HUGEPAGE": "MADV_NOHUGEPAGE"},
}


def write_core(folder: Path, changes: dict[str, str]) -> str:
    sources = {path.name: path.read_text() for path in (ROOT / "impl" / "tuned").iterdir()}
    for pattern, replacement in changes.items():
        if not any(re.search(pattern, text) for text in sources.values()):
            raise SystemExit(f"the tuned core no longer has {pattern}")
        sources = {name: re.sub(pattern, replacement, text) for name, text in sources.items()}
    folder.mkdir()
    for name, text in sources.items():
        (folder / name).write_text(text)
    return str(folder)


def main() -> None:
    study = (ROOT / "bench" / "studies" / "long" / "tuned.study").read_text()
    workloads = [f"--workload={name}" for name in re.findall(r"^workload = (.*)", study, re.M)]
    with tempfile.TemporaryDirectory() as folder:
        all_changes: list[dict[str, str]] = [{}, *WITHOUT.values()]
        cores = [write_core(Path(folder, str(number)), changes)
                 for number, changes in enumerate(all_changes)]
        rows, _ = summary("run", *cores, *workloads, *sys.argv[1:])
    print("| Without | Mean | Most |")
    for number, technique in enumerate(WITHOUT, 1):
        ratios = {row["workload"]: float(row["ratio"]) for row in rows[number::len(cores)]}
        worst = max(ratios, key=lambda workload: ratios[workload])
        print(f"| {technique} | {geometric_mean(ratios.values()):.2f} | "
              f"{ratios[worst]:.2f} on `{worst}` |")


if __name__ == "__main__":
    main()
