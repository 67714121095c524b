"""In what kinds of word jieba's dictionary has each character and bigram.

Its 100,000 names say that 斯基 is foreign and that 婷 ends a person, even if training has neither.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seqloom.storage.arrays import NamedArrays, under
from seqloom.storage.cache import cached_arrays
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.segmenting import jieba_data
from seqloom.text.segmenting.tags import TAGS

_KINDS = {"nr": 0, "nrfg": 0, "nrt": 1, "ns": 2, "nt": 3}
_OTHER_KIND = 4


@dataclass(frozen=True)
class Profiles:
    keys: Ids  # sorted: code points, or `bigram_keys`
    rows: NDArray[np.float32]  # [1 + keys, figures], about 0 to 1. The first is for all other keys


def bigram_keys(first: Ids, second: Ids) -> Ids:
    return first << 21 | second


@cache
def dictionary_profiles() -> tuple[Profiles, Profiles]:
    """Of characters and of bigrams. Counting them would be a sixth of a command's time."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), jieba_data.dictionary_file()]
    arrays = cached_arrays("profiles", sources, _counted)
    characters, bigrams = (Profiles(**under(kind, arrays)) for kind in ("characters.", "bigrams."))
    return characters, bigrams


def _counted() -> NamedArrays:
    text, entries = jieba_data.dictionary()
    starts, ends, frequencies, tags, _ = entries.T
    kinds = np.array([_KINDS.get(tag, _OTHER_KIND) for tag in TAGS])[tags]
    # From here on, there is one value for each character of each word.
    places, word = (
        Ragged.ranges(starts, ends - starts).values,
        np.repeat(np.arange(len(tags)), ends - starts),
    )
    points, is_first, is_last = (
        text[places].astype(np.int64),
        places == starts[word],
        places == ends[word] - 1,
    )
    kinds, frequencies, is_alone = kinds[word], frequencies[word], is_first & is_last

    characters = np.flatnonzero(np.bincount(points))
    rows: Ids = np.cumsum(np.bincount(points) > 0, dtype=np.int64)[points]
    roles = 3 * kinds + np.where(is_first, 0, 1 + is_last)
    counts = _table(rows, roles, ~is_alone, 3 * (_OTHER_KIND + 1))
    words, alone = counts.sum(axis=1), np.bincount(rows, frequencies * is_alone)
    by_character = [
        np.sqrt(counts / (words[:, None] + 2)),
        np.log1p(words) / 8,
        np.log1p(alone) / 10,
    ]

    goes_on = np.flatnonzero(~is_last)
    bigrams, rows = np.unique(
        bigram_keys(points[goes_on], points[goes_on + 1]), return_inverse=True
    )
    counts = _table(rows + 1, kinds[goes_on], None, _OTHER_KIND + 1)
    by_bigram = [np.log1p(counts) / 2, np.log1p(np.bincount(rows + 1, frequencies[goes_on])) / 8]
    return {
        "characters.keys": characters,
        "characters.rows": np.column_stack(by_character).astype(np.float32),
        "bigrams.keys": bigrams,
        "bigrams.rows": np.column_stack(by_bigram).astype(np.float32),
    }


def _table(
    rows: Ids, columns: Ids, counted: NDArray[np.bool_] | None, width: int
) -> NDArray[np.float32]:
    counts = np.bincount(rows * width + columns, counted, minlength=(rows.max() + 1) * width)
    return counts.reshape(-1, width).astype(np.float32)
