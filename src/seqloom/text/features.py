"""A classifier's vocabulary, and the features that it makes of texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from seqloom.errors import SeqloomError
from seqloom.parameters import ClassifierParameters
from seqloom.text.alphabet import Alphabet
from seqloom.text.ngrams import NgramIndex
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.segmenting.tags import Entry
from seqloom.text.spelling import VIEWS
from seqloom.text.token_ngrams import TokenNgrams

if TYPE_CHECKING:
    from seqloom.text.segmenting.segmenter import Segmenter

# Each n-gram table has a weight for each label. Longer n-grams are left out past this many weights.
MAX_TABLE_WEIGHTS = 2**25
CHARACTERS, BAG, WORDS = "characters", "bag", "words"
MIN_WORD_COUNT = 2
_NO_NEGATIONS = frozenset({"不错", "不过", "不少", "不仅", "不但", "不管", "不论", "不愧", "不然"})


@dataclass(frozen=True)
class Features:
    """Ids for the same rows: CHARACTERS, and n-grams under the name of each index."""

    columns: dict[str, Ragged]

    def __getitem__(self, name: str) -> Ragged:
        return self.columns[name]

    def take(self, rows: Ids) -> Self:
        return type(self)({name: column.take(rows) for name, column in self.columns.items()})

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            f"{name}.{field}": getattr(column, field).astype(np.int32)
            for name, column in self.columns.items()
            for field in ("values", "lengths")
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        wide = {name: array.astype(np.int64) for name, array in arrays.items()}
        names = sorted(name.removesuffix(".values") for name in arrays if name.endswith(".values"))
        return cls(
            {name: Ragged(wide[f"{name}.values"], wide[f"{name}.lengths"]) for name in names}
        )


@dataclass(frozen=True)
class Words:
    """jieba's words, as the user's dictionary changes them, and their n-grams."""

    userdict: list[Entry]
    ngrams: TokenNgrams

    def bag(self, texts: Sequence[str]) -> Ragged:
        return self.ngrams.bag([*map(with_negation, self._segmenter.words(texts))])

    @cached_property
    def _segmenter(self) -> "Segmenter":
        return _segmenter(self.userdict)


def with_negation(words: list[str]) -> list[str]:
    """Mark the words from 不 or 没 to the end of the clause: 干净 is not 不太 ¬干净."""
    marked, sign = [], ""
    for word in words:
        if sign and not word.isalnum():
            sign = ""
        marked.append(sign + word)
        if word[0] in "不没" and word not in _NO_NEGATIONS:
            sign = "¬"
    return marked


def _index(
    alphabet: Alphabet, texts: Sequence[str], order: int, min_count: int, max_size: int
) -> NgramIndex:
    return NgramIndex.fit(alphabet.encode(texts), len(alphabet), order, min_count, max_size)


def _segmenter(userdict: Sequence[Entry]) -> "Segmenter":
    from seqloom.text.segmenting.segmenter import segmenter_with  # names does not pay for numba

    return segmenter_with(userdict)


@dataclass(frozen=True)
class Vocabulary:
    labels: list[str]
    alphabets: dict[str, Alphabet]  # by view
    indexes: dict[str, NgramIndex]  # BAG, and one for each view that has language models
    words: Words | None = None
    length: int | None = None  # the most CHARACTERS of a text

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        labels: Sequence[str],
        model: ClassifierParameters,
        length: int | None = None,
        userdict: Sequence[Entry] = (),
    ) -> Self:
        label_set = sorted(set(labels))
        alphabets = {view: Alphabet.fit(view, texts) for view in VIEWS}
        max_size = MAX_TABLE_WEIGHTS // len(label_set)

        indexes, words = {}, None
        if model.encoder != "recurrent":
            indexes[BAG] = _index(alphabets["letters"], texts, model.ngram_order, 2, max_size)
            if order := model.word_ngram_order:
                tokens = [*map(with_negation, _segmenter(userdict).words(texts))]
                words = Words([*userdict], TokenNgrams.fit(tokens, order, MIN_WORD_COUNT, max_size))
        return cls(label_set, alphabets, indexes, words, length).carried_over(texts, labels, model)

    def carried_over(
        self, texts: Sequence[str], labels: Sequence[str], model: ClassifierParameters
    ) -> Self:
        """What the network reads stays. Language models are counted afresh, on these texts."""
        if changed := sorted(set(labels) ^ set(self.labels)):
            raise SeqloomError(
                f"The starting model and the training rows differ in the labels {changed[:10]}. "
                "Give rows of just its labels, or train from scratch."
            )
        order, max_size = model.language_model_order, MAX_TABLE_WEIGHTS // len(self.labels)
        views = VIEWS if model.language_models else {}
        counted = {view: _index(self.alphabets[view], texts, order, 1, max_size) for view in views}
        return replace(self, indexes=self.indexes | counted)

    @property
    def letters(self) -> Alphabet:
        return self.alphabets["letters"]

    @property
    def language_model_views(self) -> list[str]:
        return [view for view in VIEWS if view in self.indexes]

    def label_ids(self, labels: Sequence[str]) -> Ids:
        """-1 for a label that training did not have."""
        ids = {label: index for index, label in enumerate(self.labels)}
        return np.array([ids.get(label, -1) for label in labels], dtype=np.int64)

    def encode(self, texts: Sequence[str]) -> Features:
        characters = self.letters.encode(texts)
        columns = {CHARACTERS: characters}
        if self.length:  # and START and END. A review gives its verdict first or last
            columns[CHARACTERS] = characters.shortened(self.length + 2, self.length // 2 + 1)
        if self.words:
            columns[WORDS] = self.words.bag(texts)
        if BAG in self.indexes:
            columns[BAG] = self.indexes[BAG].bag(characters)
        for view in self.language_model_views:
            tokens = characters if view == "letters" else self.alphabets[view].encode(texts)
            columns[view] = self.indexes[view].longest(tokens)
        return Features(columns)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        indexes = self.indexes | ({WORDS: self.words.ngrams.index} if self.words else {})
        document: dict[str, Any] = {
            "labels": self.labels,
            "alphabets": {view: alphabet.characters for view, alphabet in self.alphabets.items()},
            "ngram_radix": {name: index.radix for name, index in indexes.items()},
        }
        if self.words:
            document |= {"words": self.words.ngrams.tokens, "userdict": self.words.userdict}
        if self.length:
            document["length"] = self.length
        return document, {f"ngrams.{name}": index.keys for name, index in indexes.items()}

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Self:
        radixes, words = document["ngram_radix"].items(), None
        indexes = {name: NgramIndex(arrays[f"ngrams.{name}"], radix) for name, radix in radixes}
        if WORDS in indexes:
            userdict = [Entry(*entry) for entry in document["userdict"]]
            words = Words(userdict, TokenNgrams(document["words"], indexes.pop(WORDS)))
        alphabets = {view: Alphabet(view, text) for view, text in document["alphabets"].items()}
        return cls(document["labels"], alphabets, indexes, words, document.get("length"))
