"""Scores of a classifier, with 95% confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

CALIBRATION_BINS = 15
_RESAMPLES = 1000
_Z = 1.959964


@dataclass(frozen=True)
class Predictions:
    """Labels are places in one list. The place after its end stands for "no answer"."""

    truth: Ints  # [rows]
    top: Ints  # [rows, up to 3], best first
    confidence: Floats  # [rows]: the best label's probability

    @property
    def correct(self) -> NDArray[np.bool_]:
        return np.asarray(self.top[:, 0] == self.truth)

    @property
    def in_top(self) -> NDArray[np.bool_]:
        return np.asarray((self.top == self.truth[:, None]).any(axis=1))


def score(predictions: Predictions, label_count: int) -> dict[str, Any]:
    """The headline scores, with each one's interval under "intervals"."""
    rows = len(predictions.truth)
    rng = np.random.default_rng(0)
    # Resampling rows only changes how many fall in each cell of the confusion matrix.
    cells, counts = np.unique(
        [predictions.truth, predictions.top[:, 0]], axis=1, return_counts=True
    )
    resampled = [
        macro_f1(cells[0], cells[1], rng.multinomial(rows, counts / rows), label_count)
        for _ in range(_RESAMPLES)
    ]
    return {
        "rows": rows,
        "accuracy": float(predictions.correct.mean()),
        "macro_f1": macro_f1(cells[0], cells[1], counts, label_count),
        "top3": float(predictions.in_top.mean()),
        "calibration_error": sum(
            abs(group["accuracy"] - group["confidence"]) * group["rows"] / rows
            for group in calibration(predictions)
        ),
        "intervals": {
            "accuracy": wilson_interval(int(predictions.correct.sum()), rows),
            "macro_f1": resampled_interval(resampled, rows),
            "top3": wilson_interval(int(predictions.in_top.sum()), rows),
        },
    }


def majority_baseline(truth: Ints, training_counts: Ints) -> Predictions:
    """Always the labels with the most training rows."""
    top = np.argsort(-training_counts, kind="stable")[:3]
    share = training_counts[top[0]] / training_counts.sum()
    return Predictions(truth, np.tile(top, (len(truth), 1)), np.full(len(truth), share))


def wilson_interval(successes: int, trials: int) -> list[float]:
    centre = successes + _Z**2 / 2
    spread = _Z * (successes * (trials - successes) / trials + _Z**2 / 4) ** 0.5
    return [min(1.0, max(0.0, (centre + side * spread) / (trials + _Z**2))) for side in (-1, 1)]


def resampled_interval(shares: ArrayLike, rows: int) -> list[float]:
    """With every row right, or every row wrong, resampling alone would claim certainty."""
    low, high = np.quantile(np.asarray(shares), [0.025, 0.975]).tolist()
    return [low, high] if low < high else wilson_interval(round(low * rows), rows)


def calibration(predictions: Predictions) -> list[dict[str, float]]:
    """Accuracy beside mean confidence, in each of the equal-width bins that has rows."""
    bins = np.minimum(predictions.confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return [
        {
            "confidence": float(predictions.confidence[inside].mean()),
            "accuracy": float(predictions.correct[inside].mean()),
            "rows": int(inside.sum()),
        }
        for inside in (bins == index for index in np.unique(bins))
    ]


def confusion(predictions: Predictions, label_count: int) -> Ints:
    """[true labels, predicted labels + 1 for no answer]"""
    cells = predictions.truth * (label_count + 1) + predictions.top[:, 0]
    return np.bincount(cells, minlength=label_count * (label_count + 1)).reshape(label_count, -1)


def per_class(matrix: Ints, labels: Sequence[str]) -> dict[str, dict[str, float | None]]:
    """Precision, recall and F1 from `confusion`. A score with no rows behind it is None."""

    def ratio(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    totals = zip(labels, matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0), strict=False)
    return {
        label: {
            "rows": int(true),
            "precision": ratio(int(hits), int(predicted)),
            "recall": ratio(int(hits), int(true)),
            "f1": ratio(2 * int(hits), int(true + predicted)),
        }
        for label, hits, true, predicted in totals
    }


def macro_f1(truth: Ints, predicted: Ints, counts: Ints, label_count: int) -> float:
    """The mean over the labels that occur or are predicted, from counted pairs."""
    hits, true, guessed = (
        np.bincount(labels, weights, minlength=label_count + 1)[:label_count]
        for labels, weights in (
            (truth, counts * (truth == predicted)),
            (truth, counts),
            (predicted, counts),
        )
    )
    present = true + guessed > 0
    return float(np.mean(2 * hits[present] / (true + guessed)[present]))
