"""Entities as spans, and as one tag for each character."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seqloom.text.ragged import Ids

Span = tuple[int, int, str]  # start, end, type
# Tag 0 is outside any entity. Then each type has these four.
OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)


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
