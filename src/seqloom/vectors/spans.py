"""The corpus as the trainers read it: short spans from the disk, in a new order each epoch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seqloom.storage.spool import Spool
from seqloom.text.ragged import Ids
from seqloom.vectors.vocabulary import LINE_END, Vocabulary

_SHORTEST_SPAN, _LONGEST_SPAN = 256, 8192  # ids; gensim would cut a sentence at 10,000
_MOST_SPANS_IN_BATCH = 8
_FEWEST_BATCHES = 64  # in an epoch, so that all threads have work and the rate falls smoothly


@dataclass(frozen=True)
class Spans:
    """Read in order, a corpus that is sorted by subject would forget its beginning."""

    ids: Spool
    vocabulary: Vocabulary

    @cached_property
    def length(self) -> int:
        return int(np.clip(self._total // _FEWEST_BATCHES, _SHORTEST_SPAN, _LONGEST_SPAN))

    @cached_property
    def _total(self) -> int:
        return int(self.ids.summary.arrays["counts"].sum())

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        """The starts of all spans, in groups."""
        starts = rng.permutation(np.arange(0, self._total, self.length))
        count = max(min(len(starts), _FEWEST_BATCHES), len(starts) // _MOST_SPANS_IN_BATCH)
        return np.array_split(starts, count)

    def read(self, starts: Ids) -> NDArray[np.int32]:
        """Indexes into the vocabulary, LEFT_OUT and LINE_END, which also ends each span."""
        words = np.full((len(starts), self.length + 1), LINE_END, np.int32)
        for row, ids in zip(words, self.ids.slices(starts, self.length, np.int32), strict=True):
            self.vocabulary.of_id.take(ids, out=row[: len(ids)])
        return words.ravel()
