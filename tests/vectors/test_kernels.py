"""The kernels against the gradients of negative sampling, written out in NumPy."""

import hashlib
import math
from collections import Counter

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, parameters

from seqloom.vectors import kernels
from seqloom.vectors.composition import Composition
from seqloom.vectors.copies import Copies
from seqloom.vectors.numba_engine import compiled
from seqloom.vectors.sampling import keep_chances, noise_table
from seqloom.vectors.subwords import ngram_buckets
from seqloom.vectors.vocabulary import LEFT_OUT, LINE_END

WORDS = ["the", "walk", "walked", "talked", "banana", "a", "naïve", "猫", "aaaaaaaa", "stalk"]
DIMENSIONS = 47  # a piece of every size
RATE, NEGATIVES, NOISE_START = 0.1, 4, 250


def shape(**changes):
    return parameters(changes, task="embeddings").model


def windows_of(words, keep, settle, window, rng):
    words = np.array([*words, LINE_END], np.int32)
    room = kernels.Windows(*np.empty((4, len(words)), np.int32))
    chances = rng.random(2 * len(words), np.float32)
    places = kernels.draw_windows(
        words, np.float32(keep), np.float32(settle), chances, window, room
    )
    return kernels.Windows(*(array[:places] for array in room))


class Reference:
    """fastText's layout, with a row for every word and bucket, in float64 with the true sigmoid."""

    def __init__(self, model, composition, row_steps, subwords, copies):
        rows = dict(enumerate(composition.word_rows))
        rows |= dict(zip(composition.buckets + 100, composition.bucket_rows, strict=True))
        self.inputs = {part: np.float64(model.inputs[row]) for part, row in rows.items()}
        self.steps = {part: row_steps[row] for part, row in rows.items()}
        self.parts = [
            [index, *(100 + h for h in ft_ngram_hashes(word, 3, 6, 500) if subwords)]
            for index, word in enumerate(WORDS)
        ]
        self.outputs, self.model = np.float64(model.outputs), model
        self.copies = {word: self.composed(word) for word in range(copies)}
        self.unsettled = dict.fromkeys(range(len(WORDS)), 0)

    def composed(self, word):
        return np.mean([self.inputs[part] for part in self.parts[word]], axis=0)

    def vector(self, word):
        if word not in self.copies:
            return self.composed(word)
        parts = Counter(self.parts[word])
        step = sum(n * n * self.steps[part] for part, n in parts.items()) / parts.total()
        return self.copies[word] + step * self.unsettled[word]

    def spread(self, word, gradient, settles):
        self.unsettled[word] += gradient
        if settles:
            for part in self.parts[word]:
                self.inputs[part] += self.steps[part] * self.unsettled[word]
            self.unsettled[word] = 0
            if word in self.copies:
                self.copies[word] = self.composed(word)

    def predict(self, hidden, positives, at, count, weight):
        targets = [*positives, *self.model.noise.take(range(at, at + count), mode="wrap")]
        truth = np.arange(len(targets)) < len(positives)
        chances = 1 / (1 + np.exp(-self.outputs[targets] @ hidden))
        errors = RATE * (truth - chances) * np.where(truth, 1, weight)
        gradient = errors @ self.outputs[targets]
        np.add.at(
            self.outputs, targets, np.outer(errors * self.model.output_steps[targets], hidden)
        )
        return gradient

    def skipgram(self, words, settles, contexts):
        drawn = 0
        for word, now, context in zip(words, settles, contexts, strict=True):
            for start in range(0, len(context), 10):
                some = words[context[start : start + 10]]
                count = math.ceil(len(some) * NEGATIVES / 1.5)
                at, weight = NOISE_START + drawn // 8, len(some) * NEGATIVES / count
                self.spread(word, self.predict(self.vector(word), some, at, count, weight), now)
                drawn += count

    def cbow(self, words, settles, contexts):
        reach = max(abs(other - at) for at, context in enumerate(contexts) for other in context)
        entered, gradients, at = {}, np.zeros((len(words), DIMENSIONS)), NOISE_START
        for place in range(-reach, len(words) + reach):
            if place + reach < len(words):
                entered[place + reach] = self.vector(words[place + reach])
            if 0 <= place < len(words) and (context := contexts[place]):
                hidden = np.mean([entered[other] + gradients[other] for other in context], axis=0)
                gradients[context] += self.predict(hidden, [words[place]], at, NEGATIVES, 1)
                at += NEGATIVES
            if place >= reach:
                self.spread(words[place - reach], gradients[place - reach], settles[place - reach])


@pytest.mark.parametrize("window", [1, 8])
@pytest.mark.parametrize("subwords", [True, False])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_the_update_is_numpys(architecture, subwords, window):
    rng = np.random.default_rng(0)
    composition = Composition.of(WORDS, shape(subwords=subwords, buckets=500))
    shares = composition.shares
    row_steps = rng.uniform(0.5, 1.5, shares.shape[1]).astype(np.float32)
    input_steps = composition.repeats * row_steps[shares.indices]
    copies = Copies(shares, input_steps, np.array([1e9] * 4 + [1] * 6), 1, DIMENSIONS)
    assert len(copies.vectors) == 4 * subwords
    model = kernels.Model(
        *(rng.normal(0, 0.3, (n, DIMENSIONS)).astype(np.float32) for n in shares.shape[::-1]),
        np.int32(shares.indptr),
        np.int32(shares.indices),
        shares.data,
        input_steps,
        rng.uniform(0.5, 1.5, len(WORDS)).astype(np.float32),
        rng.integers(len(WORDS), size=256, dtype=np.int32),
        *(copies.vectors, copies.settled, copies.steps),
    )
    text = [*rng.integers(len(WORDS), size=30), LINE_END, 3, LINE_END, 4, 5]
    windows = windows_of(text, np.ones(len(WORDS)), copies.chances**0.5, window, rng)
    contexts = [
        [other for other in range(first, last) if other != place]
        for place, (first, last) in enumerate(zip(windows.first, windows.last, strict=True))
    ]
    reference = Reference(model, composition, row_steps, subwords, len(copies.vectors))
    getattr(reference, architecture)(windows.words, windows.settles, contexts)
    for word in range(len(WORDS)):
        reference.spread(word, 0, settles=True)
    before = shares @ model.inputs

    scratch = kernels.Scratch.allocate(DIMENSIONS, window, NEGATIVES)
    kernel = compiled(architecture, model)
    with copies.of(model.inputs):
        kernel(DIMENSIONS, model, windows, scratch, RATE, NEGATIVES, NOISE_START)

    expected = [reference.composed(word) for word in range(len(WORDS))]
    assert np.abs(expected - before).max() > 0.1
    np.testing.assert_allclose(shares @ model.inputs, expected, atol=5e-3)
    np.testing.assert_allclose(model.outputs, reference.outputs, atol=5e-3)


def test_windows_stay_in_their_line_and_shrink_evenly():
    line = [0, LEFT_OUT, *[1, 2] * 2000, LINE_END]
    windows = windows_of([*line, *line], [1, 1, 0.25], [1, 1, 0.5], 4, np.random.default_rng(0))
    second = np.flatnonzero(windows.words == 0)[1]
    assert (windows.last[:second].max(), windows.first[second:].min()) == (second, second)
    assert np.bincount(windows.words) == pytest.approx([2, 4000, 1000], rel=0.1)
    assert np.bincount(windows.words, windows.settles) == pytest.approx([2, 4000, 500], rel=0.1)
    reaches = np.bincount(windows.last - np.arange(len(windows.words)) - 1)
    assert reaches[1:] == pytest.approx([1250] * 4, rel=0.1)


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=9), max_size=5),
    st.sampled_from([(3, 6), (1, 2), (5, 5)]),
)
def test_ngrams_hash_as_in_gensim(words, lengths):
    owners, buckets = ngram_buckets(words, shape(min_ngram=lengths[0], max_ngram=lengths[1]))
    for index, word in enumerate(words):
        expected = ft_ngram_hashes(word, *lengths, 2_000_000)
        assert Counter(buckets[owners == index].tolist()) == Counter(expected)


def test_subsampling_and_negatives_follow_gensims_distributions():
    counts = 100_000 // np.arange(1, 200)
    peer = Word2Vec(sample=1e-3, sorted_vocab=0)
    peer.build_vocab_from_freq({str(word): count for word, count in enumerate(counts.tolist())})
    keep = peer.wv.expandos["sample_int"] / 2**32
    np.testing.assert_allclose(keep_chances(counts, 1e-3), keep, rtol=1e-5)
    noise = noise_table(counts, 0.75, np.random.default_rng(0))
    bounds = np.cumsum(np.bincount(noise)) / len(noise)
    np.testing.assert_allclose(bounds, peer.cum_table / peer.cum_table[-1], atol=1e-5)


def test_a_change_to_the_rows_also_changes_the_file_that_numbas_cache_watches():
    source = (ROOT / "src/seqloom/vectors/rows.py").read_text("utf-8")
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == kernels.ROWS_SHA256
