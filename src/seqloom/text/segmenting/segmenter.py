"""Cutting texts into tokens, with or without a user's dictionary."""

import math
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from seqloom.text.character_map import code_points
from seqloom.text.ragged import Ragged
from seqloom.text.segmenting import jieba_data, kernels
from seqloom.text.segmenting.jieba_data import hidden_markov_model
from seqloom.text.segmenting.kernels import END, START, TAG
from seqloom.text.segmenting.tags import TAGS, Entry, Mode

Item = TypeVar("Item")

_LISTED_PREFIXES = 500_000  # in jieba's dictionary


@dataclass(frozen=True)
class Tokens:
    """Of several texts. Places count from the start of the first one."""

    starts: kernels.Ints  # [tokens]
    ends: kernels.Ints
    tags: kernels.Ints  # places in `Segmenter.tags`; they mean nothing unless they were asked for
    counts: kernels.Ints  # [texts]: of tokens
    offsets: kernels.Ints  # [texts]: where each one starts

    def words(self, texts: Sequence[str]) -> list[str]:
        joined = "".join(texts)
        return [joined[a:b] for a, b in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def spaced(self, texts: Sequence[str], suffixes: Sequence[str]) -> list[str]:
        """Each text's tokens but its spaces, each with the suffix of its tag and then a space."""
        endings = [f"{suffix} " for suffix in suffixes]
        points, bounds = _joined([*texts, *endings])
        is_space = _kinds_of(points[self.starts]) == kernels.SPACE
        shown = self.keep((self.starts < self.ends) & ~is_space)
        ending = len(texts) + shown.tags
        starts = np.column_stack([shown.starts, bounds[ending]]).ravel()
        sizes = np.column_stack([shown.ends, bounds[ending + 1]]).ravel() - starts
        gathered = points[Ragged.ranges(starts, sizes).values].tobytes()
        text = gathered.decode("utf-32-le", "surrogatepass")
        cuts = np.append(0, sizes.cumsum())[np.append(0, 2 * shown.counts.cumsum())]
        return [text[a:b][:-1] for a, b in pairwise(cuts.tolist())]

    def keep(self, flags: NDArray[np.bool_]) -> "Tokens":
        counts = Ragged(self.starts, self.counts).count(flags)
        return Tokens(self.starts[flags], self.ends[flags], self.tags[flags], counts, self.offsets)

    def by_text(self, items: list[Item]) -> list[list[Item]]:
        """Group one item for each token."""
        return [items[a:b] for a, b in pairwise([0, *self.counts.cumsum().tolist()])]


class Segmenter:
    """It never changes once made, so threads can share it, and no dictionary reaches another."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        # Short words first: a longer one's automatic frequency has to beat them.
        self.entries = sorted({e.word: e for e in entries}.values(), key=lambda e: (len(e.word), e))
        self.tags = list(dict.fromkeys([*TAGS, *(e.tag for e in self.entries if e.tag)]))
        points = code_points("".join(entry.word for entry in self.entries))
        slots = 1 << (2 * _LISTED_PREFIXES + 3 * len(points) // 2).bit_length()
        keys, frequencies = np.zeros((2, slots), np.int64)
        self._trie = kernels.Trie(
            keys, frequencies, np.zeros(slots, np.int16), np.zeros(slots, np.uint8)
        )
        listed, rows = jieba_data.dictionary()
        total = kernels.add_words(self._trie, _work(listed[:0])._replace(points=listed), rows, 0)
        work, rows = _work(points), self._rows(points)
        self._log_total = math.log(kernels.add_words(self._trie, work, rows, total))
        self._has_whole = bool((rows[:, 4] == kernels.WHOLE).any())

    def _rows(self, points: kernels.Points) -> kernels.Ints:
        tags = {tag: index for index, tag in enumerate(self.tags)}
        # jieba would cut at any other character before it looks in the dictionary.
        odd = np.append(0, np.cumsum(_kinds_of(points) & kernels.IN_WORD & ~kernels.SIGN == 0))
        rows, start = [], 0
        for word, frequency, tag in self.entries:
            end = start + len(word)
            wish = kernels.WHOLE if odd[end] > odd[start] else kernels.ORDINARY
            if frequency == 0:
                wish = kernels.BANNED
            count = kernels.AUTOMATIC if frequency is None else frequency
            rows.append((start, end, count, tags.get(tag, -1), wish))
            start = end
        return np.array(rows, np.int64).reshape(-1, 5)

    def cut(self, texts: Sequence[str], mode: Mode = "precise", tagging: bool = False) -> Tokens:
        points, bounds = _joined(texts)
        table, counts = self._search(points, bounds, mode, tagging and mode == "precise")
        if tagging and mode != "precise" and len(table):
            # jieba tags only in precise mode. An unlisted token gets the tag of its place there.
            tagged, _ = self._search(points, bounds, "precise", tagging=True)
            places = np.searchsorted(tagged[:, START], table[:, START], side="right") - 1
            table[:, TAG] = tagged[places, TAG] * (table[:, START] < table[:, END])
            kernels.listed_tags(self._trie, _work(points), table)
        return Tokens(table[:, START], table[:, END], table[:, TAG], counts, bounds[:-1])

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """In precise mode, without the spaces."""
        tokens = self.cut(texts)
        return [[w for w in row if not w.isspace()] for row in tokens.by_text(tokens.words(texts))]

    def listed_words(self, texts: Sequence[str]) -> tuple[kernels.Ints, ...]:
        """The starts, ends and tags of the dictionary's words of two or more characters."""
        points, bounds = _joined(texts)
        table, _ = self._search(points, bounds, "full", tagging=False)
        table[:, TAG] = -1
        kernels.listed_tags(self._trie, _work(points), table)
        return tuple(table[(table[:, TAG] >= 0) & (table[:, END] - table[:, START] > 1)].T)

    def _search(
        self, points: kernels.Points, bounds: kernels.Ints, mode: Mode, tagging: bool
    ) -> tuple[kernels.Ints, kernels.Ints]:
        hmm, counts = hidden_markov_model(tagging), np.zeros(len(bounds) - 1, np.int64)
        style = (tagging, mode == "full", mode == "search", self._has_whole)
        room = len(points) * (1 if mode == "precise" else 2)
        while True:  # overlapping tokens can outnumber the characters
            work = _work(points, room, int(np.diff(bounds).max(initial=0)), len(hmm.first))
            kernels.cut(self._trie, hmm, work, bounds, counts, self._log_total, style)
            if (room := int(work.found[0])) <= len(work.tokens):
                return work.tokens[:room], np.diff(counts, prepend=0)


@cache
def plain_segmenter() -> Segmenter:
    return Segmenter()


def segmenter_with(entries: Sequence[Entry]) -> Segmenter:
    return Segmenter(entries) if entries else plain_segmenter()


def _joined(texts: Sequence[str]) -> tuple[kernels.Points, kernels.Ints]:
    return code_points("".join(texts)), np.cumsum([0, *map(len, texts)], dtype=np.int64)


def _work(points: kernels.Points, room: int = 0, longest: int = 0, states: int = 0) -> kernels.Work:
    return kernels.Work(
        points,
        _kinds_of(points),
        tokens=np.empty((room, 3), np.int64),
        found=np.zeros(1, np.int64),
        scores=np.empty(len(points) + 1),
        ends=np.empty(len(points), np.int64),
        back=np.empty((longest, states), np.uint8),
        paths=np.empty((2, states)),
        alive=np.zeros(states, np.int64),
    )


def _kinds_of(points: kernels.Points) -> kernels.Bytes:
    return _kinds().take(points, mode="clip")


@cache
def _kinds() -> kernels.Bytes:
    kinds = np.zeros(1 << 16, np.uint8)
    kinds[0x4E00:0x9FD6] = kernels.HAN
    for kind, characters in {
        kernels.LETTER: string.ascii_letters,
        kernels.DIGIT: string.digits,
        kernels.POINT: ".",
        kernels.JOINER: "+#&_",
        kernels.PERCENT: "%",
        kernels.HYPHEN: "-",
        kernels.SPACE: "".join(filter(str.isspace, map(chr, range(0x3001)))),
    }.items():
        kinds[code_points(characters)] = kind
    return kinds
