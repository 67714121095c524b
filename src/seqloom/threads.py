"""Threads for work that releases Python's lock, and stopping them."""

import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


_interrupted = threading.Event()


@contextmanager
def passing_on_ctrl_c() -> Iterator[None]:
    """Python interrupts only the main thread. This lets a node on another one hear of it too."""

    def interrupt(*_: object) -> None:
        _interrupted.set()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    ours = is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if ours:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        _interrupted.clear()
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def is_interrupted() -> bool:
    return _interrupted.is_set()


def stop_if_interrupted() -> None:
    if is_interrupted():
        raise KeyboardInterrupt


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `Executor.map`, but only a few items ahead: memory stays flat, and a stop is prompt."""
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            stop_if_interrupted()
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
