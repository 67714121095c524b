"""The parts that the reports of all tasks share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from seqloom.reports.page import Section, Table


def origin(metrics: dict[str, Any]) -> str:
    line = f"Version {metrics['version']}, seed {metrics['seed']}. Data: {metrics['data']}."
    if start := metrics.get("start_from"):
        line += f" Started from {start['name']} {start['version']}."
    if augmented := metrics.get("augmented"):
        line += f" Training also had {augmented['used']:,} back-translated variants."
    return line


def shortened(label: str, length: int = 20) -> str:
    printable = "".join(character if character.isprintable() else " " for character in label)
    return printable if len(printable) <= length else printable[: length - 1] + "…"


def score_table(
    scores: Mapping[str, Mapping[str, Any]], columns: Mapping[str, tuple[str, int]]
) -> Table:
    """`columns` gives each score's heading and decimals."""
    return [
        {"": name, "rows": row["rows"]}
        | {
            heading: "{0:.{n}f} ({1:.{n}f}–{2:.{n}f})".format(row[key], *row["intervals"][key], n=n)
            for key, (heading, n) in columns.items()
        }
        for name, row in scores.items()
    ]


def dropped_section(rows: dict[str, Any], dropped: pd.DataFrame) -> Section:
    examples = dropped.drop_duplicates(["reason", "text"]).groupby("reason").head(5)
    examples = examples.assign(text=examples["text"].str.slice(0, 80)).sort_values(
        "reason", kind="stable"
    )
    return Section(
        "Rows dropped",
        "Of {read:,} rows read, {train:,} went to training, {validation:,} to validation and "
        "{test:,} to test. ".format(**rows)
        + f"The dataset dropped_rows has the {len(dropped):,} that were dropped before training.",
        [
            [{"reason": reason, "rows": count} for reason, count in rows["dropped"].items()],
            [
                {str(key): value for key, value in row.items()}
                for row in examples.to_dict("records")
            ],
        ],
    )
