from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seqloom.text import ngrams
from seqloom.text.alphabet import END, START, UNKNOWN, Alphabet
from seqloom.text.batching import prediction_batches, training_batches
from seqloom.text.ragged import Ragged

sequences = st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=8), min_size=1, max_size=12)


def ragged(rows):
    return Ragged(np.concatenate(rows), np.array([len(row) for row in rows]))


def as_lists(rows):
    return [part.tolist() for part in np.split(rows.values, rows.starts[1:])]


def grams(row, order):
    return [tuple(row[i : i + n]) for n in range(1, order + 1) for i in range(len(row) - n + 1)]


@given(sequences)
def test_take_and_pad(rows):
    picked = rows[::-2]
    taken = ragged(rows).take(np.arange(len(rows))[::-2])
    longest = max(map(len, picked))
    assert taken.padded().tolist() == [row + [0] * (longest - len(row)) for row in picked]


@given(sequences, sequences, st.integers(1, 5), st.integers(1, 2), st.sampled_from([0, 2**24]))
def test_the_bag_has_exactly_the_known_ngrams(known, asked, order, min_count, direct_limit):
    index = ngrams.NgramIndex.fit(ragged(known * 2), 5, order, 2 * min_count, max_size=10_000)
    counts = Counter(gram for row in known for gram in grams(row, order))

    def spelled(gram_id):
        prefix, token = divmod(index.keys[gram_id - 1], 5)
        return (*(spelled(prefix) if prefix else ()), token)

    with patch.object(ngrams, "_MAX_DIRECT_KEY", direct_limit):
        bags = as_lists(index.bag(ragged(asked)))
    for row, bag in zip(asked, bags, strict=True):
        expected = [gram for gram in grams(row, order) if counts[gram] >= min_count]
        assert sorted(map(spelled, bag)) == sorted(expected)


def test_orders_that_do_not_fit_are_left_out():
    index = ngrams.NgramIndex.fit(ragged([[1, 2, 3, 4]]), 5, order=4, min_count=1, max_size=9)
    assert index.level_starts == [1, 5, 8]  # 4 unigrams and 3 bigrams; 2 trigrams would make 10


def test_unseen_letters_are_unknown_and_stray_symbols_are_ignored():
    alphabet = Alphabet.fit("letters", ["ab,", "ba"])
    a, b = END + 1, END + 2
    assert as_lists(alphabet.encode(["a,b.", "aя", ""])) == [
        [START, a, b, END],
        [START, a, UNKNOWN, END],
        [START, END],
    ]
    assert np.array(alphabet.count_letters(["á-я", "1"])).tolist() == [[2, 0], [1, 0]]


def test_batches_cover_each_row_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(3, 40, 2000)
    for batches in (
        training_batches(lengths, 64, np.random.default_rng(0)),
        list(prediction_batches(lengths, 1000)),
    ):
        assert sorted(np.concatenate(batches)) == list(range(2000))
        assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.25 * lengths.sum()
