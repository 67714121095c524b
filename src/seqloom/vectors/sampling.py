"""What the words' frequencies decide: which to skip, which to draw, and how far each row steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqloom.text.ragged import Ids

_NOISE_FOR_EACH_WORD, _LEAST_NOISE = 32, 1 << 18
_STEP_RANGE = (0.1, 4)


def keep_chances(counts: Ids, subsample: float | None) -> NDArray[np.float32]:
    """word2vec's subsampling of frequent words."""
    ratios = subsample * counts.sum() / counts if subsample else np.ones(len(counts))
    return np.minimum(1, np.sqrt(ratios) + ratios).astype(np.float32)


def noise_table(counts: Ids, exponent: float, rng: np.random.Generator) -> NDArray[np.int32]:
    """Words in proportion to count^exponent, shuffled: reading on beats a random place a draw."""
    size = max(_LEAST_NOISE, 1 << (_NOISE_FOR_EACH_WORD * len(counts)).bit_length())
    bounds = np.cumsum(counts.astype(np.float64) ** exponent)
    copies = np.diff(np.rint(bounds * (size / bounds[-1])).astype(np.int64), prepend=0)
    return rng.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), copies))


def step_sizes(updates: NDArray[Any], exponent: float) -> NDArray[np.float32]:
    """1 for a row that is updated as often as the typical word's, and more for a rarer one.

    At one rate for all, frequent rows jitter while rare ones have barely moved. Adagrad mends that
    by a sum of gradients for each row; here the counts are known beforehand.
    """
    logarithms = np.log(updates)
    steps = np.exp(exponent * (logarithms - np.average(logarithms, weights=updates)))
    return np.asarray(np.clip(steps, *_STEP_RANGE), np.float32)
