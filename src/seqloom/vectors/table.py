"""Trained word vectors as a bundle stores them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqloom.parameters import VectorModelParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.text.ragged import Ids
from seqloom.text.words import WordSplitter
from seqloom.vectors.subwords import ngram_buckets

Floats = NDArray[np.float32]
_WORDS_AT_ONCE = 2048


@dataclass(frozen=True)
class VectorTable:
    words: list[str]  # commonest first
    shape: VectorModelParameters
    splitter: WordSplitter
    counts: Ids  # [words]
    vectors: Floats  # [words, dimensions]
    outputs: Floats  # [words, dimensions]: the weights that predict each word
    # As in `Composition`. Without subwords these are empty: a word's one row is its vector.
    inputs: Floats
    word_rows: Ids
    buckets: Ids
    bucket_rows: Ids

    def from_ngrams(self, words: Sequence[str]) -> Floats:
        """The mean of each word's n-grams, where one that training never met counts as zero."""
        vectors = np.zeros((len(words), self.shape.dimensions), np.float32)
        for start in range(0, len(words) if len(self.buckets) else 0, _WORDS_AT_ONCE):
            some = vectors[start : start + _WORDS_AT_ONCE]
            owners, hashed = ngram_buckets(words[start : start + _WORDS_AT_ONCE], self.shape)
            order = np.argsort(owners, kind="stable")
            places = np.searchsorted(self.buckets, hashed[order]).clip(max=len(self.buckets) - 1)
            met = self.buckets[places] == hashed[order]
            present, firsts = np.unique(owners[order][met], return_index=True)
            sums = np.add.reduceat(self.inputs[self.bucket_rows[places[met]]], firsts)
            some[present] = sums / np.bincount(owners)[present, None]
        return vectors

    def to_stored(self) -> tuple[dict[str, Any], NamedArrays]:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        words, shape, splitter = map(arrays.pop, ("words", "shape", "splitter"))
        return {"words": words, "model": shape.model_dump(), "text": asdict(splitter)}, arrays

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: NamedArrays) -> Self:
        shape = VectorModelParameters(**document["model"])
        return cls(document["words"], shape, WordSplitter(**document["text"]), **arrays)
