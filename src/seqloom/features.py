"""Texts as numbers, by the code that the classifier uses.

A text is a list of words, as `Segmenter.words` gives. A string counts as a list of characters.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from seqloom.errors import SeqloomError, did_you_mean
from seqloom.text.ragged import PAD, Ids, Ragged
from seqloom.text.token_ngrams import UNKNOWN, TokenNgrams

__all__ = ["PAD", "UNKNOWN", "Vocabulary", "ngrams", "pad", "similarity"]

Text = Sequence[str]
Item = TypeVar("Item")


class Vocabulary:
    """The tokens, and the n-grams of up to `order` tokens, that occur `min_count` times."""

    def __init__(self, texts: Iterable[Text], order: int = 1, min_count: int = 1) -> None:
        _require_positive(order=order, min_count=min_count)
        self._grams = TokenNgrams.fit(_several(texts), order, min_count, max_size=2**62)
        self.tokens = self._grams.tokens
        self.features = self._grams.spelled()

    def ids(self, texts: Iterable[Text]) -> list[list[int]]:
        """For an embedding: `tokens` count from 2, after PAD and UNKNOWN."""
        ids = self._grams.ids(_several(texts))
        return [row.tolist() for row in np.split(ids.values, np.cumsum(ids.lengths))[:-1]]

    def one_hot(self, text: Text) -> NDArray[np.float32]:
        """[the text's tokens, `tokens`]. An unknown token's row is all zeros."""
        columns = self._grams.ids([text]).values - UNKNOWN - 1
        return np.equal.outer(columns, np.arange(len(self.tokens))).astype(np.float32)

    def multi_hot(self, texts: Iterable[Text]) -> csr_array:
        """[texts, `features`], sparse: 1 where the text has the n-gram."""
        bag = self._grams.bag(_several(texts)).distinct()
        parts = (
            np.ones(len(bag.values), np.float32),
            bag.values - 1,
            np.append(0, bag.lengths.cumsum()),
        )
        return csr_array(parts, shape=(len(bag), len(self.features)))


def ngrams(text: Text, order: int = 2) -> list[tuple[str, ...]]:
    """The text's distinct n-grams of 1 to `order` tokens, the shorter ones first."""
    return Vocabulary([text], order).features


def similarity(
    first: Text, second: Text, order: int = 2, measure: Literal["cosine", "jaccard"] = "cosine"
) -> float:
    """Of the two texts' multi-hot vectors, from 0 to 1. An empty text is like no other."""
    a, b = set(ngrams(first, order)), set(ngrams(second, order))
    wholes = {"cosine": math.sqrt(len(a) * len(b)), "jaccard": len(a | b)}
    return len(a & b) / max(1, _chosen(wholes, measure))


def pad(
    rows: Iterable[Sequence[int]],
    length: int | None = None,
    side: Literal["start", "end"] = "end",
    keep: Literal["start", "end", "both"] = "start",
) -> Ids:
    """[rows, length], by default the longest row's, with PAD at `side` of a shorter row.

    A longer row keeps its start, its end, or both and not its middle.
    """
    ids = Ragged.of(list(rows))
    if length is None:
        length = int(ids.lengths.max(initial=0))
    else:
        _require_positive(length=length)
    ids = ids.shortened(length, _chosen({"start": 0, "end": length, "both": length // 2}, keep))
    return ids.padded(length, _chosen({"start": True, "end": False}, side))


def _several(texts: Iterable[Text]) -> list[Text]:
    if isinstance(texts, str):
        raise SeqloomError("Pass a list of texts, and not one text.")
    return list(texts)


def _chosen(options: dict[str, Item], name: str) -> Item:
    if name not in options:
        raise SeqloomError(f"There is no option {name!r}. {did_you_mean(str(name), options)}")
    return options[name]


def _require_positive(**numbers: int) -> None:
    for name, number in numbers.items():
        if not isinstance(number, int | np.integer) or number < 1:
            raise SeqloomError(f"{name} must be 1 or more, not {number!r}.")
