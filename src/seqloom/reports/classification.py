"""The reports of a classifier, and of several compared."""

from typing import Any

import pandas as pd

from seqloom.reports import plots
from seqloom.reports.page import Section, render_page
from seqloom.reports.sections import dropped_section, origin, score_table, shortened

_SHOWN_ROWS, _SHOWN_LENGTH = 25, 200
_SHOWN_LABELS = 30
_LABEL_HEADINGS = {"training_rows": "training rows", "rows": "test rows", "f1": "F1"}
_SCORES = {"accuracy": ("accuracy", 3), "macro_f1": ("macro-F1", 3), "top3": ("top 3", 3)}


def classifier_report(
    metrics: dict[str, Any], predictions: pd.DataFrame, dropped: pd.DataFrame
) -> str:
    training = metrics["training"]
    scores = {
        "this model, test": metrics["test"],
        "majority baseline, test": metrics["majority_baseline"],
        "this model, validation": metrics["validation"],
    }
    # With three labels or fewer, any model has the right one in its top 3.
    columns = {k: v for k, v in _SCORES.items() if k != "top3" or len(metrics["labels"]) > 3}
    sections = [
        Section(
            "Scores",
            "95% confidence intervals are in brackets. The baseline always answers with the "
            "commonest training labels. Tune on validation; test is for reporting.",
            [score_table(scores, columns)],
        ),
        Section(
            "Each label",
            "On the test rows. A score from a handful of rows says little.",
            [
                [
                    {"label": label} | {_LABEL_HEADINGS.get(k, k): v for k, v in row.items()}
                    for label, row in metrics["labels"].items()
                ]
            ],
        ),
        _confusion_section(metrics["confusion"]),
        Section(
            "Loss and accuracy",
            f"Of the trained network alone. Epoch {training['best_epoch']} had the lowest "
            "validation loss, and is the one kept. The table has each member of the model by "
            "itself on the validation rows, and its weight in the whole.",
            [[{"member": name} | row for name, row in metrics["members"].items()]],
            plots.curves({metrics["model"]: training["history"]}),
        ),
        Section(
            "Calibration",
            "Test rows, grouped by the probability of their best label. On the dashed line, "
            "answers given 0.8 are right 80% of the time. The mean distance from it is "
            f"{metrics['test']['calibration_error']:.3f}.",
            picture=plots.reliability(metrics["calibration"]),
        ),
        _mistakes_section(predictions),
        dropped_section(metrics["rows"], dropped),
    ]
    if "corpus" in metrics:
        from seqloom.reports.corpus import corpus_sections  # names does not wait for wordcloud

        sections[1:1] = corpus_sections(metrics["corpus"])
    return render_page(f"seqloom: {metrics['model']}", origin(metrics), sections)


def comparison_report(metrics: dict[str, Any]) -> str:
    runs = metrics["runs"]
    costs = [
        {
            "model": name,
            "trained weights": run["training"]["weights"],
            "seconds": f"{run['training']['seconds']:.1f}",
            "best epoch": run["training"]["best_epoch"],
        }
        for name, run in runs.items()
    ]
    sections = [
        Section(
            "Curves",
            "Each recurrent encoder alone, with the same rows, sizes, schedule and seed.",
            [costs],
            plots.curves({name: run["training"]["history"] for name, run in runs.items()}),
        ),
        *(
            Section(
                f"Scores on {part}",
                f"{use} 95% confidence intervals are in brackets.",
                [score_table({name: run[part] for name, run in runs.items()}, _SCORES)],
            )
            for part, use in (("validation", "Choose by these."), ("test", "Report these."))
        ),
    ]
    return render_page(f"seqloom: {', '.join(runs)}", f"Data: {metrics['data']}.", sections)


def _confusion_section(confusion: dict[str, Any]) -> Section:
    labels = confusion["labels"]
    counts = pd.DataFrame(confusion["counts"], index=labels, columns=[*labels, "(no answer)"])
    note = "Test rows. The colour is the share of the true label's rows."
    shown = counts.index.isin(counts.sum(axis=1).nlargest(_SHOWN_LABELS).index)
    if not shown.all():
        note += f" These are the {_SHOWN_LABELS} commonest labels; metrics.json has them all."
    counts = counts.loc[shown, [*shown, counts.iloc[:, -1].any()]]
    counts = counts.rename(index=shortened, columns=shortened)
    return Section("Confusion matrix", note, picture=plots.confusion_matrix(counts))


def _mistakes_section(predictions: pd.DataFrame) -> Section:
    test = predictions[predictions["part"] == "test"]
    wrong = test[test["label"] != test["first"]].nlargest(_SHOWN_ROWS, "probability")
    listed = set(zip(test["text"], test["label"], strict=True))
    rows = [
        {
            "text": shortened(row["text"], _SHOWN_LENGTH),
            "label": row["label"],
            "predicted": row["first"],
            "probability": row["probability"],
            "": "listed under both" if (row["text"], row["first"]) in listed else "",
        }
        for row in wrong.to_dict("records")
    ]
    note = "The wrong test answers with the highest probability." if rows else "There were none."
    return Section("Worst mistakes", note, [rows])
