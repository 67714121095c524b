"""What each intermediate was made from, so that a partial run cannot mix two runs' files."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage.arrays import Arrays
from seqloom.text.segmenting.tags import Entry
from seqloom.validation import Section

KEY = "made_from"
SOURCE_KEYS = ("source", "validation_source", "test_source", "encoding")


def lineage(*inputs: pd.DataFrame | Arrays, **facts: Any) -> dict[str, Any]:
    """The note for an output: its inputs' facts and the new ones, which must all agree."""
    for made in inputs:
        note = made.attrs if isinstance(made, pd.DataFrame) else made.document
        for name, value in note.get(KEY, {}).items():
            if facts.setdefault(name, value) != value:
                raise SeqloomError(
                    f"The stored intermediates were made with other {name} than this run has. "
                    "Run the whole pipeline."
                )
    return {KEY: facts}


def dictionary_digest(entries: Sequence[Entry]) -> str:
    """Its path says nothing of an edit."""
    return Arrays({"entries": entries}, {}).digest()


def stage_settings(
    parameters: Section, keys: dict[str, Any], stages: Sequence[str]
) -> dict[str, Any]:
    """As facts, the parameters that shape these stages' files; with none named, all stages'."""
    return {
        f"{stage} parameters": parameters.model_dump(include=keys[stage], exclude_defaults=True)
        for stage in stages or keys
    }
