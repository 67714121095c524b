"""The nodes in which reviews differ from names: they use the analysis."""

import json
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import ClassificationParameters
from seqloom.pipelines.analysis.nodes import without_lineage
from seqloom.pipelines.classification import nodes as classification
from seqloom.pipelines.lineage import lineage
from seqloom.storage.arrays import Arrays
from seqloom.storage.bundle import Bundle
from seqloom.text.segmenting.tags import Entry


def build_vocabulary(
    rows: pd.DataFrame, analysis: dict[str, Any], parameters: ClassificationParameters
) -> Arrays:
    lineage(rows, Arrays(analysis, {}))
    if not analysis["balance"]:
        raise SeqloomError(
            f"{parameters.source} has no labels to train on. If it has a column of them, name that "
            "with reviews.label_column. To analyse it as it is, use --pipeline=reviews_analysis."
        )
    entries = [Entry(*entry) for entry in json.loads(rows.attrs["userdict"])]
    return classification.fit_vocabulary(
        rows, parameters, analysis["length"]["characters"], entries
    )


def evaluate(
    bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame, analysis: dict[str, Any]
) -> tuple[dict[str, Any], pd.DataFrame]:
    lineage(rows, Arrays(analysis, {}))
    metrics, predictions = classification.evaluate(bundle, rows, dropped)
    return metrics | {"corpus": without_lineage(analysis)}, predictions
