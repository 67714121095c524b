"""Scoring a translator as users call it: whole texts in, detokenised text out."""

import time
from typing import Any, get_args

import numpy as np
import pandas as pd

from seqloom.inference.translator import Translated, Translator
from seqloom.metrics.translation import Scorer, bleu_tokeniser, exact_matches
from seqloom.parameters import Search
from seqloom.text.split import TEST, TRAIN, VALIDATION

_LENGTH_GROUPS = 5
_HEAT_MAPS = 3
_ROUNDING = 1e-4  # scores this close are the same sequence, or a tie


def evaluate(translator: Translator, rows: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, and a table of each held-out source with its references and translation."""
    held_out = _by_source(rows[rows["part"] != TRAIN])
    results = translator.translate(held_out["text"].tolist())
    held_out["translation"] = _best_texts(results)
    held_out["score"] = [result["translations"][0]["score"] for result in results]
    held_out["truncated"] = ["truncated" in result["translations"][0] for result in results]
    held_out["budget_exceeded"] = ["budget_exceeded" in result for result in results]
    held_out["exact"] = exact_matches(held_out["translation"], held_out["references"])

    test, validation = (held_out[held_out["part"] == part] for part in (TEST, VALIDATION))
    tokeniser = bleu_tokeniser(test["references"].tolist())
    on_test, on_validation = (
        Scorer(part["translation"].tolist(), part["references"].tolist(), tokeniser)
        for part in (test, validation)
    )
    trained_targets = set(rows.loc[rows["part"] == TRAIN, "target"].tolist())
    targets = {target for references in test["references"] for target in references}
    middling = test.iloc[np.argsort(test["text"].str.len(), kind="stable")]["text"].tolist()
    shown = middling[len(middling) // 4 :: -(-len(middling) // 4)][:_HEAT_MAPS]
    return {
        "search": translator.defaults.model_dump(),
        TEST: on_test.scores_with_intervals()
        | {flag: int(test[flag].sum()) for flag in ("truncated", "budget_exceeded")},
        VALIDATION: on_validation.scores_with_intervals(),
        "signatures": on_test.signatures,
        "by_length": _by_length(test["text"], on_test),
        "test_targets": {"all": len(targets), "in_training": len(targets & trained_targets)},
        "attention": [found for text in shown for found in translator.attention(text)[:1]],
    }, held_out


def score_rows(translator: Translator, rows: pd.DataFrame) -> dict[str, Any]:
    test = _by_source(rows.assign(part=TEST))
    references = test["references"].tolist()
    translations = _best_texts(translator.translate(test["text"].tolist()))
    scorer = Scorer(translations, references, bleu_tokeniser(references))
    return {TEST: scorer.scores_with_intervals(), "signatures": scorer.signatures}


def compare_searches(translator: Translator, rows: pd.DataFrame) -> dict[str, Any]:
    """Each search on the test sources. A miss is a score under that of the proved best sequence."""
    test = _by_source(rows[rows["part"] == TEST])
    results, seconds = {}, {}
    for method in get_args(Search):
        started = time.perf_counter()
        results[method] = translator.translate(test["text"].tolist(), method)
        seconds[method] = time.perf_counter() - started
    scores = {
        method: np.array([result["translations"][0]["score"] for result in found])
        for method, found in results.items()
    }
    searches = {
        method: {
            "exact_match": float(exact_matches(_best_texts(found), test["references"]).mean()),
            "missed_best": int((scores[method] < scores["exhaustive"] - _ROUNDING).sum()),
            "seconds": round(seconds[method], 3),
        }
        for method, found in results.items()
    }
    unproved = sum("budget_exceeded" in result for result in results["exhaustive"])
    return {
        "sources": len(test),
        "budget_exceeded": unproved,
        "searches": searches,
        "attention": translator.attention(test["text"].iloc[len(test) // 2]),
    }


def _by_source(rows: pd.DataFrame) -> pd.DataFrame:
    grouped = rows.groupby("normalised")
    table = grouped.agg(text=("text", "min"), part=("part", "first"))
    references: dict[str, list[str]] = {}
    for source, target in zip(rows["normalised"].tolist(), rows["target"].tolist(), strict=True):
        references.setdefault(source, []).append(target)
    table["references"] = pd.Series(references)
    return table.reset_index(drop=True)


def _best_texts(results: list[Translated]) -> list[str]:
    return [result["translations"][0]["text"] for result in results]


def _by_length(texts: "pd.Series[str]", scorer: Scorer) -> list[dict[str, Any]]:
    """Groups of about equal size, by the source's characters, which every script has."""
    lengths = texts.str.len().to_numpy()
    edges = np.quantile(lengths, np.arange(1, _LENGTH_GROUPS) / _LENGTH_GROUPS)
    groups = np.searchsorted(edges, lengths)
    return [
        {"shortest": int(lengths[rows].min()), "longest": int(lengths[rows].max())}
        | scorer.scores(rows)
        for rows in (np.flatnonzero(groups == group) for group in np.unique(groups))
    ]
