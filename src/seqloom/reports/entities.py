"""The report of an entity tagger."""

import json
from typing import Any

import pandas as pd

from seqloom.reports import plots
from seqloom.reports.page import Passage, Section, render_page
from seqloom.reports.sections import dropped_section, origin, score_table

_SCORES = {"f1": ("F1", 3), "precision": ("precision", 3), "recall": ("recall", 3)}
_SHOWN, _LONGEST_SHOWN = 12, 150


def tagger_report(metrics: dict[str, Any], predictions: pd.DataFrame, dropped: pd.DataFrame) -> str:
    scores = {
        "this model, test": metrics["test"],
        "jieba's tags, test": metrics["jieba_baseline"],
        "this model, validation": metrics["validation"],
    }
    types = [
        {"type": kind, "entities": row["entities"]}
        | {key: value for key, value in shown.items() if key not in ("", "rows")}
        | {"jieba's F1": row["jieba_f1"]}
        for (kind, row), shown in zip(
            metrics["types"].items(), score_table(metrics["types"], _SCORES), strict=True
        )
    ]
    test = predictions[predictions["part"] == "test"]
    is_right = test["label"] == test["found"]
    unseen, training = metrics["unseen_names"], metrics["training"]
    sections = [
        Section(
            "Scores",
            "An entity counts only with its exact span and type. 95% confidence intervals are in "
            "brackets. The baseline reads jieba's tags nr, ns and nt as PER, LOC and ORG. Of the "
            f"{metrics['test']['entities']:,} test entities, {unseen['entities']:,} are names that "
            f"training lacks, and {unseen['recall']:.1%} of those were found.",
            [score_table(scores, _SCORES)],
        ),
        Section("Each type", "On the test sentences.", [types]),
        Section(
            "Examples",
            "Test sentences in which all was found rightly, picked at random.",
            passages=[
                _marked(row["text"], row["found"])
                for row in _some(test[is_right & (test["label"] != "[]")])
            ],
        ),
        Section(
            "Mistakes",
            f"{(~is_right).sum():,} test sentences have one. These are picked at random.",
            passages=[
                [(f"{caption}: ", ""), *_marked(row["text"], row[column])]
                for row in _some(test[~is_right])
                for caption, column in (("true", "label"), ("found", "found"))
            ],
        ),
        Section(
            "Loss and F1",
            f"Epoch {training['best_epoch']} had the highest validation F1, and is the one kept.",
            picture=plots.curves({metrics["model"]: training["history"]}),
        ),
        dropped_section(metrics["rows"], dropped),
    ]
    return render_page(f"seqloom: {metrics['model']}", origin(metrics), sections)


def _some(rows: pd.DataFrame) -> list[Any]:
    short = rows[rows["text"].str.len() <= _LONGEST_SHOWN]
    rows = short if len(short) else rows.head(2)
    return rows.sample(min(_SHOWN, len(rows)), random_state=0).to_dict("records")


def _marked(text: str, spans: str) -> Passage:
    pieces, done = [], 0
    for start, end, kind in json.loads(spans):
        pieces += [(text[done:start], ""), (text[start:end], kind)]
        done = end
    return [*pieces, (text[done:], "")]
