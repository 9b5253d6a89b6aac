"""Runs the built churnbench, for the scripts that measure it."""

import csv
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DRIVER = str(ROOT / "build" / "churnbench")

Row = dict[str, str]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def wall_seconds(*command: str) -> float:
    started = time.monotonic()
    output(*command)
    return time.monotonic() - started


def summary(command: str, *arguments: str) -> tuple[list[Row], float]:
    """The rows of the summary.csv that a command writes, and the command's wall time."""
    with tempfile.TemporaryDirectory() as folder:
        wall = wall_seconds(DRIVER, command, f"--out={folder}", *arguments)
        with open(Path(folder, "summary.csv"), newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file)), wall
