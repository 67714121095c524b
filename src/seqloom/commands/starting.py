"""What a command leaves out to start and end sooner."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_YOUNG_OBJECTS = 100_000
_USUAL = gc.get_threshold()


def collect_seldom() -> None:
    """Imports make a million objects that never die. Python would walk them often, and at exit."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)


def collect_as_usual() -> None:
    """For a process that lives on, once all is loaded. What is there now is never walked again."""
    gc.freeze()
    gc.set_threshold(*_USUAL)


@contextmanager
def without_scipy_linalg() -> Iterator[None]:
    """numba imports it if it can, for matrix products that no kernel for Chinese has."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault("scipy.linalg", None)
    try:
        yield
    finally:
        if modules["scipy.linalg"] is None:
            del modules["scipy.linalg"]
