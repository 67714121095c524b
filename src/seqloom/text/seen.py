"""The texts that a model has learned from, as hashes."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqloom.storage.bundle import Bundle

SEEN = "seen"  # among a bundle's arrays
WAS_SEEN = "the model has learned from it"


def fingerprints(normalised: Iterable[str]) -> NDArray[np.uint64]:
    hashes = [blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in normalised]
    return np.frombuffer(b"".join(hashes), "<u8")


def was_seen(rows: pd.DataFrame, bundle: Bundle) -> NDArray[np.bool_]:
    """All False for a bundle that has no such record."""
    known = bundle.weights.get(SEEN, np.zeros(0, np.uint64))
    return np.isin(fingerprints(rows["normalised"].tolist()), known)
