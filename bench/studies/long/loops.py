"""The workloads of the growth and cap studies, as loops in Python: loops.py WORKLOAD, written as
for `churnbench run`. Each does a fixed number of ops."""
import random
import sys

APPENDS = 6_000_000
TUPLES = 2_000_000


def list_append(len=1000):
    source = [None] * len
    for _ in range(APPENDS // len):
        items = []
        for item in source:
            items.append(item)


def list_many(lists=500, len=100):
    held = [None] * lists
    for _ in range(APPENDS // (lists * len)):
        for place in range(lists):
            held[place] = None
            held[place] = []
            held[place].append(None)
        for _ in range(len - 1):
            for items in held:
                items.append(None)


def tuple_burst(live=5000):
    places = list(range(live))
    held = [None] * live
    for _ in range(TUPLES // live):
        for place in places:
            held[place] = (place, place, place)
        for place in places:
            held[place] = None


def tuple_mixed(live=10000):
    chance = random.Random(1)
    ages = chance.choices([0, 8, 128, live], [60, 23, 6, 11], k=1 << 14)
    places = [age and chance.randint(1, age) for age in ages]
    lengths = chance.choices(range(1, 13), [27, 56, 11, 3] + [3 / 8] * 8, k=(1 << 14) + 1)
    patterns = [[None] * length for length in range(13)]
    script = [patterns[length] for length in lengths]
    held = [tuple(chance.choice(script)) for _ in range(live + 1)]
    for _ in range(TUPLES >> 14):
        script.append(script.pop(0))
        for place, pattern in zip(places, script):
            held[place] = tuple(pattern)


if __name__ == "__main__":
    name, *pairs = sys.argv[1].split(",")
    settings = dict(pair.split("=") for pair in pairs)
    if settings.pop("heap", "lived") == "lived":
        bytearray(384 << 10)  # as importing numpy or sympy does: glibc then keeps more free memory
    globals()[name.replace("-", "_")](**{key: int(value) for key, value in settings.items()})
