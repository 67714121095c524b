"""Pairs of words with how alike people find them, as in WordSim-353."""

import re
from itertools import zip_longest
from pathlib import Path

from seqloom.errors import SeqloomError
from seqloom.storage.delimited import split_cells
from seqloom.storage.frames import bounded
from seqloom.storage.lines import open_file, read_lines

_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][+-]?\d\d?)?")


def read_scored_pairs(path: Path, encoding: str | None = None) -> list[tuple[str, str, float]]:
    """The first two columns of words, and the column of numbers that follows them or is first."""
    with open_file(path) as file:
        lines = enumerate(bounded(read_lines(file, str(path), encoding), path), start=1)
    filled = [(n, line) for n, line in lines if line.strip(" \t,;|") and not line.startswith("#")]
    last = filled[-1][1] if filled else ""
    dialect = {"delimiter": next((s for s in "\t;|," if s in last), " "), "skipinitialspace": True}
    rows = [[cell.strip() for cell in split_cells(line, dialect)[:100]] for _, line in filled]
    columns = list(zip_longest(*rows[-100:], fillvalue=""))
    numbers = [at for at, cells in enumerate(columns) if 2 * _count_numbers(cells) >= len(cells)]
    words = [at for at, cells in enumerate(columns) if at not in numbers and any(cells)][:2]
    if len(words) < 2 or not numbers:
        raise SeqloomError(f"{path} must have two words and their score on each line.")
    places = [*words, next((at for at in numbers if at > words[1]), numbers[0])]

    pairs: list[tuple[str, str, float]] = []
    in_body = False
    for (number, line), cells in zip(filled, rows, strict=True):
        first, second, score = (cells[at] if at < len(cells) else "" for at in places)
        if first and second and _NUMBER.fullmatch(score):
            pairs.append((first, second, float(score.replace(",", "."))))
        elif in_body:
            raise SeqloomError(
                f"{path}, line {number}: {line[:80]!r} is not two words and a score."
            )
        in_body |= bool(first and second and score)  # after any title and the header
    return pairs


def _count_numbers(cells: tuple[str, ...]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
