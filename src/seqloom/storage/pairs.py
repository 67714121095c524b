"""Sentence pairs, from a table or from two aligned files."""

import csv
import locale
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage import sheets, tables
from seqloom.storage.aligned import aligned_rows, aligned_sides, is_side
from seqloom.storage.delimited import Dialect, NumberedRow, read_rows, split_cells
from seqloom.storage.frames import Row, bounded
from seqloom.storage.lines import read_lines
from seqloom.storage.sources import File, SourceOptions, listed, read_source

logger = logging.getLogger(__name__)

SOURCE_COLUMNS = ("source", "src", "input")
TARGET_COLUMNS = ("target", "tgt", "trg", "translation", "output")
_SAMPLED_LINES = 1000
# As a spreadsheet writes tabs: every cell that has a quote is inside quotes, with its own doubled.
_CELL = r'(?:"(?:[^"\t]++|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"{_CELL}(?:[\t\n]{_CELL})*+")
_IDENTIFIER = re.compile(r"[^\s\d]*+\d\S*+\s*")
_TABLES = (".txt", ".tsv", ".csv", *sheets.SUFFIXES)
Rows = list[NumberedRow]


@dataclass(frozen=True)
class PairOptions(SourceOptions):
    source_column: str | None = None
    target_column: str | None = None


def read_pairs(path: Path, options: PairOptions) -> pd.DataFrame:
    return read_source(path, partial(_rows, options=options), "target", options)


def _rows(files: list[File], source: Path, options: PairOptions) -> Iterator[Row]:
    files = [file for file in files if file.path or not file.name.name.startswith("_")]
    usable = [file for file in files if file.path or file.suffix in _TABLES or is_side(file)]
    top = min((len(file.name.parts) for file in usable), default=0)
    usable = [file for file in usable if len(file.name.parts) == top]
    if sides := aligned_sides(usable, options.source_column, options.target_column):
        return aligned_rows(*sides, options.encoding)
    found = [file for file in usable if file.suffix in _TABLES]
    found = [file for file in found if file.suffix != ".json"] or found  # often only a description
    if len(found or files) != 1:
        raise SeqloomError(
            f"{source} must have one table of pairs, or two files whose lines match. It has: "
            f"{listed(files)}. For two files, set source_column to a word that only the source's "
            "name has, such as en for train.en."
        )
    return _table_rows((found or files)[0], options)


def _table_rows(file: File, options: PairOptions) -> Iterator[Row]:
    where, has_header = file.where, False
    with file.open() as content:
        if file.suffix in sheets.SUFFIXES:
            found = sheets.read_sheets(content, file, options.encoding)
            read = {sheet.where: _of_one_width(bounded(sheet.rows, where)) for sheet in found}
            filled = {name: rows for name, rows in read.items() if rows}
            rows, has_header = (
                (sheets.only_one(filled), found[0].has_header) if filled else ([], False)
            )
        else:
            lines = bounded(read_lines(content, where, options.encoding), where)
            is_blank = not any(map(str.strip, lines))
            rows = (
                [] if is_blank else list(read_rows(iter(lines), where, 0, *_layout(lines, where)))
            )
    if not rows:
        return
    skipped, source, target = _columns(rows, where, options, has_header)
    if has_header:
        logger.info("  %s: from %r to %r", where, rows[0][1][source], rows[0][1][target])
    elif skipped:
        logger.info("  %s, line %d: taking this as the header.", where, rows[skipped - 1][0])
    name = str(file.name)
    for number, cells in rows[max(skipped, has_header) :]:
        yield cells[source], cells[target], name, number


def _of_one_width(rows: Rows) -> Rows:
    """Empty if every cell is."""
    width = max((len(cells) for _, cells in rows if any(cells)), default=0)
    return [(number, (cells + [""] * width)[:width]) for number, cells in rows] if width else []


def _layout(lines: list[str], where: str) -> tuple[Dialect, int]:
    """The separator that gives most lines the same number of cells, and that number."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:: -(-len(filled) // _SAMPLED_LINES)]
    fits = []
    for separator in "\t;|,":
        dialect: Dialect = {"delimiter": separator, "skipinitialspace": True}
        if separator == "\t" and not _QUOTED_TSV.fullmatch("\n".join(filled)):
            dialect["quoting"] = csv.QUOTE_NONE  # sentences start with quotes of their own
        widths = Counter(len(split_cells(line, dialect)) for line in sample)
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


def _columns(
    rows: Rows, where: str, options: PairOptions, has_header: bool
) -> tuple[int, int, int]:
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
    if (
        options.source_column
        or options.target_column
        or width > (2 if is_numbered or has_header else 3)
    ):
        raise SeqloomError(
            f"{where}, line {number}: no header names the columns {wanted[0][0]!r} and "
            f"{wanted[1][0]!r}. The line has {cells[:8]}. Add such a header, or name two of its "
            "columns with the parameters `source_column` and `target_column`."
        )
    names_languages = all(cell.strip().lower() in locale.locale_alias for cell in cells[:2])
    return index + 1 if names_languages and cells[0] != cells[1] else 0, 0, 1
