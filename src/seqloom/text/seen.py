"""The texts that a model has learned from, as hashes."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqloom.text.split import content_key

SEEN, TRAINED = "seen", "trained"  # a bundle's arrays: with and without the validation texts
WAS_SEEN = "the model has learned from it"


def likeness(normalised: str) -> str:
    """Equal for texts that differ only in marks, case or accents, which training may also vary."""
    return content_key(normalised) or normalised


def fingerprints(normalised: Iterable[str]) -> NDArray[np.uint64]:
    keys = (likeness(text).encode(errors="replace") for text in normalised)
    return np.frombuffer(b"".join([blake2b(key, digest_size=8).digest() for key in keys]), "<u8")


def was_seen(rows: pd.DataFrame, known: NDArray[np.uint64] | None) -> NDArray[np.bool_]:
    """All False where a bundle has no such record."""
    if known is None:
        return np.zeros(len(rows), bool)
    return np.isin(fingerprints(rows["normalised"].tolist()), known)
