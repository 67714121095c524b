"""The vocabulary of n-grams over token ids, with no Python loop over texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqloom.text.ragged import Ids, Ragged

# A small alphabet has few possible keys, and a table of them all is quicker than a search.
_MAX_DIRECT_KEY = 2**24


@dataclass(frozen=True)
class NgramIndex:
    """A trie in one sorted array.

    An n-gram's key is `id of all but its last token * radix + its last token`, and its id is one
    more than its place in `keys`. Id 0 is the empty n-gram, and stands for any unseen one.
    Shorter n-grams come first, and none crosses from one row into the next.
    """

    keys: Ids
    radix: int

    @classmethod
    def fit(cls, tokens: Ragged, radix: int, order: int, min_count: int, max_size: int) -> Self:
        """Index the n-grams up to `order`, or up to the last order that fits in `max_size`."""
        levels: list[Ids] = []
        size = 1
        ends = np.arange(len(tokens.values))
        prefixes = np.zeros_like(ends)
        for _ in range(order):
            keys, places, counts = np.unique(
                prefixes * radix + tokens.values[ends], return_inverse=True, return_counts=True
            )
            common = counts >= min_count
            if levels and size + common.sum() > max_size:
                break
            levels.append(keys[common])
            ids = np.where(common, size + np.cumsum(common) - 1, 0)[places]
            size += int(common.sum())
            ends, prefixes = _extend(tokens, ends, ids)
        return cls(np.concatenate(levels), radix)

    def __len__(self) -> int:
        return len(self.keys) + 1

    @cached_property
    def level_starts(self) -> list[int]:
        """The first id of the n-grams of each length, and then the end of all ids."""
        starts = [1]
        while starts[-1] < len(self):
            starts.append(1 + int(np.searchsorted(self.keys, starts[-1] * self.radix)))
        return starts

    @property
    def prefixes(self) -> Ids:
        """[ids]: each n-gram without its last token."""
        return np.concatenate([[0], self.keys // self.radix])

    def find(self, tokens: Ragged) -> Ids:
        """[order, positions]: the n-gram of each length that ends at each position."""
        found = np.zeros((len(self.level_starts) - 1, len(tokens.values)), dtype=np.int64)
        ends = np.arange(len(tokens.values))
        prefixes = np.zeros_like(ends)
        for level in found:
            level[ends] = ids = self._ids_of(prefixes * self.radix + tokens.values[ends])
            ends, prefixes = _extend(tokens, ends, ids)
        return found

    def bag(self, tokens: Ragged) -> Ragged:
        """Every known n-gram of each row."""
        found = self.find(tokens)
        grams = Ragged(found.T.ravel(), tokens.lengths * len(found))
        return grams.keep(grams.values > 0)

    def longest(self, tokens: Ragged) -> Ragged:
        """The longest known n-gram that ends at each position."""
        return Ragged(self.find(tokens).max(axis=0, initial=0), tokens.lengths)

    def _ids_of(self, keys: Ids) -> Ids:
        if not len(self.keys):
            return np.zeros_like(keys)
        if self.keys[-1] < _MAX_DIRECT_KEY:
            return self._ids_by_key.take(keys, mode="clip").astype(np.int64)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places + 1, 0)

    @cached_property
    def _ids_by_key(self) -> NDArray[np.int32]:
        ids = np.zeros(self.keys[-1] + 2, dtype=np.int32)  # the last 0 is for all greater keys
        ids[self.keys] = np.arange(1, len(self))
        return ids


def _extend(tokens: Ragged, ends: Ids, ids: Ids) -> tuple[Ids, Ids]:
    """Step each known n-gram one token on, unless its row ends there."""
    is_last = np.zeros(len(tokens.values) + 1, dtype=bool)
    is_last[tokens.starts + tokens.lengths - 1] = True
    alive = (ids > 0) & ~is_last[ends]
    return ends[alive] + 1, ids[alive]
