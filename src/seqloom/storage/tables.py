"""Finding the header and the columns of a table, as people save it."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile

from seqloom.errors import SeqloomError
from seqloom.storage.delimited import Dialect, NumberedRow, read_rows, split_cells

logger = logging.getLogger(__name__)

# In order of preference, for a table that has several of them.
NAME_COLUMNS = ("surname", "last name", "family name", "text", "sentence", "review", "name")
PROSE_COLUMNS: tuple[str, ...] = ("review", "text", "sentence", "comment", "content", "review text")
PROSE_COLUMNS += ("评论内容", "评价内容", "评论正文", "评论", "文本", "内容", "評論")
LABEL_COLUMNS: tuple[str, ...] = ("label", "language", "category", "class", "origin")
LABEL_COLUMNS += ("labels", "sentiment", "标签", "情感", "类别", "分类", "標籤")
_SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
MAX_TITLE_LINES = 4
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER_OR_PHONE = re.compile(r"\s*[+-][\d\s.,()/-]*(?:[eE][+-]?\d+)?%?")


Wanted = Mapping[str, Sequence[str]]


class NoHeaderError(SeqloomError):
    pass


class EmptyTableError(SeqloomError):
    pass


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: list[int]  # the place of each column that was asked for
    rows: Iterator[NumberedRow]  # each with as many cells as the header has


def read_table(lines: Iterator[str], name: str, wanted: Wanted) -> Table:
    """Read a CSV or TSV that has, for each value of `wanted`, a column with one of those names.

    The keys of `wanted` are the settings with which a user names each column.
    """
    head = list(islice(lines, HEADER_WITHIN))
    number, dialect, header, places = _find_header(head, _SEPARATORS, name, wanted)
    rows = read_rows(chain(head[number:], lines), name, number, dialect, len(header))
    return Table(header, places, rows)


def read_sheet(rows: Iterator[NumberedRow], name: str, wanted: Wanted) -> Table:
    """As `read_table`, for rows that are cells already."""
    head = list(islice(rows, HEADER_WITHIN))
    lines = ["\t".join(re.sub(r'[\s"]+', " ", cell)[:200] for cell in cells) for _, cells in head]
    count, _, header, places = _find_header(lines, "\t", name, wanted)
    padding = [""] * len(header)
    body = (
        (number, (cells + padding)[: len(header)]) for number, cells in chain(head[count:], rows)
    )
    return Table(header, places, body)


def _find_header(
    head: list[str], separators: str, name: str, wanted: Wanted
) -> tuple[int, Dialect, list[str], list[int]]:
    """The first line that has all the columns. That settles the separator, and skips any title."""
    missing = list(wanted)
    for number, line in enumerate(head, start=1):
        # Spaces after a separator are part of a cell, unless the header has them too.
        dialects = [{"delimiter": s, "skipinitialspace": f"{s} " in line} for s in separators]
        for dialect in sorted(dialects, key=lambda dialect: -len(split_cells(line, dialect))):
            header, where = split_cells(line, dialect), f"{name}, line {number}"
            found = {key: find_column(header, names, where) for key, names in wanted.items()}
            places = [place for place in found.values() if place is not None]
            if not places or _is_inside_a_table(head[:number], dialect):
                continue
            if len(set(places)) == len(wanted):
                if any(title.strip() for title in head[: number - 1]):
                    logger.warning("%s: taking this as the header, and skipping the title.", where)
                return number, dialect, header, places
            missing = min(missing, [key for key in found if found[key] is None] or missing, key=len)
    first = next((line for line in head if line.strip()), None)
    if first is None:
        raise EmptyTableError(f"{name} is empty.")
    raise NoHeaderError(
        f"{name} has no header with a column named {' or '.join(map(repr, wanted[missing[0]]))}. "
        f"It starts with {first[:200]!r}. Name the column with {missing[0]}, and leave a blank "
        "line between any title and the header."
    )


def _is_inside_a_table(lines: list[str], dialect: Dialect) -> bool:
    """Whether the last line is a row that happens to hold a word such as "review"."""
    filled = [sum(bool(cell.strip()) for cell in split_cells(line, dialect)) for line in lines]
    above = list(takewhile(bool, reversed(filled[:-1])))
    return len(above) > MAX_TITLE_LINES or any(count >= max(2, filled[-1]) for count in above)


def as_spreadsheet_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER_OR_PHONE.fullmatch(cell) else cell


def find_column(header: list[str], names: Sequence[str], where: str) -> int | None:
    def key(cell: str) -> str:
        return re.sub(r"[\s_-]", "", cell).casefold()

    for name in names:
        places = [place for place, cell in enumerate(header) if key(cell) == key(name)]
        if len(places) > 1:
            raise SeqloomError(f"{where}: {len(places)} columns are named {name!r}.")
        if places:
            return places[0]
    return None
