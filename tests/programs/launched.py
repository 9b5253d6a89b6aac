"""launched.py HOW: does the same work, in a process that was started in one of many ways.

The work makes 300,000 tuples of 9 items. Then it adds a line to the file `seen`, if there is one:
how many of 100 dead tuples the free list turned away, to the nearest ten."""
import gc
import multiprocessing
import os
import subprocess
import sys
import tracemalloc

AGAIN = [sys.executable, os.path.abspath(__file__), "here"]


def work():
    for i in range(300000):
        held = (i,) * 9
    gc.collect()
    held = [(i,) * 9 for i in range(100)]
    before = sys.getallocatedblocks()
    del held
    freed = before - sys.getallocatedblocks()
    if os.path.exists("seen"):
        with open("seen", "a") as seen:
            print(round(freed, -1), file=seen)


def in_pool(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.apply(work)


def in_orphan():
    if os.fork() == 0:
        os.setsid()
        os.execv(AGAIN[0], AGAIN)


def as_nobody_in_a_fork():
    os.setuid(65534)
    if os.fork():
        os.wait()
    else:
        work()


def after(step):
    step()
    work()


WAYS = {
    "here": work,
    "exec": lambda: os.execv(AGAIN[0], AGAIN),
    "subprocess": lambda: subprocess.run(AGAIN, check=True),
    "own-path": lambda: subprocess.run(AGAIN, check=True, env={**os.environ, "PYTHONPATH": "lib"}),
    "fork": lambda: in_pool("fork"),
    "spawn": lambda: in_pool("spawn"),
    "forkserver": lambda: in_pool("forkserver"),
    "orphan": in_orphan,
    "callbacks": lambda: after(gc.callbacks.clear),
    "tracemalloc": lambda: after(tracemalloc.stop),
    "setuid": lambda: after(lambda: os.setuid(65534)),
    "setuid-fork": as_nobody_in_a_fork,
}

if __name__ == "__main__":
    WAYS[sys.argv[1]]()
