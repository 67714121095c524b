"""A tagger's vocabulary, and the ids that it gives each character."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqloom.storage.arrays import NamedArrays, under
from seqloom.text.character_map import code_points
from seqloom.text.ragged import Ids
from seqloom.text.segmenting.clues import CLUES, clues
from seqloom.text.segmenting.profiles import bigram_keys, dictionary_profiles
from seqloom.text.segmenting.segmenter import Segmenter, segmenter_with
from seqloom.text.segmenting.tags import Entry

# The table that each column of ids is looked up in. Id 0 stands for all that training lacked.
COLUMNS = ("characters", "bigrams", "bigrams", "words", *CLUES)
_MIN_COUNTS = {"bigrams": 2, "words": 2}
_MAX_TABLE = 1_000_000


@dataclass(frozen=True)
class TaggerVocabulary:
    types: list[str]
    entries: list[Entry]
    words: list[str]
    keys: dict[str, Ids]  # each table's, sorted. An id is one more than its key's place

    @classmethod
    def fit(cls, texts: Sequence[str], types: list[str], entries: list[Entry]) -> Self:
        tokens = segmenter_with(entries).cut(texts, tagging=True)
        counts = Counter(tokens.words(texts)).most_common(_MAX_TABLE)
        words = sorted(w for w, count in counts if len(w) > 1 and count >= _MIN_COUNTS["words"])
        keys = {}
        for table, column in zip(
            COLUMNS, cls(types, entries, words, {})._keys_of(texts), strict=True
        ):
            distinct, times = np.unique(column, return_counts=True)
            commonest = np.argsort(-times, kind="stable")[:_MAX_TABLE]
            keys[table] = np.sort(
                distinct[commonest[times[commonest] >= _MIN_COUNTS.get(table, 1)]]
            )
        return cls(types, entries, words, keys)

    @property
    def sizes(self) -> dict[str, int]:
        return {table: len(self.keys[table]) + 1 for table in COLUMNS}

    def encode(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """[characters of all texts, COLUMNS and 3], for texts that are in `plain_characters`.

        The last three are rows of `dictionary_profiles`: the character's and its bigrams'.
        """
        columns, (characters, bigrams) = self._keys_of(texts), dictionary_profiles()
        tables = [*(self.keys[name] for name in COLUMNS), characters.keys, *[bigrams.keys] * 2]
        ids = np.zeros((len(columns[0]), len(tables)), np.int32)
        for index, (known, column) in enumerate(zip(tables, columns + columns[:3], strict=True)):
            if len(known):
                ids[:, index] = _ids_of(column, known)
        return ids

    def _keys_of(self, texts: Sequence[str]) -> list[Ids]:
        points = code_points("".join(texts)).astype(np.int64)
        lengths = np.array([len(text) for text in texts if text], np.int64)
        before, after = np.roll(points, 1), np.roll(points, -1)
        before[np.cumsum(lengths) - lengths] = after[np.cumsum(lengths) - 1] = 0
        columns, tokens = clues(self._segmenter, texts)
        words = np.array([self._word_keys.get(word, 0) for word in tokens.words(texts)], np.int64)
        of_character = np.repeat(words, tokens.ends - tokens.starts)
        return [
            points,
            bigram_keys(before, points),
            bigram_keys(points, after),
            of_character,
            *columns,
        ]

    @cached_property
    def _segmenter(self) -> Segmenter:
        return segmenter_with(self.entries)

    @cached_property
    def _word_keys(self) -> dict[str, int]:
        return {word: key for key, word in enumerate(self.words, start=1)}

    def to_stored(self) -> tuple[dict[str, Any], NamedArrays]:
        document = {"types": self.types, "userdict": self.entries, "words": self.words}
        return document, {f"keys.{table}": keys for table, keys in self.keys.items()}

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: NamedArrays) -> Self:
        entries = [Entry(*entry) for entry in document["userdict"]]
        return cls(document["types"], entries, document["words"], under("keys.", arrays))


def _ids_of(keys: Ids, known: Ids) -> Ids:
    order = np.argsort(keys)  # a search in order stays in the cache
    places = np.empty_like(order)
    places[order] = np.searchsorted(known, keys[order])
    return np.where(known.take(places, mode="clip") == keys, places + 1, 0)
