#!/usr/bin/python3
"""Takes one technique at a time out of the tuned core, and prints what that costs: the table of
techniques in docs/tuned.md."""

import re
import tempfile
from pathlib import Path
from statistics import geometric_mean

from driver import ROOT, summary

PARTS = ["heap.h", "pages.h", "objects.h", "pages.c", "heap.c", "objects.c", "release.c", "lists.c"]

# For each technique, the patterns that take it out, and what replaces them.
WITHOUT = {
    "A path of their own for short tuples": {
        r"\(size_t\)size - \d < [24]": "0",
        r"header (<= short_tuple_tag\(\d\)|< TAG_LONG_TUPLE)": "0"},
    "Items inside the list": {r"room = INLINE_ITEMS": "room = 0",
                              r"size <= INLINE_ITEMS": "size == 0"},
    "Releasing a short list like a tuple": {r"header == TAG_PLAIN_LIST": "0"},
    "Moving the shorter side": {r"low < after": "0", r"if \(index\)\n": "if (1)\n"},
    "Odd numbers of lines": {
        r"coarse_bytes\[\] = \{[^}]*": "coarse_bytes[] = {256, 512, 1024, 2048, 4096, 8192",
        r"colour\+\+ % COLOURS": "colour"},
    "Growing in place": {r"slab->class \|\| class_for\(bytes\)": "1"},
    "Huge pages": {r"MADV_HUGEPAGE": "MADV_NOHUGEPAGE"},
    "Prefetching the next free block": {r"__builtin_prefetch\(.*": ""},
}


def write_core(path: Path, changes: dict[str, str]) -> str:
    source = "".join((ROOT / "impl" / "tuned" / part).read_text() for part in PARTS)
    for pattern, replacement in {r'#include "tuned/.*': "", **changes}.items():
        source, count = re.subn(pattern, replacement, source)
        if not count:
            raise SystemExit(f"the tuned core no longer has {pattern}")
    path.write_text(source)
    return str(path)


def main() -> None:
    study = (ROOT / "bench" / "studies" / "long" / "tuned.study").read_text()
    workloads = [f"--workload={name}" for name in re.findall(r"^workload = (.*)", study, re.M)]
    with tempfile.TemporaryDirectory() as folder:
        cores = [write_core(Path(folder, "whole.c"), {})]
        cores += [write_core(Path(folder, f"{number}.c"), changes)
                  for number, changes in enumerate(WITHOUT.values())]
        rows, _ = summary("run", *cores, *workloads)
    print("| Without | Mean | Most |")
    for number, technique in enumerate(WITHOUT, 1):
        ratios = {row["workload"]: float(row["ratio"]) for row in rows[number::len(cores)]}
        worst = max(ratios, key=lambda workload: ratios[workload])
        print(f"| {technique} | {geometric_mean(ratios.values()) - 1:+.1%} | "
              f"{ratios[worst] - 1:+.0%} on `{worst}` |")


if __name__ == "__main__":
    main()
