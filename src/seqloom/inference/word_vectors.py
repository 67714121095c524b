"""Trained word vectors, ready to be asked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast, overload

import numpy as np

from seqloom.errors import SeqloomError, did_you_mean
from seqloom.inference.texts import chunks, is_one_text
from seqloom.storage.bundle import Bundle, refusing_damage
from seqloom.text.words import MAX_WORD_LENGTH
from seqloom.vectors.search import inverse_lengths, nearest, unit
from seqloom.vectors.table import Floats, VectorTable

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from torch import nn

FORMATS = ("word2vec", "word2vec-text", "fasttext")
MAX_TOP = 10_000
# A word that makes up this share of the corpus has half a rare word's weight in a sentence.
_HALF_WEIGHT_SHARE = 1e-3

Ranking = list[tuple[str, float]]


class Found(NamedTuple):
    vectors: Floats  # [words, dimensions]; zeros where there is a reason
    indexes: list[int | None]  # in the vocabulary
    reasons: list[str]  # why a word has no vector, or ""


class WordVectors:
    """The vectors of `words`, as the rows of `matrix`, and the questions that they answer."""

    def __init__(self, table: VectorTable, manifest: dict[str, Any]) -> None:
        self._table, self.manifest = table, manifest
        self.words, self.matrix, self.dimensions = (
            table.words,
            table.vectors,
            table.shape.dimensions,
        )

    def __repr__(self) -> str:
        name, version = self.manifest.get("name"), self.manifest.get("version")
        return f"<WordVectors {name} {version}, {len(self.words):,} words>"

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str | None = None) -> Self:
        """They always use the CPU."""
        with refusing_damage(bundle.folder):
            return cls(VectorTable.from_stored(bundle.model, bundle.weights), bundle.manifest)

    def to_bundle(self) -> Bundle:
        return Bundle(self.manifest | {"kind": "vectors"}, *self._table.to_stored())

    def __contains__(self, word: str) -> bool:
        """Whether it is in the vocabulary. With subwords, most other words have a vector too."""
        return self.find([word]).indexes[0] is not None

    def find(self, words: str | Iterable[str]) -> Found:
        """Like `lookup`, but a word with no vector gets a reason and no error."""
        spelled = [
            self._table.splitter.spelling(w).strip() for c in chunks(_listed(words)) for w in c
        ]
        indexes = [self._index_of(word) for word in spelled]
        vectors = self.matrix[[index or 0 for index in indexes]]
        others = [at for at, index in enumerate(indexes) if index is None]
        reasons = [""] * len(spelled)
        for at in others:
            reasons[at] = self._refusal(spelled[at])
        unseen = [at for at in others if not reasons[at]]
        vectors[others] = 0
        vectors[unseen] = self._table.from_ngrams([spelled[at] for at in unseen])
        for at in np.compress(~vectors[unseen].any(axis=1), unseen).tolist():
            reasons[at] = "neither it nor any of its n-grams is known"
        return Found(vectors, indexes, reasons)

    def lookup(self, words: str | Iterable[str]) -> Floats:
        """[dimensions] for one word, and [words, dimensions] for several."""
        vectors = self._required(_listed(words)).vectors
        return cast(Floats, vectors[0]) if is_one_text(words) else vectors

    @overload
    def neighbours(self, words: str, top: int = 10) -> Ranking: ...  # type: ignore[overload-overlap]
    @overload
    def neighbours(self, words: Iterable[str], top: int = 10) -> list[Ranking]: ...
    def neighbours(self, words: str | Iterable[str], top: int = 10) -> Ranking | list[Ranking]:
        """The nearest other words of the vocabulary, with their cosines."""
        found = self._required(_listed(words))
        excluded = [[] if index is None else [index] for index in found.indexes]
        rankings = self._nearest(found.vectors, excluded, top)
        return rankings[0] if is_one_text(words) else rankings

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> Ranking:
        """`a` is to `b` as `c` is to these: the words nearest b - a + c, apart from those three."""
        return self.analogies([(a, b, c)], top)[0]

    def analogies(
        self, questions: Sequence[Sequence[str]], top: int = 10, among: int | None = None
    ) -> list[Ranking]:
        """`analogy` for each three words. Answers come from the commonest `among` words."""
        if any(isinstance(words, str) or len(words) != 3 for words in questions):
            raise SeqloomError("Each question must be a list or tuple of three words.")
        found = self._required([word for words in questions for word in words])
        a, b, c = unit(found.vectors).reshape(-1, 3, self.dimensions).swapaxes(0, 1)
        same = [
            [] if at is None else self._cases[self.words[at].casefold()] for at in found.indexes
        ]
        excluded = [same[at] + same[at + 1] + same[at + 2] for at in range(0, len(same), 3)]
        return self._nearest(b - a + c, excluded, top, among)

    def sentence_vectors(self, texts: str | Iterable[str]) -> Floats:
        """Of length 1, or zeros for a text in which no word has a vector."""
        parts = [self._sentence_vectors(chunk) for chunk in chunks(_listed(texts))]
        vectors = np.concatenate([self.matrix[:0], *parts])
        return cast(Floats, vectors[0]) if is_one_text(texts) else vectors

    def similarity(self, first: str | Iterable[str], second: str | Iterable[str]) -> float | Floats:
        """The cosine of two texts, of one with each of several, or of several pairs.

        It is NaN for a text in which no word has a vector.
        """
        left, right = self.sentence_vectors(first), self.sentence_vectors(second)
        if left.ndim == right.ndim == 2 and len(left) != len(right):
            raise SeqloomError(f"Cannot pair {len(left)} texts with {len(right)}.")
        cosines = (left * right).sum(axis=-1).clip(-1, 1)
        cosines = np.where(left.any(axis=-1) & right.any(axis=-1), cosines, np.nan)
        return cosines if cosines.ndim else float(cosines)

    def embedding(
        self,
        words: Sequence[str] | Mapping[str, int],
        freeze: bool = False,
        padding_idx: int | None = None,
    ) -> nn.Embedding:
        """A layer for a list of words or a dict of their ids. Those with no vector are random."""
        import torch

        if isinstance(words, Mapping):
            by_id = {index: word for word, index in words.items()}
            words = [by_id.get(index, "") for index in range(max(by_id, default=-1) + 1)]
        vectors = torch.from_numpy(self.find(words).vectors)
        known = vectors.any(dim=1)
        spread = float(vectors[known].std()) if known.any() else 1.0
        vectors[~known] = spread * torch.randn_like(vectors[~known])
        if padding_idx is not None:
            vectors[padding_idx] = 0
        layer = torch.nn.Embedding.from_pretrained(vectors, freeze, padding_idx)
        return cast("nn.Embedding", layer)

    def to_gensim(self) -> KeyedVectors:
        """The vocabulary's vectors, for gensim's other queries. It shares the mapped memory."""
        from seqloom.vectors.export import keyed_vectors

        return keyed_vectors(self._table)

    def export(self, path: str | PathLike[str], format: str) -> None:
        if format not in FORMATS:
            raise SeqloomError(f"There is no format {format!r}. {did_you_mean(format, FORMATS)}")
        from seqloom.vectors.export import export

        export(self._table, self.manifest["parameters"]["train"], Path(path), format)

    def _required(self, words: list[str]) -> Found:
        found = self.find(words)
        for word, reason in zip(words, found.reasons, strict=True):
            if reason:
                raise SeqloomError(f"{word!r:.110} has no vector: {reason}.")
        return found

    def _index_of(self, word: str) -> int | None:
        if word in self._indexes:
            return self._indexes[word]
        if cases := self._cases.get(word.casefold()):
            return cases[0]
        trimmed = self._table.splitter.trimmed(word)
        return None if trimmed == word else self._index_of(trimmed)

    def _refusal(self, word: str) -> str:
        if len(word.split()) != 1:
            return "several words" if word else "empty"
        if len(word) > MAX_WORD_LENGTH:
            return f"longer than {MAX_WORD_LENGTH} characters"
        if not self._table.shape.subwords:
            return "not in the vocabulary, and the model has no subwords"
        # Its n-grams could only hit other words' buckets by chance.
        return "none of its characters is known" if self._characters.isdisjoint(word) else ""

    def _nearest(
        self, queries: Floats, excluded: list[list[int]], top: int, among: int | None = None
    ) -> list[Ranking]:
        if not 1 <= top <= MAX_TOP:
            raise SeqloomError(f"top must be from 1 to {MAX_TOP:,}, not {top}.")
        matrix = self.matrix[:among]
        excluded = [[index for index in indexes if index < len(matrix)] for indexes in excluded]
        rankings = nearest(queries, matrix, self._scales[:among], excluded, top)
        return [[(self.words[index], cosine) for index, cosine in best] for best in rankings]

    def _sentence_vectors(self, texts: list[str]) -> Floats:
        """Smooth inverse frequency weights (Arora, Liang and Ma, 2017), less the corpus's mean."""
        from scipy.sparse import csr_array

        lines = self._table.splitter.split("\n".join(t.replace("\n", " ") for t in texts)).decode()
        sentences, columns = [line.split() for line in lines.split("\n")], dict[str, int]()
        places = [columns.setdefault(word, len(columns)) for words in sentences for word in words]
        found = self.find(columns)
        weights = np.array([1 if at is None else self._weights[at] for at in found.indexes], "f4")
        weights[~found.vectors.any(axis=1)] = 0
        ends = np.cumsum([0, *map(len, sentences)])
        bags = csr_array((weights[places], places, ends), shape=(len(texts), len(columns)))
        return unit(bags @ (unit(found.vectors) - self._centre))

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def _cases(self) -> dict[str, list[int]]:
        """The words that differ only in case, commonest first."""
        cases = defaultdict(list)
        for index, word in enumerate(self.words):
            cases[word.casefold()].append(index)
        return dict(cases)

    @cached_property
    def _characters(self) -> set[str]:
        return set("".join(self.words))

    @cached_property
    def _scales(self) -> Floats:
        return inverse_lengths(self.matrix)

    @cached_property
    def _weights(self) -> Floats:
        shares = self._table.counts / self._table.counts.sum()
        return cast(Floats, (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32))

    @cached_property
    def _centre(self) -> Floats:
        """What all sentences have in common, which would make them all look alike."""
        parts = self._weights * self._table.counts.astype(np.float32)
        return cast(Floats, (parts * self._scales / parts.sum()) @ self.matrix)


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [cast(str, texts)] if is_one_text(texts) else list(texts)
