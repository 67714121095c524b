"""Entities as spans, and as one tag for each character."""

import json
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqloom.errors import SeqloomError
from seqloom.parameters import TaggerSplitParameters
from seqloom.text.character_map import CharacterMap
from seqloom.text.corpus import keep_and_drop, require_rows
from seqloom.text.ragged import Ids
from seqloom.text.split import TEST, TRAIN, VALIDATION, bucket, part_of
from seqloom.text.traditional import simplified

Span = tuple[int, int, str]  # start, end, type
MAX_TYPES = 200
# Tag 0 is outside any entity. Then each type has these four.
OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)


def _plain_character(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if character.isspace() or character in "\x00\u200b\ufeff":
        return "\n" if len(f"a{character}a".splitlines()) > 1 else " "
    if character in "•‧・∙":  # between the parts of a foreign name
        return "·"
    return simplified(plain if len(plain) == 1 else character)


_PLAIN = CharacterMap(_plain_character)


def plain_characters(text: str) -> str:
    """Wide and traditional forms become the usual ones, one for one, so that offsets hold."""
    return text.translate(_PLAIN)


def spans_of(rows: pd.DataFrame) -> list[list[Span]]:
    return [[tuple(span) for span in json.loads(label)] for label in rows["label"].tolist()]


def clean_sentences(raw: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sentences to use, and the others with the `reason`. A given test file loses none of its
    sentences to another file."""
    rows = raw.assign(normalised=[plain_characters(t) for t in raw["text"].tolist()], reason="")
    rows.loc[rows["normalised"].str.strip() == "", "reason"] = "empty"
    for held_out, others in ((VALIDATION, [TRAIN]), (TEST, [TRAIN, VALIDATION])):
        texts = rows.loc[rows["given_part"] == held_out, "normalised"]
        overlaps = rows["given_part"].isin(others) & rows["normalised"].isin(texts)
        rows.loc[overlaps, "reason"] = f"also in the {held_out} file"
    return keep_and_drop(rows, "label")


def split_sentences(rows: pd.DataFrame, shares: TaggerSplitParameters) -> pd.DataFrame:
    """Add each sentence's `part`: the one that its file gives, or else by its content."""
    parts = rows["given_part"]
    texts = rows.sort_values("text").groupby("normalised")["text"].transform("first")
    if (parts == "").all():
        parts = texts.map(lambda text: part_of(text, shares))
    elif not (parts == VALIDATION).any():
        is_held_out = texts.map(bucket) < shares.validation_beside_test
        parts = parts.mask((parts == TRAIN) & is_held_out, VALIDATION)
    rows = rows.drop(columns="given_part").assign(part=parts)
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


def to_tags(spans: Sequence[list[Span]], lengths: Ids, types: list[str]) -> Ids:
    """[characters of all texts]. An entity of another type is left out."""
    tags = np.full(lengths.sum(), OUTSIDE)
    first_tags = {kind: 1 + 4 * index for index, kind in enumerate(types)}
    for offset, found in zip((np.cumsum(lengths) - lengths).tolist(), spans, strict=True):
        for start, end, kind in found:
            if first := first_tags.get(kind):
                tags[offset + start : offset + end] = first + INSIDE
                tags[offset + end - 1] = first + END
                tags[offset + start] = first + (SINGLE if end - start == 1 else BEGIN)
    return tags


def to_spans(tags: Ids, lengths: Ids, types: list[str]) -> list[list[Span]]:
    """The way back, for tags that follow `allowed_moves`."""
    starts, ends = (
        np.flatnonzero(has_role(tags, BEGIN, SINGLE)),
        np.flatnonzero(has_role(tags, END, SINGLE)),
    )
    text_ends = np.cumsum(lengths)
    rows = np.searchsorted(text_ends, starts, side="right")
    offsets = (text_ends - lengths)[rows]
    spans: list[list[Span]] = [[] for _ in lengths]
    columns = np.stack([rows, starts - offsets, ends + 1 - offsets, (tags[starts] - 1) // 4], 1)
    for row, start, end, kind in columns.tolist():
        spans[row].append((start, end, types[kind]))
    return spans


def has_role(tags: Ids, *roles: int) -> NDArray[np.bool_]:
    return np.asarray(
        (tags != OUTSIDE) & np.array([role in roles for role in range(4)])[(tags - 1) % 4]
    )


def allowed_moves(types: int) -> NDArray[np.bool_]:
    """[from, to]. A text begins and ends as if between two OUTSIDE tags."""
    tags = np.arange(1 + 4 * types)
    is_open, goes_on = has_role(tags, BEGIN, INSIDE)[:, None], has_role(tags, INSIDE, END)
    same_type = (tags[:, None] - 1) // 4 == (tags - 1) // 4
    return np.asarray(np.where(is_open, goes_on & same_type, ~goes_on))
