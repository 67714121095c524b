"""The best tags of a CRF."""

import numpy as np
from numpy.typing import NDArray

from seqloom.compiling import cached_kernel
from seqloom.text.ragged import Ids

Floats = NDArray[np.float32]


def best_tags(scores: Floats, lengths: Ids, transitions: Floats) -> Ids:
    """`scores` is [places of all texts, tags], and `transitions` [from, to].

    Each text begins and ends as if next to tag 0.
    """
    tags = np.empty(len(scores), np.int64)
    back = np.empty((lengths.max(initial=0), len(transitions)), np.int16)
    _search(scores, lengths, transitions, tags, back, np.empty((2, len(transitions))))
    return tags


@cached_kernel(nogil=True)
def _search(
    scores: Floats,
    lengths: Ids,
    transitions: Floats,
    tags: Ids,
    back: NDArray[np.int16],
    paths: NDArray[np.float64],
) -> None:
    start, count = 0, len(transitions)
    for length in lengths:
        for tag in range(count):
            paths[0, tag] = transitions[0, tag]
        for time in range(length):
            now, then = paths[time % 2], paths[1 - time % 2]
            for tag in range(count):
                now[tag] += scores[start + time, tag]
            for tag in range(count):
                best, origin = -np.inf, 0
                for other in range(count):
                    if now[other] + transitions[other, tag] > best:
                        best, origin = now[other] + transitions[other, tag], other
                then[tag], back[time, tag] = best, origin
        tag = 0
        for time in range(length - 1, -1, -1):
            tags[start + time] = tag = back[time, tag]
        start += length
