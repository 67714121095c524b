"""Batches of rows of like length, so that little work goes to padding."""

from collections.abc import Iterator

import numpy as np

from seqloom.text.ragged import Ids


def training_batches(lengths: Ids, batch_size: int, rng: np.random.Generator) -> list[Ids]:
    """One epoch: every row once, in `ceil(rows / batch_size)` batches, in random order."""
    # Noise lets neighbouring lengths mix; labels often go with length, and pure batches bias steps.
    order = np.argsort(lengths * rng.uniform(0.85, 1.15, len(lengths)), kind="stable")
    batches = np.array_split(order, -(-len(lengths) // batch_size))
    return [batches[index] for index in rng.permutation(len(batches))]


def prediction_batches(lengths: Ids, max_tokens: int) -> Iterator[Ids]:
    """Every row once, longest first, in batches of at most `max_tokens` with padding."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, max_tokens // max(1, int(lengths[order[start]])))
        yield order[start : start + size]
        start += size
