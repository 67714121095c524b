"""Starting from a finished model. What that needs travels with the run's vocabulary."""

from typing import Any

import numpy as np
import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import ModelParameters, flattened
from seqloom.storage.arrays import Arrays, NamedArrays, under
from seqloom.storage.bundle import Bundle
from seqloom.text.seen import SEEN, fingerprints
from seqloom.text.split import TEST

_START = "start."
_SHAPING = ("model.", "normalise.", "text.", "vocabulary.unit", "reverse")
_FREE = ("dropout", "prior_strength", "balance_labels", "remember_texts", "casual_share")


def require_same_shape(start: Bundle, parameters: ModelParameters) -> None:
    stored = type(parameters).model_validate(start.manifest["parameters"])
    theirs, ours = flattened(stored.model_dump()), flattened(parameters.model_dump())
    changed = [
        f"{key}={value}"
        for key, value in theirs.items()
        if key.startswith(_SHAPING) and not key.endswith(_FREE) and value != ours[key]
    ]
    if changed:
        raise SeqloomError(
            f"To start from {parameters.start_from}, this run needs its {', '.join(changed)}."
        )


def with_start(vocabulary: Arrays, start: Bundle, weights: NamedArrays) -> Arrays:
    arrays = {_START + name: array for name, array in weights.items()}
    if SEEN in start.weights:
        arrays[SEEN] = start.weights[SEEN]
    return Arrays(
        vocabulary.document | {"start_from": origin_of(start)}, vocabulary.arrays | arrays
    )


def origin_of(bundle: Bundle) -> dict[str, Any]:
    return {key: bundle.manifest[key] for key in ("name", "version", "sha256")}


def first_weights(vocabulary: Arrays) -> NamedArrays:
    """Empty for a run from scratch."""
    return under(_START, vocabulary.arrays)


def with_history(bundle: Bundle, vocabulary: Arrays, rows: pd.DataFrame | None = None) -> Bundle:
    """Note the model that it started from, and the texts on which it must not be scored."""
    if origin := vocabulary.document.get("start_from"):
        bundle.manifest["start_from"] = origin
    if rows is not None:
        own = fingerprints(rows.loc[rows["part"] != TEST, "normalised"].tolist())
        bundle.weights[SEEN] = np.union1d(own, vocabulary.arrays.get(SEEN, own))
    return bundle
