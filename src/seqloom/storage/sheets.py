"""Tables whose cells need no splitting: xlsx, JSON Lines and Parquet."""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from seqloom.errors import SeqloomError
from seqloom.storage.archive import Archive
from seqloom.storage.delimited import NumberedRow
from seqloom.storage.frames import MAX_ROWS, bounded
from seqloom.storage.lines import read_lines, read_text_blocks
from seqloom.storage.sources import File

_JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".xlsx", ".xlsm", ".parquet", ".pq", *_JSON)
MAX_COLUMNS = 1000
_MAX_JSON_CHARACTERS = 1 << 28
Found = TypeVar("Found")


class Nested(str):
    """Stands for a cell that has a list or an object."""


class Sheet(NamedTuple):
    where: str
    rows: Iterator[NumberedRow]
    has_header: bool  # for certain, as its first row


def read_sheets(content: io.BufferedIOBase, file: File, encoding: str | None) -> list[Sheet]:
    if file.suffix in _JSON:
        return [Sheet(file.where, _json_rows(content, file.where, encoding), True)]
    if file.suffix in (".parquet", ".pq"):
        return [Sheet(file.where, _parquet_rows(content, file.where), True)]
    return _workbook(content, file.where)


def only_one(by_sheet: dict[str, Found]) -> Found:
    first, *others = by_sheet
    if others:
        raise SeqloomError(
            f"{first} and{others[0].rpartition(', sheet')[2]} both have such a table. Save each "
            "sheet as a file of its own, or hide those that are not to be read."
        )
    return by_sheet[first]


def _text(value: object) -> str:
    """As the cell would stand in a CSV."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and len(value) == 1:  # labelling tools write ["positive"]
        return _text(value[0])
    if value is None or value != value or value == []:
        return ""
    if isinstance(value, list | dict):
        return Nested("...")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _workbook(content: io.BufferedIOBase, where: str) -> list[Sheet]:
    import openpyxl  # slow to import

    archive = Archive(content, where)
    for name in archive.members:
        archive.allow(name)
    unreadable = f"Cannot read {where} as a workbook"

    def rows(sheet: Any) -> Iterator[NumberedRow]:
        sheet.reset_dimensions()  # some programs write them wrongly, and rows would be lost
        try:
            for number, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield number, [_text(cell) for cell in cells[:MAX_COLUMNS]]
        except Exception as error:
            raise SeqloomError(f"{unreadable}: {error}") from error

    warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which are not read
    try:
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:  # whatever its XML parsers raise
        raise SeqloomError(f"{unreadable}: {error}") from error
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [Sheet(f"{where}, sheet {sheet.title!r}", rows(sheet), False) for sheet in shown]


def _parquet_rows(content: io.BufferedIOBase, where: str) -> Iterator[NumberedRow]:
    try:
        table = pq.ParquetFile(content)
        if table.metadata.num_rows > MAX_ROWS:
            raise SeqloomError(f"{where} has more than {MAX_ROWS:,} rows.")
        # Vectors and pictures are no text, and pandas' index is no column.
        columns = [
            field.name
            for field in table.schema_arrow
            if not field.name.startswith("__index_level_") and not _is_bulky(field.type)
        ]
        number = 0
        for batch in table.iter_batches(256, columns=columns):
            flat = pa.Table.from_batches([batch]).flatten()
            if not number:
                yield 0, [name.removeprefix("translation.") for name in flat.column_names]
            for cells in zip(*(map(_text, column.to_pylist()) for column in flat), strict=True):
                number += 1
                yield number, list(cells)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise SeqloomError(f"Cannot read {where} as Parquet: {error}") from error


def _is_bulky(kind: pa.DataType) -> bool:
    items = getattr(kind, "value_type", kind)
    return bool(pa.types.is_binary(items) or (items != kind and pa.types.is_floating(items)))


def _json_rows(
    content: io.BufferedIOBase, where: str, encoding: str | None
) -> Iterator[NumberedRow]:
    places: dict[str, int] = {}

    def cells_of(number: int, record: object) -> NumberedRow:
        if not isinstance(record, dict):
            raise SeqloomError(f'{where}, line {number}: not an object, such as {{"text": ...}}.')
        cells = [""] * len(places)
        for key, value in record.items():
            # Hugging Face writes pairs as {"translation": {"en": ..., "fr": ...}}.
            is_nested = key == "translation" and isinstance(value, dict)
            for name, inner in value.items() if is_nested else [(key, value)]:
                if places.setdefault(name, len(places)) == len(cells):
                    cells.append("")
                cells[places[name]] = _text(inner)
        if len(places) > MAX_COLUMNS:
            raise SeqloomError(f"{where}, line {number}: more than {MAX_COLUMNS:,} distinct keys.")
        return number, cells

    try:
        rows = bounded((cells_of(*each) for each in _records(content, where, encoding)), where)
    except RecursionError:
        raise SeqloomError(f"{where} is nested too deeply.") from None
    return chain([(0, list(places))], rows)


def _records(
    content: io.BufferedIOBase, where: str, encoding: str | None
) -> Iterator[tuple[int, object]]:
    """Of JSON Lines, or of one JSON array, whose items then count as lines."""
    is_array = next(read_text_blocks(content, where, encoding), "").lstrip().startswith("[")
    content.seek(0)
    number = 0
    try:
        if is_array:
            text = io.StringIO()
            for block in read_text_blocks(content, where, encoding):
                if text.tell() + text.write(block) > _MAX_JSON_CHARACTERS:
                    raise SeqloomError(f"{where} is too large for one array. Use JSON Lines.")
            yield from enumerate(orjson.loads(text.getvalue()), start=1)
            return
        for number, line in enumerate(read_lines(content, where, encoding), start=1):
            yield number, orjson.loads(line) if line.strip() else {}
    except orjson.JSONDecodeError as error:
        raise SeqloomError(
            f"{where}, line {number or error.lineno}: not JSON ({error.msg}). The file must have "
            "an object on each line, or be one array of objects."
        ) from error
