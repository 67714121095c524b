"""The reports of a translator, and of several kinds of attention compared."""

from typing import Any

import pandas as pd

from seqloom.reports import plots
from seqloom.reports.page import Section, Table, render_page
from seqloom.reports.sections import dropped_section, origin, score_table

_SCORES = {"bleu": ("BLEU", 1), "chrf": ("chrF", 1), "exact_match": ("exact match", 4)}
_SHOWN_ROWS = 20


def translator_report(
    metrics: dict[str, Any], translations: pd.DataFrame, dropped: pd.DataFrame
) -> str:
    training, targets = metrics["training"], metrics["test_targets"]
    test = translations[translations["part"] == "test"]
    wrong, search = test[~test["exact"]], metrics["search"]
    searched = {
        "greedy": "Search was greedy.",
        "beam": f"Search had a beam of {search['beam']}.",
        "exhaustive": "Search was exhaustive, but hit its budget on "
        f"{metrics['test']['budget_exceeded']:,} test sources, whose answers are not proved best.",
    }[search["method"]]
    sections = [
        Section(
            "Scores",
            "A row is one source, with all its translations as references. 95% confidence "
            "intervals are in brackets. Tune on validation; test is for reporting. "
            f"{searched} "
            f"The length limit cut {metrics['test']['truncated']:,} test translations. "
            f"No test source is in training, but {targets['in_training']:,} of the "
            f"{targets['all']:,} test targets are, as translations of other sources.",
            [
                score_table({part: metrics[part] for part in ("test", "validation")}, _SCORES),
                [
                    {"score": _SCORES[k][0], "sacreBLEU": v}
                    for k, v in metrics["signatures"].items()
                ],
            ],
        ),
        Section(
            "By length",
            "Test sources, in groups of about equal size.",
            [
                [
                    {"characters": f"{row['shortest']}–{row['longest']}", "rows": row["rows"]}
                    | {name: f"{row[key]:.{digits}f}" for key, (name, digits) in _SCORES.items()}
                    for row in metrics["by_length"]
                ]
            ],
        ),
        Section(
            "Curves",
            f"Epoch {training['best_epoch']} had the lowest validation loss, and is the one kept. "
            "The loss includes any label smoothing, and in training any dropout. "
            f"{training['weights']:,} weights took {training['steps']:,} steps and "
            f"{training['seconds']:,.0f} s on the {training['pairs']:,} training pairs that fit "
            "text.max_length.",
            picture=plots.curves({metrics["model"]: training["history"]}),
        ),
        *_attention_sections(metrics["attention"]),
        Section("Sample translations", "Drawn at random from test.", [_examples(test)]),
        Section(
            "Least sure, and unlike every reference",
            "The lowest scores in test." if len(wrong) else "Every test translation is exact.",
            [_examples(wrong.nsmallest(_SHOWN_ROWS // 2, "score"))],
        ),
        dropped_section(metrics["rows"], dropped),
    ]
    return render_page(f"seqloom: {metrics['model']}", origin(metrics), sections)


def attention_report(metrics: dict[str, Any]) -> str:
    runs = metrics["runs"]
    first = next(iter(runs.values()))
    table = [
        {"attention": name.replace("_", " ")}
        | {method: f"{row['exact_match']:.4f}" for method, row in run["searches"].items()}
        | {f"{m} misses": run["searches"][m]["missed_best"] for m in ("greedy", "beam")}
        | {"unproved": run["budget_exceeded"], "training, s": f"{run['training']['seconds']:.1f}"}
        for name, run in runs.items()
    ]
    seconds = {
        method: f"{sum(run['searches'][method]['seconds'] for run in runs.values()):.1f}"
        for method in first["searches"]
    }
    soft = {name: run for name, run in runs.items() if not name.endswith(("_argmax", "_sample"))}
    sections = [
        Section(
            "Exact match, by attention and search",
            f"On {first['sources']:,} test sources, with the same sizes, schedule and seed. "
            "Weights are soft unless marked argmax or sample. A miss is an answer that the model "
            "itself scores lower than the one that exhaustive search proves best, right or wrong. "
            "Unproved counts the sources on which exhaustive search hit its budget. If every "
            "model gets everything right, run again with a smaller dates.model.width, such as 8.",
            [table],
        ),
        Section("Seconds of search", "Summed over all the models.", [[seconds]]),
        Section(
            "Curves",
            "Of the models with soft weights.",
            picture=plots.curves({name: run["training"]["history"] for name, run in soft.items()}),
        ),
        Section(
            "Where each model looks",
            "On one test source. Each row is the weights with which one token was written.",
            picture=plots.attention_maps(
                {name: run["attention"][0] for name, run in runs.items() if run["attention"]}
            ),
        ),
    ]
    return render_page("seqloom: attention and search", f"Data: {metrics['data']}.", sections)


def _attention_sections(alignments: list[dict[str, Any]]) -> list[Section]:
    if not alignments:
        return []
    note = (
        "Each row is the weights on the source with which one token was written. For a "
        "Transformer, they are the mean over the last layer's heads."
    )
    maps = {str(number): found for number, found in enumerate(alignments, start=1)}
    return [Section("Attention", note, picture=plots.attention_maps(maps))]


def _examples(rows: pd.DataFrame) -> Table:
    drawn = rows.sample(_SHOWN_ROWS, random_state=0) if len(rows) > _SHOWN_ROWS else rows
    return [
        {
            "source": row["text"],
            "translation": row["translation"],
            "references": " | ".join(row["references"][:2]),
            "score": row["score"],
        }
        for row in drawn.to_dict("records")
    ]
