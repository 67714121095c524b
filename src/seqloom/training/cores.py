"""Using the processor's cores and memory well."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import torch

from seqloom.threads import Item, Result, stop_if_interrupted

_MAX_WORKERS = 4  # more would only wait for Python's lock
_MAX_SLICE = 8192
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _workers() -> int:
    return min(torch.get_num_threads(), _MAX_WORKERS)


@contextmanager
def thread_count(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def single_threaded_workers() -> Iterator[int]:
    """How many threads to share work among, each with one torch thread.

    That overlaps Python's work with torch's, and unlike torch's own threads it does not stall
    when another program wants a core.
    """
    workers = _workers()
    with thread_count(1):
        yield workers


def among_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map`, on workers with one torch thread each. One item keeps all of torch's threads."""
    if len(items) < 2 or _workers() == 1:
        return map(function, items)
    pool = _pool(_workers(), os.getpid())

    def call(item: Item) -> Result:
        stop_if_interrupted()
        return function(item)

    return iter(list(pool.map(call, items)))


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Made once in a process, as a thread's torch count also becomes that of every new thread."""
    pool, all_started = ThreadPoolExecutor(workers), threading.Barrier(workers)

    def start(_: int) -> None:
        torch.get_num_threads()  # its first call takes up the default, over any count set before
        torch.set_num_threads(1)
        all_started.wait()

    with thread_count(torch.get_num_threads()):
        list(pool.map(start, range(workers)))
    return pool


def slices(items: list[Item], least: int) -> list[list[Item]]:
    """Of about equal size, and as many for each worker. Under `least` items, none gains."""
    workers = _workers()
    count = workers * max(1, -(-len(items) // (workers * _MAX_SLICE)))
    size = max(least, -(-len(items) // count))
    return [items[start : start + size] for start in range(0, len(items), size)]


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Handing them back costs page faults at every step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # its maximum
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
