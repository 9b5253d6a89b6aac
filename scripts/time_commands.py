#!/usr/bin/python3
"""Times each command on a usual input and on ten times that: the table of docs/limits.md."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from driver import DRIVER, ROOT


def measure(*arguments: str) -> str:
    """Wall time, and the most memory that the driver or any one of its children held."""
    started = time.monotonic()
    process = subprocess.Popen([DRIVER, *arguments], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"churnbench {' '.join(arguments)} failed")
    return f"{time.monotonic() - started:.3g} s, {usage.ru_maxrss / 1024:.0f} MiB"


def sweep(key: str, count: int) -> str:
    return f"--sweep={key}=" + ",".join(str(100 * (i + 1)) for i in range(count))


def run(scale: int, folder: str) -> str:
    return measure("run", sweep("maxfreelist", 4 * scale), "--workload=tuple-churn",
                   "--workload=tuple-burst", f"--out={folder}{scale}")


def run_cold(scale: int) -> str:
    os.environ["XDG_CACHE_HOME"] = os.path.abspath(f"cache{scale}")
    return run(scale, "cold")


def explain(scale: int) -> str:
    Path("steps").write_text("append\ninsert 0\npop 0\npop 0\n" * 2500 * scale)
    return measure("explain", "py3.11", "steps")


def check(scale: int) -> str:
    padding = "".join(f"int unused{i}(int x) {{ return x * {i}; }}\n"
                      for i in range(210 * (scale - 1)))
    Path("mine.c").write_text((ROOT / "examples" / "custom-core.c").read_text() + padding)
    return measure("check", "mine.c")


def record(scale: int) -> str:
    program = f"for i in range({1_000_000 * scale}): pair = (i, [i])"
    return measure("record", "-o", f"{scale}.trace", "--", sys.executable, "-c", program)


def threads(scale: int) -> str:
    return measure("run", "py3.11", "tuned", f"--workload=handoff,threads={2 * scale}")


def verify(scale: int) -> str:
    program = f"for i in range({1_000_000 * scale}): pair = (i, [i])"
    return measure("verify", "name=plain", "alloc=glibc", "--", sys.executable, "-c", program)


def profile(scale: int) -> str:
    return measure("profile", "py3.11", "tuned", f"--workload=list-many,lists={500 * scale}")


def tune(scale: int) -> str:
    return measure("tune", f"--out=tuned{scale}",
                   *(f"--workload=list-many,len={20 + 10 * i}" for i in range(scale)))


COMMANDS: dict[str, Callable[[int], str]] = {
    "`run`, cold | 4 variants, 2 workloads": run_cold,
    "`run`, cached | the same": lambda scale: run(scale, "cached"),
    "`report` | that run": lambda scale: measure("report", f"cached{scale}"),
    "`explain` | 10,000 operations": explain,
    "`check` | a core of 210 lines": check,
    "`record` | 5 million events": record,
    "`run`, replay | that trace":
        lambda scale: measure("run", f"--workload=replay,trace={scale}.trace"),
    "`run`, threads | `handoff` on 2": threads,
    "`verify` | 2 variants of a 0.1 s program": verify,
    "`profile` | 500 lists": profile,
    "`tune` | 1 workload": tune,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print("| Command | Usual input | Usual | Ten times |")
        for name, command in COMMANDS.items():
            print(f"| {name} | {command(1)} | {command(10)} |", flush=True)
        measure("build", "py3.11")
        print(f"\n--help: {measure('--help')}; list: {measure('list')}; "
              f"build, cached: {measure('build', 'py3.11')}")
