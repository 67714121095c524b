"""gensim as the trainer, on the same corpus, vocabulary and checkpoints."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec

from seqloom.threads import is_interrupted, stop_if_interrupted
from seqloom.vectors.engine import Engine, Epoch
from seqloom.vectors.vocabulary import LINE_END


class GensimEngine(Engine):
    def prepare(self) -> None:
        shape, settings = self.parameters.model, self.parameters.train
        options: dict[str, Any] = {
            "sg": int(shape.architecture == "skipgram"),
            "vector_size": shape.dimensions,
            "window": settings.window,
            "negative": settings.negatives,
            "ns_exponent": settings.negative_exponent,
            "sample": settings.subsample,
            "alpha": settings.learning_rate,
            "min_count": 1,
            "sorted_vocab": 0,
        }
        ngrams = {"min_n": shape.min_ngram, "max_n": shape.max_ngram, "bucket": shape.buckets}
        self._model = FastText(**options, **ngrams) if shape.subwords else Word2Vec(**options)
        vocabulary = self.spans.vocabulary
        counts = zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)
        self._model.build_vocab_from_freq(dict(counts))
        self._model.syn1neg = self.outputs
        self._words = np.array(vocabulary.words, object)

    def run(self, epoch: Epoch, threads: int, advance: Callable[[float], None]) -> None:
        model, parts = self._model, self.composition
        tables: list[tuple[Any, Any, Any]] = [(model.wv.vectors, slice(None), parts.word_rows)]
        if self.parameters.model.subwords:
            tables = [
                (model.wv.vectors_vocab, slice(None), parts.word_rows),
                (model.wv.vectors_ngrams, parts.buckets, parts.bucket_rows),
            ]
        for table, theirs, ours in tables:
            table[theirs] = self.inputs[ours]
        model.workers = threads
        model.random = np.random.RandomState(epoch.rng.integers(1 << 32))
        model.min_alpha_yet_reached = epoch.rates[0]  # or it warns of a rate that went up
        model.train(
            _Sentences(lambda: self._sentences(epoch, advance)),
            total_words=int(self.spans.vocabulary.counts.sum()),
            epochs=1,
            start_alpha=epoch.rates[0],
            end_alpha=max(epoch.rates[1], 1e-9),  # it takes 0 for "not given"
        )
        stop_if_interrupted()
        for table, theirs, ours in tables:
            self.inputs[ours] = table[theirs]

    def _sentences(self, epoch: Epoch, advance: Callable[[float], None]) -> Iterator[list[str]]:
        for starts in epoch.batches:
            if is_interrupted():
                return  # gensim would wait for ever if this raised
            indexes = self.spans.read(starts)
            ends = np.cumsum(indexes >= 0)[indexes == LINE_END].tolist()
            words = self._words[indexes[indexes >= 0]].tolist()
            yield from (words[start:end] for start, end in zip([0, *ends], ends, strict=False))
            advance(1 / len(epoch.batches))


class _Sentences:
    """gensim refuses a bare generator."""

    def __init__(self, start: Callable[[], Iterator[list[str]]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[list[str]]:
        return self._start()
