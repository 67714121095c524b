"""What the command and the server answer about vectors. An answer with no result has a reason."""

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

from seqloom.inference.word_vectors import Ranking, WordVectors
from seqloom.vectors.table import Floats

Answer = dict[str, Any]  # the question, the result, and maybe the reason
_NO_WORDS = "no word has a vector"


def lookup(vectors: WordVectors, words: list[str]) -> list[Answer]:
    found = vectors.find(words)
    return _answers("word", words, "vector", list(found.vectors), found.reasons)


def neighbours(vectors: WordVectors, words: list[str], top: int) -> list[Answer]:
    reasons = vectors.find(words).reasons
    rankings = _ranked(lambda asked: vectors.neighbours(asked, top), words, reasons)
    return _answers("word", words, "neighbours", rankings, reasons, empty=[])


def analogy(vectors: WordVectors, lines: list[str], top: int) -> list[Answer]:
    questions = [line.split() for line in lines]
    distinct = list({word for words in questions if len(words) == 3 for word in words})
    missing = dict(zip(distinct, vectors.find(distinct).reasons, strict=True))
    reasons = [
        "; ".join(f"{word}: {missing[word]}" for word in words if missing[word])
        if len(words) == 3
        else "not three words"
        for words in questions
    ]
    rankings = _ranked(lambda asked: vectors.analogies(asked, top), questions, reasons)
    return _answers("words", questions, "answers", rankings, reasons, empty=[])


def sentence(vectors: WordVectors, texts: list[str]) -> list[Answer]:
    rows = list(vectors.sentence_vectors(texts))
    return _answers("text", texts, "vector", rows, ["" if r.any() else _NO_WORDS for r in rows])


def similarity(vectors: WordVectors, lines: list[str]) -> list[Answer]:
    pairs = [line.split("\t") for line in lines]
    sides = zip(*(pair if len(pair) == 2 else ["", ""] for pair in pairs), strict=True)
    cosines = cast(Floats, vectors.similarity(*sides)).tolist()
    reasons = [
        "not two texts with a tab between them"
        if len(pair) != 2
        else _NO_WORDS * math.isnan(cosine)
        for pair, cosine in zip(pairs, cosines, strict=True)
    ]
    return _answers("texts", pairs, "similarity", cosines, reasons)


def _ranked(
    rank: Callable[[list[Any]], list[Ranking]], questions: Sequence[Any], reasons: list[str]
) -> list[list[dict[str, Any]]]:
    rankings = iter(rank([q for q, reason in zip(questions, reasons, strict=True) if not reason]))
    return [
        [] if reason else [{"word": word, "similarity": cosine} for word, cosine in next(rankings)]
        for reason in reasons
    ]


def _answers(
    question_key: str,
    questions: Sequence[Any],
    result_key: str,
    results: Sequence[Any],
    reasons: list[str],
    empty: object = None,
) -> list[Answer]:
    return [
        {question_key: question}
        | ({result_key: empty, "reason": reason} if reason else {result_key: result})
        for question, result, reason in zip(questions, results, reasons, strict=True)
    ]
