#!/usr/bin/env python3
"""Fails if a file of the driver uses a folder that comes after its own, or if files use each other
in a circle. It goes by includes, and by the symbols of the objects in build/."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

from driver import ROOT, output

FOLDERS = ["common", "trace", "plan", "build", "interpreter", "program", "store", "measure",
           "analysis", "report", "run", "tune", "cli"]
DRIVER = ROOT / "bench" / "driver"


def symbols(source: Path, which: str) -> set[str]:
    compiled = ROOT / "build" / source.relative_to(ROOT).with_suffix(".o")
    return set(output("nm", "--extern-only", "--just-symbols", which, str(compiled)).split())


def uses() -> dict[Path, set[Path]]:
    sources = sorted(DRIVER.glob("*/*.c"))
    definers = {name: source for source in sources for name in symbols(source, "--defined-only")}
    used: dict[Path, set[Path]] = defaultdict(set)
    for path in DRIVER.glob("*/*.[ch]"):
        headers = (DRIVER / name for name in re.findall(r'#include "(.*)"', path.read_text()))
        used[path] |= {header for header in headers if header.exists()}
    for source in sources:
        used[source] |= {definers[name] for name in symbols(source, "--undefined-only")
                         if name in definers}
    return used


def main() -> str | None:
    used = uses()
    for path, others in used.items():
        for other in others:
            if FOLDERS.index(other.parent.name) > FOLDERS.index(path.parent.name):
                return f"{path.relative_to(ROOT)} uses {other.relative_to(ROOT)}, a later folder"
    try:
        graphlib.TopologicalSorter(used).prepare()
    except graphlib.CycleError as circle:
        return "a circle: " + " <- ".join(str(path.relative_to(DRIVER)) for path in circle.args[1])
    return None


if __name__ == "__main__":
    sys.exit(main())
