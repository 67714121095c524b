"""Labelled texts, from tables or from one file for each label."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage import augmented, sheets, tables
from seqloom.storage.frames import Row
from seqloom.storage.lines import ENCODINGS, PROSE_ENCODINGS, read_lines
from seqloom.storage.sources import File, SourceOptions, listed, read_source
from seqloom.storage.tables import EmptyTableError, NoHeaderError, Table, Wanted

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
    if len(several) == 1:
        for file in several[0]:
            yield from _listed_rows(file, file.name.stem, options)
    elif len(found or files) == 1:
        yield from _lone_rows((found or files)[0], options)
    elif not several and len(_folders(found)) == 1:
        yield from _joined_rows(found, options)
    else:
        raise SeqloomError(
            f"{source} must have a table, or one folder with a file for each of two or more "
            f"labels, such as French.txt and German.txt. It has: {listed(files)}."
        )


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
    try:
        first = list(_table_rows(files[0], options))
    except NoHeaderError:
        if options.label_column:
            raise
        for file in files:
            yield from _table_rows(file, options, label=file.name.stem)
    else:
        yield from first
        for file in files[1:]:
            yield from _table_rows(file, options)


def _listed_rows(file: File, label: str, options: ReadOptions) -> Iterator[Row]:
    name = str(file.name)
    with file.open() as content:
        for number, line in enumerate(options.lines(content, name), start=1):
            yield line, label, name, number


def _table_rows(file: File, options: ReadOptions, label: str | None = None) -> Iterator[Row]:
    """With a `label` for all rows, the table needs no column of them."""
    texts = tables.PROSE_COLUMNS if options.is_prose else tables.NAME_COLUMNS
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
        for number, cells in table.rows:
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
