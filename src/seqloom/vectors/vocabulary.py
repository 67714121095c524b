"""From a cleaned corpus to word ids and counts, in one pass."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqloom.errors import SeqloomError
from seqloom.parameters import WordListParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.storage.spool import Write
from seqloom.text.ragged import Ids
from seqloom.text.words import MAX_WORD_LENGTH
from seqloom.threads import in_order

LEFT_OUT, LINE_END = -1, -2
MAX_DISTINCT_WORDS = 50_000_000
_MARKS = (b"\n", b"")  # the first ids: a line's end, and the nothing between two spaces


def number_words(blocks: Iterable[bytes], write: Write, threads: int) -> NamedArrays:
    """Write an int32 id for each word, in order of first sight. Gives the words and their counts.

    Each block ends with a space or a line.
    """
    numbers = count()
    known = defaultdict(numbers.__next__, {mark: next(numbers) for mark in _MARKS})
    counts, longer_lines = np.zeros(len(known), np.int64), False
    for distinct, indices, block_counts, spaced in in_order(_dictionary, blocks, threads):
        longer_lines |= spaced
        ids = np.fromiter(map(known.__getitem__, distinct), np.int32, len(distinct))
        if len(known) > MAX_DISTINCT_WORDS:
            raise SeqloomError(f"The corpus has more than {MAX_DISTINCT_WORDS:,} distinct words.")
        if len(known) > len(counts):
            counts = np.pad(counts, (0, len(known)))
        counts[ids] += block_counts
        write(ids.take(indices).data)
    if counts[len(_MARKS) :].any() and not longer_lines:
        raise SeqloomError("No line of the corpus has two words, so no word has a context.")
    return {"words": np.frombuffer(b" ".join(known), np.uint8), "counts": counts[: len(known)]}


def _dictionary(block: bytes) -> tuple[list[bytes], NDArray[np.int32], Ids, bool]:
    words = pc.split_pattern(pa.array([block.replace(b"\n", b" \n ")], pa.binary()), " ")
    encoded = words.flatten().dictionary_encode()
    indices = encoded.indices.to_numpy()
    return encoded.dictionary.to_pylist(), indices, np.bincount(indices), b" " in block


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]  # commonest first
    counts: Ids  # [words]
    of_id: NDArray[np.int32]  # [ids]: the index in `words`, LEFT_OUT or LINE_END

    @classmethod
    def choose(cls, seen: NamedArrays, settings: WordListParameters) -> Self:
        """`seen` is from `number_words`."""
        spellings, counts = seen["words"].tobytes().split(b" "), seen["counts"]
        frequent = np.flatnonzero(counts >= settings.min_count)
        chosen = [
            index
            for index in frequent[np.argsort(-counts[frequent], kind="stable")].tolist()
            if index >= len(_MARKS) and len(spellings[index].decode()) <= MAX_WORD_LENGTH
        ][: settings.max_words]
        if len(chosen) < 2:
            total, distinct = corpus_size(seen)
            raise SeqloomError(
                f"The corpus has {total:,} words, {distinct:,} of them distinct. Fewer than two "
                f"occur {settings.min_count} times. Give more text, or lower vocabulary.min_count."
            )
        of_id = np.full(len(counts), LEFT_OUT, np.int32)
        of_id[chosen], of_id[0] = np.arange(len(chosen)), LINE_END
        return cls([spellings[index].decode() for index in chosen], counts[chosen], of_id)

    def to_arrays(self) -> NamedArrays:
        words = np.frombuffer(" ".join(self.words).encode(), np.uint8)
        return {"words": words, "counts": self.counts, "of_id": self.of_id}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(arrays["words"].tobytes().decode().split(" "), arrays["counts"], arrays["of_id"])


def corpus_size(seen: NamedArrays) -> tuple[int, int]:
    """All words, and distinct ones."""
    counts = seen["counts"][len(_MARKS) :]
    return int(counts.sum()), len(counts)
