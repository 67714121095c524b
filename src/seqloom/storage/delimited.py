"""The rows of a CSV or TSV file. A stray quote is part of its cell, and swallows no row."""

import csv
import logging
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from seqloom.errors import SeqloomError
from seqloom.storage.lines import MAX_LINE_LENGTH

logger = logging.getLogger(__name__)

NumberedRow = tuple[int, list[str]]  # its line, and its cells
Dialect = dict[str, Any]
_SAMPLED_LINES, _MOST_VALUES = 1000, 5000


def split_cells(line: str, dialect: Dialect) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    return next(csv.reader([line], **dialect), [])


def read_rows(
    lines: Iterator[str], name: str, header_line: int, dialect: Dialect, width: int
) -> Iterator[NumberedRow]:
    """Each with `width` cells."""
    feed, literal = _Feed(lines), dialect | {"quoting": csv.QUOTE_NONE}
    reader = csv.reader(feed, strict=True, **dialect)
    plain = [split_cells(line, literal) for line in feed.peek(_SAMPLED_LINES) if '"' not in line]
    # What the first and the last column hold: one of them will be the labels.
    ends = {end: {cells[end] for cells in plain if len(cells) == width} - {""} for end in (0, -1)}
    number = header_line + 1

    def are_rows(taken: list[str]) -> bool:
        """Whether the lines of one quoted cell are really a row each, with its label."""
        rows = [split_cells(line, literal) for line in taken if line.strip()]
        labelled = max(sum(row[end] in known for row in rows) for end, known in ends.items())
        return min(map(len, rows)) >= width and 2 * labelled > len(rows)

    while True:
        feed.taken.clear()
        try:
            cells = next(reader, None)
            is_stray = len(feed.taken) > 1 and width > 1 and are_rows(feed.taken)
        except csv.Error:
            is_stray = True
        if is_stray:
            feed.keep_one()
            cells = split_cells(feed.taken[0], literal)
            after = next(filter(str.strip, feed.peek(10)), None)
            if len(cells) != width or (after and len(split_cells(after, literal)) < width):
                raise SeqloomError(
                    f"{name}, line {number}: a quote opens a cell and does not close it. "
                    'Inside a quoted cell, write a quote as "".'
                )
            logger.info("  %s, line %d: taking a stray quote as part of the text.", name, number)
        if cells is None:
            return
        if any(cell.strip() for cell in cells[width:]):
            advice = "Put quotes around" if reader.dialect.quoting != csv.QUOTE_NONE else "Mend"
            raise SeqloomError(
                f"{name}, line {number}: {len(cells)} cells in a table of {width} columns. "
                f"{advice} any cell that contains {dialect['delimiter']!r}."
            )
        cells = cells[:width] + [""] * (width - len(cells))
        for end, known in ends.items():
            if cells[end] and len(known) < _MOST_VALUES:
                known.add(cells[end])
        yield number, cells
        number += len(feed.taken)


class _Feed(Iterator[str]):
    """Lines for csv's reader, which can be taken back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._waiting: deque[str] = deque()
        self.taken: list[str] = []

    def __next__(self) -> str:
        self.taken.append(self._waiting.popleft() if self._waiting else next(self._lines))
        return self.taken[-1] + "\n"

    def peek(self, count: int) -> list[str]:
        self._waiting.extend(islice(self._lines, max(0, count - len(self._waiting))))
        return list(islice(self._waiting, count))

    def keep_one(self) -> None:
        self._waiting.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
