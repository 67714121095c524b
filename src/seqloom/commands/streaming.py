"""Answering a stream on several cores, in order and in constant memory."""

import gc
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import click

from seqloom.training.hardware import single_threaded_workers

Item = TypeVar("Item")

_MAX_SLICE = 8192


def print_answers(
    blocks: Iterable[list[Item]], render: Callable[[list[Item]], bytes], min_slice: int = 512
) -> None:
    """Print each block's answers before reading the next, so that a typed line is answered now."""
    gc.freeze()  # or every collection walks all of torch's objects again
    with single_threaded_workers() as workers, ThreadPoolExecutor(workers) as pool:
        for block in blocks:
            count = workers * -(-len(block) // (workers * _MAX_SLICE))
            size = max(min_slice, -(-len(block) // count))
            slices = [block[start : start + size] for start in range(0, len(block), size)]
            for output in pool.map(render, slices):
                click.echo(output, nl=False)
