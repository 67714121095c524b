"""The rows of a source, as one table."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from seqloom.errors import SeqloomError

MAX_ROWS = 5_000_000
Row = tuple[str, str, str, int]  # text, its label or target, file, line


def as_frame(rows: Iterator[Row], answer: str, source: Path | str) -> pd.DataFrame:
    table = pd.DataFrame(islice(rows, MAX_ROWS + 1), columns=["text", answer, "file", "line"])
    if len(table) > MAX_ROWS:
        raise SeqloomError(f"{source} has more than {MAX_ROWS:,} rows.")
    if table.empty:
        raise SeqloomError(f"{source} has no rows.")
    return table
