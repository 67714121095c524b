"""Labelled texts, from tables or from one file for each label."""

import io
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage import augmented, sheets, tables
from seqloom.storage.frames import Row
from seqloom.storage.lines import ENCODINGS, PROSE_ENCODINGS, read_lines
from seqloom.storage.sources import File, SourceOptions, listed, part_named, read_source
from seqloom.storage.tables import EmptyTableError, NoHeaderError, Table, Wanted

logger = logging.getLogger(__name__)

_TABLES = (".csv", ".tsv", *sheets.SUFFIXES)


@dataclass(frozen=True)
class ReadOptions(SourceOptions):
    text_column: str | None = None
    label_column: str | None = None
    is_prose: bool = False  # and not names
    needs_labels: bool = True

    def lines(self, file: io.BufferedIOBase, name: str) -> Iterator[str]:
        return read_lines(
            file, name, self.encoding, PROSE_ENCODINGS if self.is_prose else ENCODINGS
        )


def read_labelled(path: Path, options: ReadOptions) -> pd.DataFrame:
    return read_source(path, partial(_rows, options=options), "label", options)


def read_texts(path: Path, options: ReadOptions) -> pd.DataFrame:
    """As `read_labelled`, but a table may lack labels, and a .txt file may be a text a line."""
    return read_labelled(path, replace(options, is_prose=True, needs_labels=False))


def _rows(files: list[File], source: Path, options: ReadOptions) -> Iterator[Row]:
    lists = _folders([file for file in files if file.suffix == ".txt"])
    found = [file for file in files if file.suffix in _TABLES]
    several = [group for group in lists if len(group) > 1]
    rows: Iterator[Row]
    if len(several) == 1 and not any(_has_labels(file, options) for file in found[:10]):
        used = several[0]
        rows = chain.from_iterable(_listed_rows(file, file.name.stem, options) for file in used)
    elif not several and len(used := found or files) == 1:
        rows = _lone_rows(used[0], options)
    elif not several and len(_folders(used := found)) == 1:
        rows = _joined_rows(used, options)
    else:
        raise SeqloomError(
            f"{source} must have either tables, or one folder with a file for each of two or more "
            f"labels, such as French.txt and German.txt. It has: {listed(files)}."
        )
    names = {file.name for file in used}
    if others := [f for f in files if f.name not in names and f.name.parent == used[0].name.parent]:
        logger.info("  left alone: %s", listed(others))
    return rows


def _has_labels(file: File, options: ReadOptions) -> bool:
    try:
        return any(_table_rows(file, options))
    except SeqloomError:
        return False


def _folders(files: list[File]) -> list[list[File]]:
    folders: dict[PurePosixPath, list[File]] = {}
    for file in files:
        folders.setdefault(file.name.parent, []).append(file)
    return list(folders.values())


def _lone_rows(file: File, options: ReadOptions) -> Iterator[Row]:
    """NoHeaderError comes before any row."""
    try:
        yield from _table_rows(file, options)
    except NoHeaderError:
        if options.label_column or options.needs_labels:
            raise
        try:
            yield from _table_rows(file, options, label="")
        except NoHeaderError:
            if options.text_column or file.suffix != ".txt":
                raise
            yield from _listed_rows(file, "", options)


def _joined_rows(files: list[File], options: ReadOptions) -> Iterator[Row]:
    """Tables that all have labels, or else each of the label that its name gives."""
    held_out = [file for file in files if part_named(file.name.name) not in ("", "train")]
    if 0 < len(held_out) < len(files):
        raise SeqloomError(
            f"{held_out[0].where} would be trained on, as no file beside it has train in its "
            "name. Rename that one, or use the parameter `test_source`."
        )
    by_name = not options.label_column and not any(_has_labels(file, options) for file in files)
    if by_name:
        logger.warning("With no column of labels, these names are the labels: %s", listed(files))
    for file in files:
        yield from _table_rows(file, options, label=file.name.stem if by_name else None)


def _listed_rows(file: File, label: str, options: ReadOptions) -> Iterator[Row]:
    name = str(file.name)
    with file.open() as content:
        for number, line in enumerate(options.lines(content, name), start=1):
            yield line, label, name, number


def _table_rows(file: File, options: ReadOptions, label: str | None = None) -> Iterator[Row]:
    """With a `label` for all rows, the table needs no column of them."""
    texts = (*tables.PROSE_COLUMNS, "name") if options.is_prose else tables.NAME_COLUMNS
    columns = [("text", options.text_column, texts)]
    columns += [("label", options.label_column, tables.LABEL_COLUMNS)] * (label is None)
    wanted = {f"the parameter `{k}_column`": [own] if own else usual for k, own, usual in columns}
    with file.open() as content:
        if file.suffix in sheets.SUFFIXES:
            table = _the_sheet(sheets.read_sheets(content, file, options.encoding), file, wanted)
        else:
            table = tables.read_table(options.lines(content, file.where), file.where, wanted)
        if table.header == augmented.COLUMNS:
            raise SeqloomError(
                f"{file.where} has only variants of training texts, so a test on them would leak. "
                "Keep the original corpus as the source, and give this as reviews.augmented."
            )
        text, last, name = table.columns[0], table.columns[-1], str(file.name)
        is_name = table.header[text].strip().lower() == "name" and not options.text_column
        if options.is_prose and is_name and len(table.header) > len(columns):  # a customer's
            raise SeqloomError(
                f"{file.where} has no column with a usual name for texts, such as 'review'. It "
                f"has {table.header[:10]}. Name one with the parameter `text_column`."
            )
        for number, cells in table.rows:
            if isinstance(cells[last], sheets.Nested) or isinstance(cells[text], sheets.Nested):
                raise SeqloomError(
                    f"{file.where}, line {number}: a text or label has several values."
                )
            yield cells[text], cells[last].strip() if label is None else label, name, number


def _the_sheet(found: list[sheets.Sheet], file: File, wanted: Wanted) -> Table:
    fitting, problems = {}, []
    for sheet in found:
        with suppress(EmptyTableError):
            try:
                fitting[sheet.where] = tables.read_sheet(sheet.rows, sheet.where, wanted)
            except NoHeaderError as error:
                problems.append(error)
    if not fitting:
        raise problems[0] if problems else SeqloomError(f"{file.where} is empty.")
    return sheets.only_one(fitting)
