"""Sentence pairs, from a table or from the one table in a zip."""

import csv
import io
import locale
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage import tables
from seqloom.storage.archive import is_about_data, read_members
from seqloom.storage.frames import Row, as_frame, bounded
from seqloom.storage.lines import open_file, read_lines

logger = logging.getLogger(__name__)

SOURCE_COLUMNS = ("source", "src", "input")
TARGET_COLUMNS = ("target", "tgt", "trg", "translation", "output")
_SAMPLED_LINES = 1000
# As a spreadsheet writes tabs: every cell that has a quote is inside quotes, with its own doubled.
_CELL = r'(?:"(?:[^"\t]++|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"{_CELL}(?:[\t\n]{_CELL})*+")
_IDENTIFIER = re.compile(r"[^\s\d]*+\d\S*+\s*")
Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class PairOptions:
    encoding: str | None = None
    source_column: str | None = None
    target_column: str | None = None


def read_pairs(path: Path, options: PairOptions) -> pd.DataFrame:
    """Every row as it is written, empty ones too, with the file and line that it came from."""
    file: io.BufferedIOBase
    if path.suffix.lower() == ".zip":
        ((member, content),) = read_members(path, lambda names: _the_table(names, path))
        where, name, file = f"{path}: {member}", str(member), content
    else:
        where, name, file = str(path), path.name, open_file(path)
    with file:
        lines = bounded(read_lines(file, where, options.encoding), where)
    return as_frame(_pairs(lines, where, name, options), "target", path)


def _the_table(names: list[PurePosixPath], path: Path) -> list[PurePosixPath]:
    found = [n for n in names if n.suffix.lower() in (".txt", ".tsv", ".csv")]
    found = [name for name in found if not is_about_data(name) and not name.name.startswith("_")]
    top = min((len(name.parts) for name in found), default=0)
    found = [name for name in found if len(name.parts) == top]
    if len(found) != 1:
        raise SeqloomError(
            f"{path} must have one .txt, .tsv or .csv file of pairs, and has {len(found)}."
        )
    return found


def _pairs(lines: list[str], where: str, name: str, options: PairOptions) -> Iterator[Row]:
    if not any(map(str.strip, lines)):
        return
    dialect, width = _layout(lines, where)
    rows = list(tables.read_rows(iter(lines), where, 0, dialect, width))
    skipped, source, target = _columns(rows, where, options)
    if skipped:
        logger.info("  %s, line %d: taking this as the header.", where, rows[skipped - 1][0])
    for number, cells in rows[skipped:]:
        yield cells[source], cells[target], name, number


def _layout(lines: list[str], where: str) -> tuple[dict[str, Any], int]:
    """The separator that gives most lines the same number of cells, and that number."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:: -(-len(filled) // _SAMPLED_LINES)]
    fits = []
    for separator in "\t;|,":
        dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
        if separator == "\t" and not _QUOTED_TSV.fullmatch("\n".join(filled)):
            dialect["quoting"] = csv.QUOTE_NONE  # sentences start with quotes of their own
        widths = Counter(len(tables.split_cells(line, dialect)) for line in sample)
        width, count = widths.most_common(1)[0]
        if width > 1 and 2 * count > len(sample):
            # Sentences hold commas, but never tabs.
            fits.append((separator == "\t", count, dialect, width))
    if not fits:
        raise SeqloomError(
            f"{where} must have a source and its target on each line, with a tab between them "
            f"or as CSV. It starts with {filled[0][:200]!r}."
        )
    return max(fits, key=lambda fit: fit[:2])[2:]


def _columns(rows: Rows, where: str, options: PairOptions) -> tuple[int, int, int]:
    """How many rows the title and header take, and the places of the source and the target."""
    wanted = [
        [options.source_column] if options.source_column else SOURCE_COLUMNS,
        [options.target_column] if options.target_column else TARGET_COLUMNS,
    ]
    head = [
        (index, number, cells)
        for index, (number, cells) in enumerate(rows[: tables.HEADER_WITHIN])
        if sum(bool(cell.strip()) for cell in cells) > 1
    ]
    # A header is among the first full rows. Further down, "input" and "output" could be a pair.
    for index, number, cells in head[: tables.MAX_TITLE_LINES]:
        source, target = (tables.find_column(cells, n, f"{where}, line {number}") for n in wanted)
        if len(cells) == 2 and options.source_column and source is not None and target is None:
            target = None if options.target_column else 1 - source
        if len(cells) == 2 and options.target_column and target is not None and source is None:
            source = None if options.source_column else 1 - target
        if source is not None and target is not None:
            return index + 1, source, target
    if not head:
        raise SeqloomError(f"{where} has no pair in its first {tables.HEADER_WITHIN} lines.")
    index, number, cells = head[0]
    is_numbered = all(_IDENTIFIER.fullmatch(cells[0]) for _, _, cells in head[1:])
    width = max(place + 1 for _, _, cells in head for place, c in enumerate(cells) if c.strip())
    if options.source_column or options.target_column or width > (2 if is_numbered else 3):
        raise SeqloomError(
            f"{where}, line {number}: no header names the columns {wanted[0][0]!r} and "
            f"{wanted[1][0]!r}. The line has {cells[:8]}. Add such a header, or name two of its "
            "columns with the parameters `source_column` and `target_column`."
        )
    names_languages = all(cell.strip().lower() in locale.locale_alias for cell in cells[:2])
    return index + 1 if names_languages and cells[0] != cells[1] else 0, 0, 1
