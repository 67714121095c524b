"""The vocabulary of any tokens, and of their n-grams."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from seqloom.text.ngrams import NgramIndex
from seqloom.text.ragged import Ragged

UNKNOWN = 1  # after PAD
Texts = Sequence[Sequence[str]]


def frequent_tokens(texts: Iterable[Sequence[str]], min_count: int) -> list[str]:
    """In order of first sight."""
    return [token for token, n in Counter(chain.from_iterable(texts)).items() if n >= min_count]


@dataclass(frozen=True)
class TokenNgrams:
    tokens: list[str]  # those with the ids after UNKNOWN
    index: NgramIndex

    @classmethod
    def fit(cls, texts: Texts, order: int, min_count: int, max_size: int) -> Self:
        tokens = frequent_tokens(texts, min_count)
        radix = UNKNOWN + 1 + len(tokens)
        ids = cls(tokens, NgramIndex(np.zeros(0, np.int64), radix)).ids(texts)
        # An unknown token ends a row, so that no n-gram has one.
        is_known = ids.values != UNKNOWN
        cuts = np.union1d(np.cumsum(ids.lengths), np.flatnonzero(~is_known))
        runs = Ragged(ids.values, np.diff(cuts, prepend=0)).keep(is_known)
        return cls(tokens, NgramIndex.fit(runs, radix, order, min_count, max_size))

    def ids(self, texts: Texts) -> Ragged:
        return Ragged.of([[self._ids.get(token, UNKNOWN) for token in text] for text in texts])

    def bag(self, texts: Texts) -> Ragged:
        return self.index.bag(self.ids(texts))

    def spelled(self) -> list[tuple[str, ...]]:
        """The n-grams with the ids from 1."""
        grams: list[tuple[str, ...]] = [()]
        for key in self.index.keys.tolist():
            prefix, last = divmod(key, self.index.radix)
            grams.append((*grams[prefix], self.tokens[last - UNKNOWN - 1]))
        return grams[1:]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens, start=UNKNOWN + 1)}
