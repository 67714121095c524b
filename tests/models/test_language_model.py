import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqloom.models.language_model import DISCOUNT, fit_language_models, log_likelihood
from seqloom.text.alphabet import Alphabet
from seqloom.text.ngrams import NgramIndex


def kneser_ney(training, text, order, outcomes):
    """log P(text), straight from the recursive definition."""
    framed = [f"^{row}$" for row in training]

    def occurrences(gram):
        return [(row, i) for row in framed for i in range(len(row)) if row.startswith(gram, i)]

    def count(gram):
        if len(gram) == order or gram[0] == "^":
            return len(occurrences(gram))
        return len({row[i - 1] for row, i in occurrences(gram)})

    def probability(context, character):
        lower = probability(context[1:], character) if context else 1 / outcomes
        counts = {c: count(context + c) for c in "abcz$"}
        total, kinds = sum(counts.values()), sum(n > 0 for n in counts.values())
        if not total:
            return lower
        return (max(counts[character] - DISCOUNT, 0) + DISCOUNT * kinds * lower) / total

    row = f"^{text}$"
    return sum(
        math.log(probability(row[max(0, i - order + 1) : i], row[i])) for i in range(1, len(row))
    )


words = st.lists(st.text("abc", min_size=1, max_size=6), min_size=1, max_size=6)


@given(words, words, st.text("abcz", max_size=7), st.integers(1, 5))
def test_the_table_gives_kneser_ney_probabilities(first, second, text, order):
    alphabet = Alphabet.fit("letters", first + second)
    tokens = alphabet.encode(first + second)
    index = NgramIndex.fit(tokens, len(alphabet), order, min_count=1, max_size=10_000)
    labels = np.array([0] * len(first) + [1] * len(second))
    table = fit_language_models(index, index.longest(tokens), labels)
    scores = log_likelihood(table, index.longest(alphabet.encode([text])))[0].tolist()
    outcomes = len(alphabet.characters) + 2  # and the end, and the unknown letter
    expected = [kneser_ney(rows, text, order, outcomes) for rows in (first, second)]
    assert scores == pytest.approx(expected, abs=1e-4)
