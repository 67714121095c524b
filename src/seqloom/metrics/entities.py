"""Scores of entities: a hit has the exact span and type."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqloom.metrics.classification import resampled_interval
from seqloom.text.spans import Span

_RESAMPLES = 1000
Counts = NDArray[np.int64]  # [..., hits, found and true]


def count(
    truth: Sequence[list[Span]], found: Sequence[list[Span]], kind: str | None = None
) -> Counts:
    """For each sentence, of one type or of all."""
    pairs = (
        [{span for span in spans if kind in (None, span[2])} for spans in pair]
        for pair in zip(found, truth, strict=True)
    )
    return np.array([(len(ours & true), len(ours), len(true)) for ours, true in pairs], np.int64)


def ratios(totals: Counts) -> dict[str, Any]:
    """Each is 0 where it would divide by nothing."""
    hits, found, true = totals.T
    return {
        "precision": hits / np.maximum(found, 1),
        "recall": hits / np.maximum(true, 1),
        "f1": 2 * hits / np.maximum(found + true, 1),
    }


def score(counts: Counts) -> dict[str, Any]:
    """Micro-averages, with 95% intervals from resampling the sentences."""
    kinds, times = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(counts), times / len(counts), _RESAMPLES)
    trials = max(1, int(counts.any(axis=1).sum()))  # a sentence with no entity shows nothing
    intervals = {k: resampled_interval(v, trials) for k, v in ratios(draws @ kinds).items()}
    scores = {name: float(value) for name, value in ratios(counts.sum(axis=0)).items()}
    return (
        {"rows": len(counts), "entities": int(counts[:, 2].sum())}
        | scores
        | {"intervals": intervals}
    )
