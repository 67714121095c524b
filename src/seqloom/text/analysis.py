"""What is in a corpus of segmented texts, as plain data."""

import math
from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from seqloom.text.features import MIN_WORD_COUNT
from seqloom.text.overlap import repeats_and_overlap
from seqloom.text.segmenting.segmenter import Segmenter
from seqloom.text.segmenting.tags import ADJECTIVES
from seqloom.text.split import TRAIN
from seqloom.text.stop_words import STOP_WORDS

ALL_TEXTS = "all texts"
MOST_LABELS = 20  # that get a closer look
_WORDS, _DISTINCTIVE_WORDS, _BINS = 100, 15, 40
_SKEWED = 1.5  # the commonest label's rows over the rarest's
_PRIOR_TEXTS = 100  # how strongly a word's share in a label is drawn towards that in the corpus
_TEXTS_AT_ONCE = 16_384


def segmented(rows: pd.DataFrame, segmenter: Segmenter) -> pd.DataFrame:
    """Add each text's `words` and `adjectives`, with spaces between them."""
    texts = rows["normalised"].tolist()
    words: list[str] = []
    adjectives: list[str] = []
    is_adjective = np.array([tag in ADJECTIVES for tag in segmenter.tags])
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = texts[start : start + _TEXTS_AT_ONCE]
        words += map(" ".join, segmenter.words(chunk))
        tagged = segmenter.cut(chunk, tagging=True)
        chosen = tagged.keep(is_adjective[tagged.tags])
        adjectives += map(" ".join, chosen.by_text(chosen.words(chunk)))
    return rows.assign(words=words, adjectives=adjectives)


def analyse(rows: pd.DataFrame, dropped: pd.DataFrame, coverage: float) -> dict[str, Any]:
    """Of `segmented` rows. The length and the vocabulary come from the training part."""
    is_labelled = bool((rows["label"] != "").any())
    sizes = rows["label"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    groups = {str(k) or ALL_TEXTS: rows[rows["label"] == k] for k in sizes.index[:MOST_LABELS]}
    is_training = rows["part"] == TRAIN
    train = rows[is_training] if is_training.any() else rows
    everywhere = _counts(rows["words"], once_a_text=True)
    return {
        "rows": {
            "read": len(rows) + len(dropped),
            "distinct": len(rows),
            "dropped": dropped["reason"].value_counts().to_dict(),
        },
        "balance": _balance(sizes) if is_labelled else None,
        "length": _lengths(rows, train, groups, coverage),
        "vocabulary": _vocabulary(rows, train, rows[~is_training]),
        "frequent_words": _commonest(rows["words"]),
        "labels": {
            label: {
                "words": _commonest(group["words"]),
                "adjectives": _commonest(group["adjectives"]),
                "distinctive": _distinctive(group, everywhere, len(rows)),
            }
            for label, group in groups.items()
        },
        "repeats": repeats_and_overlap(rows, dropped),
    }


def covering_length(rows: pd.DataFrame, coverage: float) -> int:
    return int(np.quantile(rows["normalised"].str.len(), coverage, method="inverted_cdf"))


def _balance(sizes: "pd.Series[int]") -> dict[str, Any]:
    ratio, share = sizes.max() / sizes.min(), sizes.max() / sizes.sum()
    advice = None
    if len(sizes) == 1:
        advice = "All texts have one label, so no classifier can be trained."
    elif ratio >= _SKEWED:
        advice = (
            f"The labels are skewed: {sizes.index[0]!r} has {ratio:.1f} times the rows of "
            f"{sizes.index[-1]!r}, and always answering it would be right {share:.0%} of the time. "
            "Judge a model by macro-F1 and each label's recall. If the rarer labels matter as "
            "much, set model.balance_labels=true, or collect more of them."
        )
    return {"counts": sizes.to_dict(), "ratio": float(ratio), "advice": advice}


def _lengths(
    rows: pd.DataFrame, train: pd.DataFrame, groups: dict[str, pd.DataFrame], coverage: float
) -> dict[str, Any]:
    """In characters."""
    covering = covering_length(train, coverage)
    lengths = rows["normalised"].str.len()
    edges = np.unique(np.geomspace(lengths.min(), lengths.max() + 1, _BINS + 1).round())

    def described(own: "pd.Series[int]") -> dict[str, Any]:
        return {
            "median": float(own.median()),
            "mean": float(own.mean()),
            "longest": int(own.max()),
            "truncated": float((own > covering).mean()),
            "histogram": np.histogram(own, edges)[0].tolist(),
        }

    return {
        "coverage": coverage,
        "characters": covering,
        "edges": edges.tolist(),
        "labels": {label: described(lengths[group.index]) for label, group in groups.items()},
    }


def _vocabulary(rows: pd.DataFrame, train: pd.DataFrame, held_out: pd.DataFrame) -> dict[str, Any]:
    everywhere, trained, asked = (_counts(part["words"]) for part in (rows, train, held_out))

    def share_below(count: int) -> float | None:
        missing = sum(times for word, times in asked.items() if trained[word] < count)
        return missing / asked.total() if asked else None

    return {
        "tokens": everywhere.total(),
        "distinct": len(everywhere),
        "in_training": len(trained),
        "kept": sum(count >= MIN_WORD_COUNT for count in trained.values()),
        "unseen_rate": share_below(1),
        "out_of_vocabulary_rate": share_below(MIN_WORD_COUNT),
    }


def _commonest(texts: "pd.Series[str]") -> dict[str, int]:
    counted = _counts(texts).most_common()
    return dict([(w, n) for w, n in counted if w not in STOP_WORDS and _is_word(w)][:_WORDS])


def _distinctive(group: pd.DataFrame, everywhere: Counter[str], total: int) -> list[dict[str, Any]]:
    """By the z-score of the log-odds that a text has the word, under this label and the others."""
    own = _counts(group["words"], once_a_text=True)
    words = [word for word, count in own.items() if count > 1 and _is_word(word)]
    if not words or len(group) == total:
        return []
    inside, anywhere = (np.array([counts[word] for word in words]) for counts in (own, everywhere))
    sides = (inside, len(group)), (anywhere - inside, total - len(group))
    prior, weight = (anywhere + 0.5) / (total + 1), min(_PRIOR_TEXTS, math.sqrt(total))
    (a, b), (c, d) = ((n + weight * prior, size - n + weight * (1 - prior)) for n, size in sides)
    scores = np.log(a * d / (b * c)) / np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    return [
        {"word": words[i], "z": float(scores[i])}
        | {
            key: int(n[i]) / size
            for key, (n, size) in zip(("share", "elsewhere"), sides, strict=True)
        }
        for i in np.argsort(-scores, kind="stable")[:_DISTINCTIVE_WORDS]
        if scores[i] > 0
    ]


def _counts(texts: "pd.Series[str]", once_a_text: bool = False) -> Counter[str]:
    rows = map(str.split, texts.tolist())
    return Counter(chain.from_iterable(map(dict.fromkeys, rows) if once_a_text else rows))


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))
