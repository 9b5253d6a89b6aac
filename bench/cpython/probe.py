"""Shows an interpreter's policy by what it does. probe.c prints the same lines from the model.

The arguments are experiments: `grow`, `extend`, `shrink`, `lists:COUNT`, `tuples:COUNT:LENGTH`.
"""
import gc
import sys
from typing import Callable

LONGEST = 40000
LONGEST_EXTEND = 40
SLOT_BYTES = [None].__sizeof__() - [].__sizeof__()


def capacity(items: list[None]) -> int:
    return (items.__sizeof__() - list.__basicsize__) // SLOT_BYTES


def follow(items: list[None], step: Callable[[], object], steps: int, verb: str) -> None:
    """Prints each change of capacity."""
    for _ in range(steps):
        before = capacity(items)
        step()
        if capacity(items) != before:
            print(f"a list {verb} to {len(items)} items has {capacity(items)} slots")


def grow() -> None:
    items: list[None] = []
    follow(items, lambda: items.append(None), LONGEST, "appended")


def extend() -> None:
    for added in range(1, LONGEST_EXTEND):
        items: list[None] = []
        for times in (1, 2):
            items.extend([None] * added)
            print(f"a list extended {times} times by {added} has {capacity(items)} slots")


def shrink() -> None:
    items = [None] * LONGEST
    follow(items, items.pop, LONGEST - 1, "popped")


def blocks_taken(make: Callable[[], object], count: int) -> int:
    """By a burst of objects, when the burst before it has just been dropped."""
    places = list(range(count))
    held = [make() for _ in places]
    for place in places:
        held[place] = None
    before = sys.getallocatedblocks()
    for place in places:
        held[place] = make()
    return sys.getallocatedblocks() - before


def reused(make: Callable[[], object], count: int) -> int:
    """An object from a free list takes no block. The loop itself takes a few."""
    return count - (blocks_taken(make, count) - blocks_taken(lambda: None, count))


def lists(count: int) -> None:
    print(f"a burst of {count} lists reuses {reused(lambda: [], count)}")


def tuples(count: int, length: int) -> None:
    longer, tail = (None,) * (length + 1), slice(1, None)
    print(f"a burst of {count} tuples of {length} reuses {reused(lambda: longer[tail], count)}")


if __name__ == "__main__":
    gc.disable()
    for experiment in sys.argv[1:]:
        name, *numbers = experiment.split(":")
        globals()[name](*map(int, numbers))
