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
_SAMPLED_LINES, _MOST_VALUES, _MOST_REREAD = 1000, 5000, 500_000


def split_cells(line: str, dialect: Dialect) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    return next(csv.reader([line], **dialect), [])


def read_rows(
    lines: Iterator[str], name: str, header_line: int, dialect: Dialect, width: int
) -> Iterator[NumberedRow]:
    """Each with `width` cells."""
    feed = _Feed(lines)
    reader = csv.reader(feed, strict=True, **dialect)
    habits = _Habits(feed.peek(_SAMPLED_LINES), dialect, width)
    number = header_line + 1
    while True:
        feed.taken.clear()
        try:
            cells = next(reader, None)
            is_stray = len(feed.taken) > 1 and habits.are_rows(feed.taken)
        except csv.Error:
            is_stray = True
        else:
            if is_stray and habits.quotes_properly:
                is_stray, last = False, number + len(feed.taken) - 1
                logger.warning("%s, lines %d to %d: one row, by its quotes.", name, number, last)
        if is_stray:
            feed.keep_one()
            cells = habits.literally(feed.taken[0])
            after = next(filter(str.strip, feed.peek(10)), None)
            is_cut_short = after is not None and len(habits.literally(after)) < width
            if len(cells) != width or is_cut_short or feed.reread > _MOST_REREAD + 10 * number:
                raise SeqloomError(
                    f"{name}, line {number}: a quote opens a cell and does not close it. "
                    'Inside a quoted cell, write a quote as "".'
                )
            logger.warning("%s, line %d: taking a stray quote as part of the text.", name, number)
        if cells is None:
            return
        if any(cell.strip() for cell in cells[width:]):
            advice = "Put quotes around" if reader.dialect.quoting != csv.QUOTE_NONE else "Mend"
            raise SeqloomError(
                f"{name}, line {number}: {len(cells)} cells in a table of {width} columns. "
                f"{advice} any cell that contains {dialect['delimiter']!r}."
            )
        cells = cells[:width] + [""] * (width - len(cells))
        habits.note(cells)
        yield number, cells
        number += len(feed.taken)


class _Habits:
    """What a file's rows are like, to tell a cell of several lines from two stray quotes."""

    def __init__(self, sample: list[str], dialect: Dialect, width: int) -> None:
        self._literal, self._width = dialect | {"quoting": csv.QUOTE_NONE}, width
        self._values: dict[int, set[str]] = {at: set() for at in (*range(min(width - 1, 8)), -1)}
        self.quotes_properly = False
        for line in sample:
            cells = self.literally(line)
            if '"' not in line and len(cells) == width:
                self.note(cells)
            elif len(cells) > width == len(split_cells(line, dialect)):
                # A text may have a list with commas, but not one with tabs.
                self.quotes_properly |= dialect["delimiter"] != "\t" and line.count('"') % 2 == 0

    def literally(self, line: str) -> list[str]:
        return split_cells(line, self._literal)

    def note(self, cells: list[str]) -> None:
        for place, known in self._values.items():
            if cells[place] and len(known) < _MOST_VALUES:
                known.add(cells[place])

    def are_rows(self, lines: list[str]) -> bool:
        """Most have a label that other rows have, or all have just a row's cells."""
        rows = [self.literally(line) for line in lines if line.strip()]
        full = [row for row in rows if len(row) >= self._width > 1]
        labelled = max(sum(row[at] in known for row in full) for at, known in self._values.items())
        exact = sum(len(row) == self._width and all(c.strip('" ') for c in row) for row in full)
        return 2 * labelled > len(rows) or exact == len(rows) > 2


class _Feed(Iterator[str]):
    """Lines for csv's reader, which can be taken back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._waiting: deque[str] = deque()
        self.taken: list[str] = []
        self.reread = 0

    def __next__(self) -> str:
        self.taken.append(self._waiting.popleft() if self._waiting else next(self._lines))
        return self.taken[-1] + "\n"

    def peek(self, count: int) -> list[str]:
        self._waiting.extend(islice(self._lines, max(0, count - len(self._waiting))))
        return list(islice(self._waiting, count))

    def keep_one(self) -> None:
        self._waiting.extendleft(reversed(self.taken[1:]))
        self.reread += len(self.taken) - 1
        del self.taken[1:]
