"""The nearest vectors by cosine, for many queries at once."""

from collections.abc import Sequence

import numpy as np

from seqloom.vectors.table import Floats

_SCORES_AT_ONCE, _FEWEST_QUERIES = 1 << 21, 32


def unit(vectors: Floats) -> Floats:
    """Rows of length 1. Zeros stay zeros."""
    return vectors * inverse_lengths(vectors)[:, None]


def inverse_lengths(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(1 / np.maximum(lengths, np.float32(1e-30)))


def nearest(
    queries: Floats, vectors: Floats, scales: Floats, excluded: Sequence[Sequence[int]], top: int
) -> list[list[tuple[int, float]]]:
    """For each query the (row, cosine) pairs, best first. `scales` are the inverse lengths."""
    found, size = [], max(_FEWEST_QUERIES, _SCORES_AT_ONCE // len(vectors))
    for start in range(0, len(queries), size):
        scores = unit(queries[start : start + size]) @ vectors.T
        scores *= scales
        for row, skipped in zip(scores, excluded[start : start + size], strict=True):
            row[list(skipped)] = -np.inf
            best: list[tuple[int, float]] = []
            # For the usual few, several passes of argmax beat one partition.
            while len(best) < top and row[index := int(row.argmax())] > -np.inf:
                best.append((index, float(row[index])))
                row[index] = -np.inf
            found.append(best)
    return found
