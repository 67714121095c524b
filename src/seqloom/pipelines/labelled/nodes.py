"""Each node adapts catalog datasets to one call into the package."""

from typing import Any

import pandas as pd

from seqloom.parameters import ClassificationParameters
from seqloom.pipelines.lineage import SOURCE_KEYS, lineage, stage_settings
from seqloom.text.corpus import assign_parts, clean_rows
from seqloom.training import provenance


def keep_rows_as_read(source: pd.DataFrame, parameters: ClassificationParameters) -> pd.DataFrame:
    """Loading the source downloads and reads it. This stores what was read, for all later steps."""
    source.attrs.update(lineage(**settings_of(parameters, "source")))
    return source


def normalise(
    raw: pd.DataFrame, parameters: ClassificationParameters
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, dropped = clean_rows(raw, parameters.normalise)
    rows.attrs.update(lineage(raw, **settings_of(parameters, "source", "normalise")))
    return rows, dropped


def split(clean: pd.DataFrame, parameters: ClassificationParameters) -> pd.DataFrame:
    rows = assign_parts(clean, parameters.split)
    settings = settings_of(parameters, "normalise", "split")
    rows.attrs.update(lineage(clean, rows=provenance.digest_rows(rows), **settings))
    return rows


def settings_of(parameters: ClassificationParameters, *stages: str) -> dict[str, Any]:
    """The parameters that shape these stages' files; by default, all that precede training."""
    shaping = {
        "encoder",
        "ngram_order",
        "language_models",
        "language_model_order",
        "word_ngram_order",
    }
    settings: dict[str, Any] = {
        "source": {*SOURCE_KEYS, "text_column", "label_column"},
        "normalise": {"normalise"},
        "split": {"split"},
        "length": {"length_coverage"},
        "variants": {"augmented"},
        "start": {"start_from"},
        "model": {"model": shaping},
    }
    return stage_settings(parameters, settings, stages)
