"""Scoring a classifier on labelled rows, through the same calls that users make."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from seqloom.inference.classifier import TextClassifier
from seqloom.metrics import classification as scores
from seqloom.text.split import TEST, TRAIN, VALIDATION

_PLACES = ["first", "second", "third"]


def evaluate(classifier: TextClassifier, rows: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores on a split table's held-out rows, and the answer to each of those rows."""
    labels, rows = _numbered(classifier, rows)
    parts = {part: rows[rows["part"] == part] for part in (TRAIN, VALIDATION, TEST)}
    predicted = {
        part: _predict(classifier, parts[part], len(labels)) for part in (VALIDATION, TEST)
    }

    test = predicted[TEST]
    training_counts = np.bincount(parts[TRAIN]["truth"], minlength=len(labels))
    matrix = scores.confusion(test, len(labels))
    by_label = scores.per_class(matrix, labels)
    metrics = {
        TEST: scores.score(test, len(labels)),
        VALIDATION: scores.score(predicted[VALIDATION], len(labels)),
        "majority_baseline": scores.score(
            scores.majority_baseline(test.truth, training_counts), len(labels)
        ),
        "labels": {
            label: {"training_rows": count} | by_label[label]
            for label, count in zip(labels, training_counts.tolist(), strict=True)
        },
        "members": _member_scores(classifier, parts[VALIDATION]),
        "calibration": scores.calibration(test),
        "confusion": {"labels": labels, "counts": matrix.tolist()},
    }
    names = np.array([*labels, ""], dtype=object)
    answers = [
        parts[part][["text", "label", "part"]].assign(
            **dict(zip(_PLACES, names[answer.top.T], strict=False)), probability=answer.confidence
        )
        for part, answer in predicted.items()
    ]
    return metrics, pd.concat(answers, ignore_index=True)


def score_rows(classifier: TextClassifier, rows: pd.DataFrame) -> dict[str, Any]:
    labels, rows = _numbered(classifier, rows)
    predicted = _predict(classifier, rows, len(labels))
    by_label = scores.per_class(scores.confusion(predicted, len(labels)), labels)
    return {TEST: scores.score(predicted, len(labels)), "labels": by_label}


def _numbered(classifier: TextClassifier, rows: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """Labels that training lacks come last: they can be true, but are never predicted."""
    labels = classifier.labels + sorted(set(rows["label"].unique()) - set(classifier.labels))
    return labels, rows.assign(truth=pd.Index(labels).get_indexer(pd.Index(rows["label"])))


def _predict(classifier: TextClassifier, rows: pd.DataFrame, no_answer: int) -> scores.Predictions:
    probabilities = classifier.probabilities(rows["text"].tolist()).astype(np.float64)
    top = np.argsort(-probabilities, axis=1, kind="stable")[:, : len(_PLACES)]
    top[~probabilities.any(axis=1)] = no_answer
    return scores.Predictions(rows["truth"].to_numpy(), top, probabilities.max(axis=1))


def _member_scores(classifier: TextClassifier, rows: pd.DataFrame) -> dict[str, dict[str, float]]:
    ensemble = classifier.ensemble
    members = ensemble.member_scores(classifier.vocabulary.encode(rows["normalised"].tolist()))
    best = (members + ensemble.log_shares[:, None]).argmax(dim=1)  # [rows, members + 1]
    accuracies = (best == torch.tensor(rows["truth"].to_numpy())[:, None]).double().mean(dim=0)
    return {
        name: {"accuracy": float(accuracies[index]), "weight": float(ensemble.weights[index])}
        for index, name in enumerate(ensemble.member_names)
    }
