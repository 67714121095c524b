"""Sequences of unequal length, kept in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
PAD = 0


@dataclass(frozen=True)
class Ragged:
    values: Ids  # [sum of lengths]
    lengths: Ids  # [rows]

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        values = np.fromiter(chain.from_iterable(rows), np.int64)
        return cls(values, np.fromiter(map(len, rows), np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ids:
        return np.cumsum(self.lengths) - self.lengths

    def take(self, rows: Ids) -> Self:
        lengths = self.lengths[rows]
        shift = self.starts[rows] - (np.cumsum(lengths) - lengths)
        return type(self)(
            self.values[np.repeat(shift, lengths) + np.arange(lengths.sum())], lengths
        )

    def count(self, flags: NDArray[np.bool_]) -> Ids:
        """How many of each row's values are flagged."""
        running = np.concatenate([[0], np.cumsum(flags)])
        counts: Ids = running[self.starts + self.lengths] - running[self.starts]
        return counts

    def keep(self, flags: NDArray[np.bool_]) -> Self:
        return type(self)(self.values[flags], self.count(flags))

    def padded(self) -> Ids:
        """[rows, longest], with PAD after the end of each row."""
        inside = np.arange(self.lengths.max(initial=0)) < self.lengths[:, None]
        grid = np.full(inside.shape, PAD, dtype=np.int64)
        grid[inside] = self.values
        return grid
