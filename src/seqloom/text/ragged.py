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

    @classmethod
    def ranges(cls, starts: Ids, lengths: Ids) -> Self:
        """Each row counts up from its start."""
        shift = starts - (np.cumsum(lengths) - lengths)
        return cls(np.repeat(shift, lengths) + np.arange(lengths.sum()), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ids:
        return np.cumsum(self.lengths) - self.lengths

    def take(self, rows: Ids) -> Self:
        places = self.ranges(self.starts[rows], self.lengths[rows])
        return type(self)(self.values[places.values], places.lengths)

    def shortened(self, length: int, tail: int) -> Self:
        """A longer row keeps its last `tail` values, and its first ones up to `length` in all."""
        if self.lengths.max(initial=0) <= length:
            return self
        places = self.ranges(np.zeros_like(self.lengths), self.lengths).values
        from_end = np.repeat(self.lengths, self.lengths) - places
        return self.keep((places < length - tail) | (from_end <= tail))

    def distinct(self) -> Self:
        """Each row's values once, in rising order."""
        span = self.values.max(initial=0) + 1
        keys = np.sort(np.repeat(np.arange(len(self)) * span, self.lengths) + self.values)
        return type(self)(keys % span, self.lengths).keep(np.diff(keys, prepend=-1) > 0)

    def count(self, flags: NDArray[np.bool_]) -> Ids:
        """How many of each row's values are flagged."""
        running = np.concatenate([[0], np.cumsum(flags)])
        counts: Ids = running[self.starts + self.lengths] - running[self.starts]
        return counts

    def keep(self, flags: NDArray[np.bool_]) -> Self:
        return type(self)(self.values[flags], self.count(flags))

    def padded(self, length: int | None = None, at_start: bool = False) -> Ids:
        """[rows, `length` or the longest], with PAD after each row or else before it."""
        places = np.arange(self.lengths.max(initial=0) if length is None else length)
        inside = (places[::-1] if at_start else places) < self.lengths[:, None]
        grid = np.full(inside.shape, PAD, dtype=np.int64)
        grid[inside] = self.values
        return grid
