"""A classifier's vocabulary, and the features that it makes of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqloom.parameters import ClassifierParameters
from seqloom.text.alphabet import Alphabet
from seqloom.text.ngrams import NgramIndex
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.spelling import VIEWS

# Each n-gram table has a weight for each label. Longer n-grams are left out past this many weights.
MAX_TABLE_WEIGHTS = 2**25
CHARACTERS, BAG = "characters", "bag"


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
class Vocabulary:
    labels: list[str]
    alphabets: dict[str, Alphabet]  # by view
    indexes: dict[str, NgramIndex]  # BAG, and one for each view that has language models

    @classmethod
    def fit(cls, texts: Sequence[str], labels: Sequence[str], model: ClassifierParameters) -> Self:
        label_set = sorted(set(labels))
        alphabets = {view: Alphabet.fit(view, texts) for view in VIEWS}

        def index(view: str, order: int, min_count: int) -> NgramIndex:
            alphabet, max_size = alphabets[view], MAX_TABLE_WEIGHTS // len(label_set)
            return NgramIndex.fit(alphabet.encode(texts), len(alphabet), order, min_count, max_size)

        indexes = {}
        if model.encoder != "recurrent":
            indexes[BAG] = index("letters", model.ngram_order, min_count=2)
        if model.language_models:
            indexes |= {view: index(view, model.language_model_order, 1) for view in VIEWS}
        return cls(label_set, alphabets, indexes)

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
        if BAG in self.indexes:
            columns[BAG] = self.indexes[BAG].bag(characters)
        for view in self.language_model_views:
            tokens = characters if view == "letters" else self.alphabets[view].encode(texts)
            columns[view] = self.indexes[view].longest(tokens)
        return Features(columns)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        document = {
            "labels": self.labels,
            "alphabets": {view: alphabet.characters for view, alphabet in self.alphabets.items()},
            "ngram_radix": {name: index.radix for name, index in self.indexes.items()},
        }
        return document, {f"ngrams.{name}": index.keys for name, index in self.indexes.items()}

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Self:
        return cls(
            document["labels"],
            {view: Alphabet(view, text) for view, text in document["alphabets"].items()},
            {
                name: NgramIndex(arrays[f"ngrams.{name}"], radix)
                for name, radix in document["ngram_radix"].items()
            },
        )
