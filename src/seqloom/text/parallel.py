"""Cleaning and splitting a table of sentence pairs."""

import math

import pandas as pd

from seqloom.parameters import PairSplitParameters, SplitParameters
from seqloom.text.corpus import assign_parts, keep_and_drop, require_rows
from seqloom.text.normalise import plain_source, tidy

MAX_CHARACTERS = 10_000
_WIDEST_SHARE = 10  # per cent


def clean_pairs(raw: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs to use, with their `normalised` source, and all the others, with the `reason`."""
    rows = raw.assign(
        normalised=[plain_source(text) for text in raw["text"].tolist()],
        target=[tidy(text) for text in raw["target"].tolist()],
        reason="",
    )
    source, target = rows["normalised"].str.len(), rows["target"].str.len()
    for reason, applies in {
        f"longer than {MAX_CHARACTERS:,} characters": source.clip(lower=target) > MAX_CHARACTERS,
        "no source": source == 0,
        "no target": target == 0,
        "empty": source + target == 0,
    }.items():
        rows.loc[applies, "reason"] = reason
    return keep_and_drop(rows, "target")


def split_pairs(rows: pd.DataFrame, shares: PairSplitParameters) -> pd.DataFrame:
    """Add each pair's `part`. Shares that would hold too few sources to score on are widened."""
    needed = math.ceil(100 * shares.widen_to / max(1, rows["normalised"].nunique()))
    least = min(needed, _WIDEST_SHARE, (99 - max(shares.test, shares.validation)) // 2)
    test, validation = max(shares.test, least), max(shares.validation, least)
    rows = assign_parts(rows, SplitParameters(test=test, validation=validation))
    require_rows(rows)
    return rows


def pairs_in(rows: pd.DataFrame, part: str) -> list[tuple[str, str]]:
    chosen = rows[rows["part"] == part]
    return list(zip(chosen["normalised"].tolist(), chosen["target"].tolist(), strict=True))
