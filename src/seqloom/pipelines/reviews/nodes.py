"""The nodes in which reviews differ from names: they use the analysis, and take variants."""

import json
import logging
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import ClassificationParameters
from seqloom.pipelines.analysis.nodes import without_lineage
from seqloom.pipelines.classification import nodes as classification
from seqloom.pipelines.labelled.nodes import settings_of
from seqloom.pipelines.lineage import lineage
from seqloom.storage.arrays import Arrays
from seqloom.storage.augmented import COLUMNS
from seqloom.storage.bundle import Bundle
from seqloom.text.segmenting.tags import Entry
from seqloom.text.variants import STRANGER, count_dropped, judged, kept, with_variants
from seqloom.training.provenance import digest_rows

logger = logging.getLogger(__name__)


def add_variants(
    rows: pd.DataFrame, augmented: pd.DataFrame | None, parameters: ClassificationParameters
) -> pd.DataFrame:
    """They are judged again, because this run's corpus or split may not be theirs."""
    given = pd.DataFrame(columns=COLUMNS, dtype=str) if augmented is None else augmented
    variants = judged(given, rows, parameters.normalise)
    if augmented is not None and (variants["reason"] == STRANGER).all():
        raise SeqloomError(
            f"No variant in {parameters.augmented} comes from a training row of this corpus. "
            "Check that it has any, and give augmentation.source and reviews.source the same file."
        )
    table = with_variants(rows, variants)
    digest = digest_rows(table[table["is_variant"]])
    table.attrs = rows.attrs | lineage(rows, variants=digest, **settings_of(parameters, "variants"))
    if augmented is not None:
        dropped = count_dropped(variants)
        used = len(kept(variants))
        table.attrs["augmented"] = {"used": used, "dropped": dropped, "sha256": digest}
        logger.info("  variants: %s used of %s", f"{used:,}", f"{len(variants):,}")
    return table


def build_vocabulary(
    rows: pd.DataFrame,
    analysis: dict[str, Any],
    parameters: ClassificationParameters,
    start: Bundle | None = None,
) -> Arrays:
    lineage(rows, Arrays(analysis, {}))
    if not analysis["balance"]:
        raise SeqloomError(
            f"{parameters.source} has no labels to train on. If it has a column of them, name that "
            "with reviews.label_column. To analyse it as it is, use --pipeline=reviews_analysis."
        )
    entries = [Entry(*entry) for entry in json.loads(rows.attrs["userdict"])]
    return classification.fit_vocabulary(
        rows, parameters, analysis["length"]["characters"], entries, start
    )


def evaluate(
    bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame, analysis: dict[str, Any]
) -> tuple[dict[str, Any], pd.DataFrame]:
    lineage(rows, Arrays(analysis, {}))
    metrics, predictions = classification.evaluate(bundle, rows, dropped)
    if augmented := bundle.manifest["data"].get("augmented"):
        metrics["augmented"] = augmented
    return metrics | {"corpus": without_lineage(analysis)}, predictions
