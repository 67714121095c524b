"""Whether one way of training beats another, beyond the luck of seeds and of scored rows."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from seqloom.metrics.classification import Floats, Ints, macro_f1

HELPED, HURT, UNCLEAR = "helped", "hurt", "no clear effect"
_RESAMPLES = 200


def paired_gain(truth: Ints, without: Ints, added: Ints, label_count: int) -> dict[str, Any]:
    """Accuracy and macro-F1 of two [seeds, rows] tables of answers, with 95% intervals."""
    rng, rows = np.random.default_rng(0), len(truth)

    def scores(counts: Ints) -> Floats:
        """[without and with, seeds, accuracy and macro-F1], counting each row so many times."""
        return np.array(
            [
                [
                    [counts @ (each == truth) / rows, macro_f1(truth, each, counts, label_count)]
                    for each in answers
                ]
                for answers in (without, added)
            ]
        )

    draws = (np.bincount(rng.integers(rows, size=rows), minlength=rows) for _ in range(_RESAMPLES))
    table = np.stack([scores(np.ones(rows, np.int64)), *map(scores, draws)], axis=-1)
    figures = {}
    for place, name in enumerate(("accuracy", "macro_f1")):
        before, after = table[:, :, place]  # [seeds, 1 + resamples]
        gain = _estimate(after - before)
        low, high = gain["interval"]
        verdict = HELPED if low > 0 else HURT if high < 0 else UNCLEAR
        figures[name] = {
            "without": _estimate(before, within=(0, 1)),
            "with": _estimate(after, within=(0, 1)),
            "gain": gain,
            "verdict": verdict,
        }
    return figures


def _estimate(values: Floats, within: tuple[float, float] = (-1, 1)) -> dict[str, Any]:
    """The variances of the seeds and of the rows add up. Few seeds widen t, as in Welch's test."""
    measured, seeds = values[:, 0], len(values)
    of_seeds, of_rows = measured.var(ddof=1) / seeds, values[:, 1:].mean(axis=0).var(ddof=1)
    freedom = (seeds - 1) * ((of_seeds + of_rows + 1e-12) / (of_seeds + 1e-12)) ** 2
    margin = stdtrit(freedom, 0.975) * np.sqrt(of_seeds + of_rows)
    interval = np.clip([measured.mean() - margin, measured.mean() + margin], *within)
    return {
        "mean": float(measured.mean()),
        "interval": interval.tolist(),
        "seeds": measured.tolist(),
    }
