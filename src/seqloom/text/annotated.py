"""Cleaning and splitting a table of sentences with their entities."""

import json
from collections.abc import Iterable

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import TaggerSplitParameters
from seqloom.text.corpus import assign_parts, keep_and_drop, require_rows
from seqloom.text.normalise import plain_characters
from seqloom.text.spans import Span
from seqloom.text.split import TEST

MAX_TYPES = 200


def spans_of(rows: pd.DataFrame) -> list[list[Span]]:
    return [[tuple(span) for span in json.loads(label)] for label in rows["label"].tolist()]


def clean_sentences(raw: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sentences to use, and the others with the `reason`. A given test file loses none of its
    sentences to another file."""
    rows = raw.assign(normalised=[plain_characters(t) for t in raw["text"].tolist()], reason="")
    rows.loc[rows["normalised"].str.strip() == "", "reason"] = "empty"
    return keep_and_drop(rows, "label", keep_test_whole=True)


def split_sentences(rows: pd.DataFrame, shares: TaggerSplitParameters) -> pd.DataFrame:
    """Add each sentence's `part`: the one that its file gives, or else by its content."""
    if TEST in rows.attrs.get("given_parts", ()):  # validation then takes the first buckets
        shares = shares.model_copy(update={"test": 0, "validation": shares.validation_beside_test})
    rows = assign_parts(rows, shares)
    require_rows(rows)
    return rows


def entity_types(spans: Iterable[list[Span]]) -> list[str]:
    types = sorted({kind for found in spans for _, _, kind in found})
    if not 1 <= len(types) <= MAX_TYPES:
        raise SeqloomError(
            f"A tagger needs from 1 to {MAX_TYPES} types of entity, and the training sentences "
            f"have {len(types):,}. Check the column of tags."
        )
    return types
