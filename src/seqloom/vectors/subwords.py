"""fastText's character n-grams, hashed as it does it, so that exports agree with it."""

from collections.abc import Sequence

import numpy as np

from seqloom.parameters import VectorModelParameters
from seqloom.text.ragged import Ids

_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def ngram_buckets(words: Sequence[str], shape: VectorModelParameters) -> tuple[Ids, Ids]:
    """For every n-gram of every "<word>": the word's index, and the bucket."""
    marked = "".join([f"<{word}>" for word in words])
    text = np.frombuffer(marked.encode(errors="replace"), np.int8)
    starts = np.flatnonzero(text >= -64)  # [characters]: continuation bytes are below that
    sizes = np.diff(starts, append=len(text))
    lengths = np.array([len(word) + 2 for word in words], np.int64)
    owners = np.repeat(np.arange(len(words)), lengths)
    room = np.cumsum(lengths)[owners] - np.arange(len(owners))  # characters to the word's end
    places, hashes = np.arange(len(owners)), np.full(len(owners), _FNV_START)
    found_owners, found_buckets = [owners[:0]], [owners[:0]]
    for n in range(1, shape.max_ngram + 1 if shape.subwords else 0):
        fits = room[places] >= n
        places, hashes = places[fits], hashes[fits]
        last = places + n - 1
        for byte in range(sizes.max(initial=0)):
            has = np.flatnonzero(sizes[last] > byte) if byte else slice(None)
            # fastText reads bytes as signed.
            signed = text[starts[last[has]] + byte].astype(np.uint32)
            hashes[has] = (hashes[has] ^ signed) * _FNV_PRIME
        if n >= shape.min_ngram:
            # "<" and ">" alone do not count.
            counted = (room > 1) & (room < lengths[owners]) if n == 1 else slice(None)
            found_owners.append(owners[places[counted]])
            found_buckets.append((hashes[counted] % shape.buckets).astype(np.int64))
    return np.concatenate(found_owners), np.concatenate(found_buckets)
