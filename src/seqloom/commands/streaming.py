"""Answering a stream on several cores, in order and in constant memory."""

import gc
from collections.abc import Callable, Iterable

import click

from seqloom.threads import Item
from seqloom.training.cores import among_cores, slices


def print_answers(
    blocks: Iterable[list[Item]], render: Callable[[list[Item]], bytes], min_slice: int = 512
) -> None:
    """Print each block's answers before reading the next, so that a typed line is answered now."""
    gc.freeze()  # or every collection walks all of torch's objects again
    for block in blocks:
        for output in among_cores(render, slices(block, min_slice)):
            click.echo(output, nl=False)
