"""The vocabulary of characters."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqloom.text.character_map import code_points
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.spelling import VIEWS

UNKNOWN, START, END = 1, 2, 3  # after PAD
_IGNORED = -1
# Normalised text has no control characters, so these can frame each text in one long string.
_START_MARK, _END_MARK = "\x02", "\x03"
# A symbol seen a few times is a typing slip, and would tie every "Smith," to that row's label.
_MIN_SYMBOL_COUNT = 5


def _is_symbol(character: str) -> bool:
    return not (character.isalpha() or "\u0300" <= character <= "\u036f")


class Alphabet:
    """Maps normalised texts, seen through one of `VIEWS`, to ids between START and END."""

    def __init__(self, view: str, characters: str) -> None:
        self.view = view
        self.characters = characters
        self._ids = {character: END + 1 + index for index, character in enumerate(characters)}
        self._ids |= {_START_MARK: START, _END_MARK: END}

    @classmethod
    def fit(cls, view: str, texts: Sequence[str]) -> Self:
        counts = Counter("".join(texts).translate(VIEWS[view]))
        kept = [c for c, n in counts.items() if n >= _MIN_SYMBOL_COUNT or not _is_symbol(c)]
        return cls(view, "".join(sorted(kept)))

    def __len__(self) -> int:
        return END + 1 + len(self.characters)

    def encode(self, texts: Sequence[str]) -> Ragged:
        """An unseen letter or accent becomes UNKNOWN; an unseen digit or symbol is left out."""
        ids = self._look_up(
            self._code_points(texts),
            lambda c: self._ids.get(c, _IGNORED if _is_symbol(c) else UNKNOWN),
        )
        return ids.keep(ids.values != _IGNORED)

    def count_letters(self, texts: Sequence[str]) -> tuple[Ids, Ids]:
        """For each text, its number of letters and how many of them are in this alphabet."""
        # 0: not a letter, 1: an unseen letter, 2: a known letter.
        kinds = self._look_up(
            self._code_points(texts), lambda c: c.isalpha() * (1 + (c in self._ids))
        )
        return kinds.count(kinds.values >= 1), kinds.count(kinds.values == 2)

    def _code_points(self, texts: Sequence[str]) -> Ragged:
        framed = "".join([_START_MARK + text + _END_MARK for text in texts])
        points = code_points(framed.translate(VIEWS[self.view]))
        ends = np.flatnonzero(points == ord(_END_MARK)) + 1
        return Ragged(points.astype(np.int64), np.diff(ends, prepend=0))

    @staticmethod
    def _look_up(points: Ragged, value_of: Callable[[str], int]) -> Ragged:
        """Calls `value_of` once for each distinct character."""
        table: NDArray[np.int64] = np.bincount(points.values)
        present = np.flatnonzero(table)
        table[present] = [value_of(chr(point)) for point in present]
        return Ragged(table[points.values], points.lengths)
