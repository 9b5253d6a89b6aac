"""Starts one of churnbench's modules inside a user's Python, then steps out of sight.

The driver puts this file's folder first on PYTHONPATH, which leaves the command line as it is.
"""

import atexit
import gc
import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec


def restore_search_path() -> None:
    ours, was_set, theirs = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if was_set:
        os.environ["PYTHONPATH"] = theirs
    sys.path.remove(ours)
    if was_set and not theirs and os.getcwd() in sys.path:
        sys.path.remove(os.getcwd())  # an empty entry means ".", but an empty variable nothing


def run_their_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


def start(path: str, channel: str) -> None:
    loader = ExtensionFileLoader("_churnbench", path)
    module = loader.create_module(ModuleSpec("_churnbench", loader, origin=path))
    gc.callbacks.append(module.on_collection)
    atexit.register(module.finish)
    module.start(channel)


restore_search_path()
try:
    start(os.environ.pop("CHURNBENCH_MODULE"), os.environ.pop("CHURNBENCH_CHANNEL"))
except Exception as error:  # site would print it and go on, running the program for nothing
    print(error, file=sys.stderr, flush=True)
    os._exit(3)
run_their_sitecustomize()
