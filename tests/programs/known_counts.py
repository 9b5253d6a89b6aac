"""With an argument of 1, makes 100,000 3-tuples, 5,000 alive at a time, and appends 10,000 items
to one new list. With 0 it makes none of those, and is otherwise the same."""
import sys


def main(scale):
    held = [None] * 5000
    places, items = range(5000), range(10000)  # on 3.8 each such call makes a tuple
    for turn in range(20 * scale):
        for i in places:
            held[i] = (turn, i, None)
        for i in places:
            held[i] = None
    for _ in range(scale):
        grown = []
        for i in items:
            grown.append(i)


main(int(sys.argv[1]))
