"""Labelled texts, from a table or from one text file for each label."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage.archive import is_about_data, read_members
from seqloom.storage.frames import Row, as_frame
from seqloom.storage.lines import ENCODINGS, PROSE_ENCODINGS, open_file, read_lines
from seqloom.storage.tables import (
    LABEL_COLUMNS,
    NAME_COLUMNS,
    PROSE_COLUMNS,
    NoHeaderError,
    read_table,
)


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    is_prose: bool = False  # and not names

    def lines(self, file: io.BufferedIOBase, name: str) -> Iterator[str]:
        return read_lines(
            file, name, self.encoding, PROSE_ENCODINGS if self.is_prose else ENCODINGS
        )


def read_labelled(path: Path, options: ReadOptions) -> pd.DataFrame:
    """Every row as it is written, empty ones too, with the file and line that it came from."""
    if path.is_dir():
        rows = _from_folder(path, options)
    elif path.suffix.lower() == ".zip":
        members = read_members(path, lambda names: _label_files(names, path))
        rows = (row for name, file in members for row in _label_rows(name, file, options))
    else:
        rows = _from_table(path, options)
    return as_frame(rows, "label", path)


def read_texts(path: Path, options: ReadOptions) -> pd.DataFrame:
    """As `read_labelled`, but a table may lack labels, and a .txt file may be a text a line."""
    options = replace(options, is_prose=True)
    try:
        return read_labelled(path, options)
    except NoHeaderError:
        if options.label_column:
            raise
    try:
        return as_frame(_from_table(path, options, labelled=False), "label", path)
    except NoHeaderError:
        if options.text_column or path.suffix.lower() != ".txt":
            raise
    with open_file(path) as file:
        rows = _label_rows(PurePosixPath(path.name), file, options)
        return as_frame(rows, "label", path).assign(label="")


def _from_folder(folder: Path, options: ReadOptions) -> Iterator[Row]:
    names = sorted(PurePosixPath(path.name) for path in folder.iterdir() if path.is_file())
    for name in _label_files(names, folder):
        with open_file(folder / name) as file:
            yield from _label_rows(name, file, options)


def _label_files(names: Iterable[PurePosixPath], source: Path) -> list[PurePosixPath]:
    """The .txt files of the one folder that has several."""
    folders: dict[PurePosixPath, list[PurePosixPath]] = {}
    for name in names:
        if name.suffix.lower() == ".txt" and not is_about_data(name):
            folders.setdefault(name.parent, []).append(name)
    candidates = [files for files in folders.values() if len(files) > 1]
    if len(candidates) != 1:
        raise SeqloomError(
            f"{source} must have one folder with a .txt file for each of two or more labels, "
            f"such as French.txt and German.txt. It has {len(candidates)} such folders."
        )
    return candidates[0]


def _label_rows(
    name: PurePosixPath, file: io.BufferedIOBase, options: ReadOptions
) -> Iterator[Row]:
    label, where = name.stem, str(name)
    for number, line in enumerate(options.lines(file, where), start=1):
        yield line, label, where, number


def _from_table(path: Path, options: ReadOptions, labelled: bool = True) -> Iterator[Row]:
    columns = [("text", options.text_column, PROSE_COLUMNS if options.is_prose else NAME_COLUMNS)]
    columns += [("label", options.label_column, LABEL_COLUMNS)] * labelled
    wanted = {f"the parameter `{k}_column`": [own] if own else usual for k, own, usual in columns}
    with open_file(path) as file:
        table = read_table(options.lines(file, str(path)), str(path), wanted)
        text, label = table.columns[0], table.columns[-1]
        for number, cells in table.rows:
            yield cells[text], cells[label].strip() if labelled else "", path.name, number
