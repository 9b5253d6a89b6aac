"""Starts one of churnbench's modules inside a user's Python, then steps out of sight.

launch/preload.c puts this file's folder first on PYTHONPATH, in each interpreter as it starts.
"""

import _tracemalloc
import atexit
import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec


def restore_variable() -> None:
    _, was_set, theirs = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if was_set:
        os.environ["PYTHONPATH"] = theirs
    if was_set and not theirs and os.getcwd() in sys.path:
        sys.path.remove(os.getcwd())  # an empty entry means ".", but an empty variable nothing


def start(path: str) -> None:
    loader = ExtensionFileLoader("_churnbench", path)
    module = loader.create_module(ModuleSpec("_churnbench", loader, origin=path))
    # When it stops, tracemalloc puts back the allocator that it found. That must be ours.
    frames = _tracemalloc.is_tracing() and _tracemalloc.get_traceback_limit()
    if frames:
        _tracemalloc.stop()
    module.start()
    atexit.register(module.finish)
    if frames:
        _tracemalloc.start(frames)


def run_their_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


sys.path.remove(os.path.dirname(__file__))
if "CHURNBENCH_MODULE" in os.environ:  # in a subinterpreter it is gone
    restore_variable()
    try:
        start(os.environ.pop("CHURNBENCH_MODULE"))
    except Exception as error:  # site would print it and go on, running the program for nothing
        print("churnbench:", error, file=sys.stderr, flush=True)
        os._exit(3)
run_their_sitecustomize()
