"""Frequent words train on a copy of their vector, and settle with their rows only now and then.

A word has about twenty rows, and moving them between the cores' caches is most of a step's cost.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from seqloom.vectors.table import Floats

# A word settles about once in this many trained words, and at least this often in a run.
_GAP, _FEWEST_SETTLINGS = 100_000, 200
_CHANCES = (1 / 8, 0.7)  # to settle at a step: the least, and the most at which a copy still pays


class Copies:
    def __init__(
        self, shares: csr_array, steps: Floats, updates: NDArray[Any], epochs: int, dimensions: int
    ) -> None:
        """`steps` has one for each entry of `shares`. `updates` is each word's steps an epoch."""
        gap = min(_GAP, epochs * updates.sum() / _FEWEST_SETTLINGS)
        chances = np.maximum(updates.sum() / updates / gap, _CHANCES[0])
        has_subwords = shares.nnz > len(updates)
        count = int((chances < _CHANCES[1]).sum()) * has_subwords  # the commonest come first
        self.chances = np.where(np.arange(len(chances)) < count, chances, 1).astype(np.float32)
        self._shares, self._steps = shares[:count], shares[:count]
        self._steps.data = steps[: self._shares.nnz]
        self.steps = np.asarray((self._shares * self._steps).sum(axis=1), np.float32)
        self.vectors, self.settled = np.zeros((2, count, dimensions), np.float32)

    @contextmanager
    def of(self, inputs: Floats) -> Iterator[None]:
        """Take the copies, and settle them all at the end."""
        self.vectors[:] = self.settled[:] = self._shares @ inputs
        yield
        used = self._steps.indices.max(initial=-1) + 1
        gradients = (self.vectors - self.settled) / self.steps[:, None]
        inputs[:used] += self._steps[:, :used].T @ gradients
