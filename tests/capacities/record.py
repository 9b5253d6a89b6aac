"""Prints what a real list's capacity does, as `churnbench explain` would: PYTHON record.py

The operations are chosen to reach every rule that differs between versions. Runs on 2.7 too.
"""
import struct
import sys

SCRIPT = """
new 0; append*90; pop 0*90; extend 1; clear; extend 1; clear; extend 7; extend 0; append
new 1; pop 0; append; new 2; pop 1; pop 0; delslice 0 0; extend 3; insert 1*3
new 7; delslice 1 6; pop 0; new 6; delslice 0 4; new 32; delslice 0 20; new 33; delslice 0 20
new 100; extend 17; new 100; extend 18; new 100; extend 19; new 100; extend 21; extend 5000
delslice 10 2600; delslice 10 1400; delslice 0 1100; pop 3*4; delslice 0 33; extend 9; insert 0
"""


def apply(items, name, first=0, second=0):
    if name == "new":
        return [None] * first
    if name == "delslice" or name == "clear":
        del items[first:second if name == "delslice" else None]
    else:
        arguments = {"append": [None], "insert": [first, None], "extend": [[None] * first]}
        getattr(items, name)(*arguments.get(name, [first]))
    return items


def main():
    items = []
    for step in SCRIPT.strip().replace("\n", ";").split(";"):
        operation, _, times = step.partition("*")
        words = operation.split()
        for _ in range(int(times or 1)):
            items = apply(items, words[0], *map(int, words[1:]))
            slots = (sys.getsizeof(items) - sys.getsizeof([])) // struct.calcsize("P")
            print("\t".join((words + ["-", "-"])[:3] + [str(len(items)), str(slots)]))


main()
