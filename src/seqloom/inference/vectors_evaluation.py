"""Word vectors against public judgements of similarity, and analogies. All of them are English."""

import math
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqloom.inference.word_vectors import WordVectors
from seqloom.storage.word_pairs import read_scored_pairs
from seqloom.vectors.search import unit

ANALOGY_WORDS = 30_000  # the commonest, for the questions and the answers
FEWEST_COVERED = 10  # pairs or questions, below which there is no score
_SIMILARITY_WORDS = 300_000
_GENSIM_SETS = Path(str(files("gensim"))) / "test" / "test_data"
_SAMPLES = (
    "king",
    "france",
    "dog",
    "music",
    "computer",
    "three",
    "walked",
    "happy",
    "red",
    "water",
)
_NEIGHBOURS, _COMPARED_WORDS = 6, 1000
_UNDERTRAINED_COSINE = 0.8
_Z = 1.96


def evaluate(vectors: WordVectors, rare_words: Path | None) -> dict[str, Any]:
    sets = {
        "wordsim353": _GENSIM_SETS / "wordsim353.tsv",
        "rare_words": rare_words,
        "simlex999": _GENSIM_SETS / "simlex999.txt",
    }
    mean = unit(vectors.matrix[:ANALOGY_WORDS]).mean(axis=0)
    return {
        "mean_cosine": float(mean @ mean),
        "similarity": {name: path and score_pairs(vectors, path) for name, path in sets.items()},
        "analogies": {
            kind: _analogies(vectors, questions)
            for kind, questions in _questions(_GENSIM_SETS / "questions-words.txt").items()
        },
    }


def advice(scores: dict[str, Any]) -> str:
    if scores["mean_cosine"] < _UNDERTRAINED_COSINE:
        return ""
    return (
        f"The vectors all point nearly one way (mean cosine {scores['mean_cosine']:.2f}), so they "
        "have learned little. Train for more epochs, or on more text."
    )


def agreement(first: WordVectors, second: WordVectors) -> float:
    """How alike two runs find the commonest words, in any language: the cosines' correlation."""
    cosines = []
    for vectors in (first, second):
        points = unit(vectors.matrix[:_COMPARED_WORDS])
        cosines.append((points @ points.T)[np.triu_indices(len(points), 1)])
    return float(np.corrcoef(cosines)[0, 1])


def sample_neighbours(vectors: WordVectors) -> pd.DataFrame:
    """A few words, each followed by its neighbours, and where they lie in their best plane."""
    words = [vectors.words[at] for at in vectors.find(_SAMPLES).indexes if at is not None]
    if len(words) < len(_SAMPLES) // 2:  # not English: take frequent words, but not the top ones
        last = min(3000, len(vectors.words) // 2)
        ranks = np.unique(np.linspace(last // 10, last, len(_SAMPLES)).astype(int))
        words = [vectors.words[rank] for rank in ranks]
    rows = [
        (word, neighbour, cosine)
        for word, ranking in zip(words, vectors.neighbours(words, _NEIGHBOURS), strict=True)
        for neighbour, cosine in [(word, 1.0), *ranking]
    ]
    table = pd.DataFrame(rows, columns=["word", "neighbour", "cosine"])
    points = unit(vectors.lookup(table["neighbour"]))
    directions, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    x, y = (directions * lengths).T[:2]
    return table.assign(x=x, y=y)


def score_pairs(vectors: WordVectors, path: Path, encoding: str | None = None) -> dict[str, Any]:
    """Spearman's rho, on the pairs whose words are in the vocabulary in any letter case."""
    pairs = read_scored_pairs(path, encoding)
    words = vectors.words[:_SIMILARITY_WORDS]
    known = {word.upper(): place for place, word in reversed(list(enumerate(words)))}
    found = [(known.get(a.upper()), known.get(b.upper()), score) for a, b, score in pairs]
    found = [each for each in found if None not in each]
    covered = len(found)
    scores = _coverage(len(pairs), covered) | {"spearman": None, "interval": None}
    if covered >= FEWEST_COVERED:
        first, second, judged = map(list, zip(*found, strict=True))
        cosines = (unit(vectors.matrix[first]) * unit(vectors.matrix[second])).sum(axis=1)
        rho = float(pd.DataFrame({"a": judged, "b": cosines}).corr("spearman").to_numpy()[0, 1])
        if math.isfinite(rho):
            # Fisher's transform, with Fieller's variance for ranks.
            centre = math.atanh(np.clip(rho, -0.9999, 0.9999))
            ends = centre + _Z * math.sqrt(1.06 / (covered - 3)) * np.array([-1, 1])
            scores |= {"spearman": rho, "interval": np.tanh(ends).tolist()}
    return scores


def _analogies(vectors: WordVectors, questions: list[list[str]]) -> dict[str, Any]:
    """gensim's rule, in batches: its own loop would take as long as the training."""
    known = {word.casefold(): word for word in reversed(vectors.words[:ANALOGY_WORDS])}
    asked = [[known[word] for word in words] for words in questions if set(words) <= known.keys()]
    scores = _coverage(len(questions), len(asked)) | {"accuracy": None}
    if len(asked) >= FEWEST_COVERED:
        answers = vectors.analogies([words[:3] for words in asked], top=1, among=ANALOGY_WORDS)
        right = sum(
            word.casefold() == words[3].casefold()
            for words, best in zip(asked, answers, strict=True)
            for word, _ in best
        )
        scores["accuracy"] = right / len(asked)
    return scores


def _questions(path: Path) -> dict[str, list[list[str]]]:
    kinds: dict[str, list[list[str]]] = {"semantic": [], "syntactic": []}
    for section in path.read_text("utf-8").casefold().split(": ")[1:]:
        title, *lines = section.splitlines()
        kinds["syntactic" if title.startswith("gram") else "semantic"] += map(str.split, lines)
    return kinds


def _coverage(items: int, covered: int) -> dict[str, Any]:
    return {"items": items, "covered": covered, "coverage": covered / max(items, 1)}
