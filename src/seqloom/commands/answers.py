"""A classifier's answers as lines or CSV, in UTF-8."""

import csv
import io
from collections.abc import Iterable
from functools import cache

from seqloom.commands.lines import text_line
from seqloom.inference.classifier import Classification
from seqloom.storage.tables import as_spreadsheet_text

_label_cell = cache(as_spreadsheet_text)


def as_lines(results: list[Classification]) -> bytes:
    def line(result: Classification) -> str:
        cells = [f"{entry['label']} {entry['probability']:.3f}" for entry in result["labels"]]
        return text_line([result["text"], *(cells or [f"no answer: {result['reason']}"])])

    return "".join(map(line, results)).encode()


def as_csv_header(header: list[str], top: int) -> bytes:
    added = [f"{kind}_{place + 1}" for place in range(top) for kind in ("label", "probability")]
    added.append("reason")
    while set(added) & set(header):
        added = [f"seqloom_{name}" for name in added]
    return _as_csv([[*map(as_spreadsheet_text, header), *added]])


def as_csv_rows(rows: list[list[str]], results: list[Classification], top: int) -> bytes:
    def extended(cells: list[str], result: Classification) -> list[str]:
        added = []
        for entry in result["labels"]:
            added += [_label_cell(entry["label"]), f"{entry['probability']:.6f}"]
        added += [""] * (2 * top - len(added))
        return [*map(as_spreadsheet_text, cells), *added, result.get("reason", "")]

    return _as_csv(map(extended, rows, results))


def _as_csv(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
