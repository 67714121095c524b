"""Starting from a finished model. What that needs travels with the run's vocabulary."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import ModelParameters
from seqloom.storage.arrays import Arrays, NamedArrays, under
from seqloom.storage.bundle import Bundle
from seqloom.text.corpus import require_rows
from seqloom.text.seen import SEEN, TRAINED, fingerprints, was_seen
from seqloom.text.split import TEST, TRAIN, VALIDATION
from seqloom.validation import flattened

logger = logging.getLogger(__name__)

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
    arrays |= {name: start.weights[name] for name in (SEEN, TRAINED) if name in start.weights}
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
        trained, validated = (
            fingerprints(rows.loc[rows["part"] == part, "normalised"].tolist())
            for part in (TRAIN, VALIDATION)
        )
        for name, own in ((SEEN, np.concatenate([trained, validated])), (TRAINED, trained)):
            bundle.weights[name] = np.union1d(own, vocabulary.arrays.get(name, own))
    return bundle


def without_learned(rows: pd.DataFrame, arrays: NamedArrays) -> pd.DataFrame:
    """Less the held-out rows that a starting model, whose records are in `arrays`, has learned."""
    is_learned = (rows["part"] == TEST) & was_seen(rows, arrays.get(SEEN))
    is_learned |= (rows["part"] == VALIDATION) & was_seen(rows, arrays.get(TRAINED))
    if count := int(is_learned.sum()):
        logger.warning("Leaving out %d held-out rows that the starting model learned from.", count)
        require_rows(rows := rows[~is_learned])
    return rows
