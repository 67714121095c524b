"""Texts that occur more than once, under several labels, or on both sides of the split."""

from typing import Any

import numpy as np
import pandas as pd

from seqloom.text.character_map import code_points
from seqloom.text.corpus import REPEATS
from seqloom.text.ragged import Ragged
from seqloom.text.split import TRAIN, content_key

# A near copy has this share of its runs of this many letters and digits in the training texts.
_NEAR_SHARE, _RUN = 0.8, 8
_EXAMPLES, _EXAMPLE_LENGTH = 5, 80


def repeats_and_overlap(rows: pd.DataFrame, dropped: pd.DataFrame) -> dict[str, Any]:
    """`rows` are distinct and split, and `dropped` has their repeats."""
    repeats = dropped.loc[dropped["reason"].str.startswith(REPEATS), "text"]
    conflicts = rows[rows.duplicated("normalised", keep=False)].groupby("normalised")["label"]
    is_training = rows["part"] == TRAIN
    train, held_out = (
        [content_key(text) for text in rows.loc[side, "normalised"].tolist()]
        for side in (is_training, ~is_training)
    )
    trained = set(train)
    is_near = _share_seen(held_out, train) >= _NEAR_SHARE
    return {
        "duplicates": len(repeats),
        "duplicate_examples": [
            {"text": str(text)[:_EXAMPLE_LENGTH], "repeats": count}
            for text, count in repeats.value_counts().head(_EXAMPLES).items()
        ],
        "conflicting": conflicts.ngroups,
        "conflicting_examples": [
            {"text": str(text)[:_EXAMPLE_LENGTH], "labels": ", ".join(labels)}
            for (text, labels), _ in zip(conflicts, range(_EXAMPLES), strict=False)
        ],
        "held_out": len(held_out),
        "held_out_in_training": sum(key in trained for key in held_out),
        "near_copies": int(is_near.sum()),
        "near_copy_examples": [
            {"text": text[:_EXAMPLE_LENGTH]}
            for text in rows.loc[~is_training, "text"][is_near].head(_EXAMPLES)
        ],
    }


def _share_seen(texts: list[str], others: list[str]) -> np.ndarray[Any, Any]:
    own, known = _runs(texts), np.append(np.sort(_runs(others).values), 0)
    is_seen = known[np.searchsorted(known[:-1], own.values)] == own.values
    return np.asarray(own.count(is_seen) / np.maximum(own.lengths, 1))


def _runs(texts: list[str]) -> Ragged:
    """A hash of each run of `_RUN` characters."""
    points = code_points("".join(texts))
    lengths = np.array([len(text) for text in texts], np.int64)
    places = Ragged.ranges(np.cumsum(lengths) - lengths, np.maximum(lengths - _RUN + 1, 0))
    hashes = np.zeros(len(places.values), np.int64)
    for step in range(_RUN):
        hashes *= 1_000_003  # it wraps round
        hashes += points[step:][places.values]
    return Ragged(hashes, places.lengths)
