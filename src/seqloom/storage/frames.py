"""The rows of a source, as one table."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import pandas as pd

from seqloom.errors import SeqloomError

MAX_ROWS, MAX_CHARACTERS = 5_000_000, 1 << 30
Item = TypeVar("Item")
Row = tuple[str, str, str, int]  # text, its label or target, file, line


def bounded(rows: Iterator[Item], source: Path | str) -> list[Item]:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise SeqloomError(f"{source} has more than {MAX_ROWS:,} rows.")
    return found


def as_frame(rows: Iterator[Row], answer: str, source: Path | str) -> pd.DataFrame:
    def counted() -> Iterator[Row]:
        characters = 0
        for row in rows:
            characters += len(row[0]) + len(row[1])
            if characters > MAX_CHARACTERS:
                raise SeqloomError(f"{source} has more than {MAX_CHARACTERS:,} characters.")
            yield row

    table = pd.DataFrame(bounded(counted(), source), columns=["text", answer, "file", "line"])
    if table.empty:
        raise SeqloomError(f"{source} has no rows.")
    return table
