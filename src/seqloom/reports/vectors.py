"""The report on word vectors."""

from typing import Any

import pandas as pd

from seqloom.inference.vectors_evaluation import ANALOGY_WORDS, FEWEST_COVERED, advice
from seqloom.reports import plots
from seqloom.reports.page import Section, render_page
from seqloom.reports.sections import origin

_SETS = {
    "wordsim353": "WordSim-353",
    "rare_words": "Rare Words",
    "simlex999": "SimLex-999",
    "semantic": "semantic (Paris : France)",
    "syntactic": "syntactic (walk : walked)",
}


def vectors_report(metrics: dict[str, Any], neighbours: pd.DataFrame) -> str:
    sections = [
        Section(
            "Similarity",
            "Spearman's rank correlation between cosines and people's judgements, with its 95% "
            "interval. Only pairs of two vocabulary words count, so compare models at like "
            f"coverage. The sets are English; under {FEWEST_COVERED} pairs give no score. They are "
            "by Finkelstein et al. (2002), Luong et al. (2013) and Hill et al. (2015).",
            [[_row(name, s, "pairs", "spearman") for name, s in metrics["similarity"].items()]],
        ),
        Section(
            "Analogies",
            "The share of questions (Mikolov et al., 2013) whose nearest word is the right one. "
            f"Questions and answers are limited to the {ANALOGY_WORDS:,} commonest words.",
            [[_row(name, s, "questions", "accuracy") for name, s in metrics["analogies"].items()]],
        ),
        Section(
            "Neighbours",
            f"The nearest words by cosine. {advice(metrics)}",
            [
                [
                    {"word": word, "neighbours": _listed(group.iloc[1:])}
                    for word, group in neighbours.groupby("word", sort=False)
                ]
            ],
        ),
        Section(
            "Map",
            "The same words on their first two principal components. Two dimensions lose much: "
            "groups that overlap here may be far apart.",
            picture=plots.word_map(neighbours),
        ),
        _run_section(metrics),
    ]
    return render_page(f"{metrics['model']}: word vectors", origin(metrics), sections)


def _row(name: str, scores: dict[str, Any] | None, items: str, score: str) -> dict[str, object]:
    if scores is None:
        return {"": _SETS[name], score: None, f"{items} covered": "the set was not downloaded"}
    value = scores[score]
    if scores.get("interval"):
        value = "{:.3f} ({:.3f}–{:.3f})".format(value, *scores["interval"])
    covered = "{covered:,} of {items:,} ({coverage:.0%})".format(**scores)
    return {"": _SETS[name], score: value, f"{items} covered": covered}


def _listed(neighbours: pd.DataFrame) -> str:
    pairs = zip(neighbours["neighbour"], neighbours["cosine"], strict=True)
    return ", ".join(f"{word} {cosine:.2f}" for word, cosine in pairs)


def _run_section(metrics: dict[str, Any]) -> Section:
    corpus, training, shape = metrics["corpus"], metrics["training"], metrics["architecture"]
    facts = {
        "words in the corpus": corpus["words"],
        "distinct words": corpus["distinct_words"],
        "vocabulary": corpus["vocabulary"],
        "share of the corpus in the vocabulary": corpus["words_in_vocabulary"] / corpus["words"],
        "cut into words by": "{words}; segmenter: {segmenter}".format(**corpus["text"])
        + ("; lower case" if corpus["text"]["lowercase"] else ""),
        "model": "{architecture}, {dimensions} dimensions, ".format(**shape)
        + ("with subwords" if shape["subwords"] else "no subwords"),
        "epochs": training["steps"],
        "seconds of training": f"{training['seconds']:,.1f}",
        "words a second": training["words_per_second"],
    }
    table = [{"": name, "this run": value} for name, value in facts.items()]
    return Section("Corpus and training", training["repeatability"], [table])
