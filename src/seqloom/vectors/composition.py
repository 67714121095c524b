"""Which rows of the input matrix make up each word's vector."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from seqloom.parameters import VectorModelParameters
from seqloom.text.ragged import Ids
from seqloom.vectors.subwords import ngram_buckets


@dataclass(frozen=True)
class Composition:
    """A word's vector is the mean of its parts: the word itself, and its n-grams' buckets.

    Parts that occur in just the same words would get just the same updates, so they share a row.
    A bucket that no word uses has none. That is a tenth of fastText's rows, or so.
    """

    shares: csr_array  # [words, rows], each word's summing to 1
    repeats: NDArray[np.float32]  # [entries of shares]: how often the word has each part
    word_rows: Ids  # [words]
    buckets: Ids  # [buckets in use], ascending
    bucket_rows: Ids  # [buckets in use]

    @classmethod
    def of(cls, words: list[str], shape: VectorModelParameters) -> Self:
        count = len(words)
        owners, hashed = ngram_buckets(words, shape)
        used = np.bincount(hashed) > 0
        buckets = np.flatnonzero(used)
        owners = np.concatenate([np.arange(count), owners])
        parts = np.concatenate([np.arange(count), count + (np.cumsum(used) - 1)[hashed]])

        # Sums of random 64-bit marks tell sets of words apart.
        marks = np.random.default_rng(0).integers(1 << 64, size=count, dtype=np.uint64)
        sums, commonest = (
            np.zeros(count + len(buckets), np.uint64),
            np.full(count + len(buckets), count),
        )
        np.add.at(sums, parts, marks[owners])
        np.minimum.at(commonest, parts, owners)
        _, leaders, groups = np.unique(sums, return_index=True, return_inverse=True)
        # In the order of their commonest words, so that a word's rows lie together in memory.
        rows = np.argsort(np.lexsort((leaders, commonest[leaders])))[groups]

        places = (owners.astype(np.int32), rows[parts].astype(np.int32))
        shares = csr_array((np.ones(len(parts), np.float32), places))
        repeats = shares.data / np.bincount(rows)[shares.indices].astype(np.float32)
        shares.data /= np.repeat(np.bincount(owners), np.diff(shares.indptr))
        return cls(shares, repeats, rows[:count], buckets, rows[count:])
