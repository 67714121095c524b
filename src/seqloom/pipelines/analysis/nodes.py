"""Each node adapts catalog datasets to one call into the package."""

import json
import logging
from typing import Any

import pandas as pd

from seqloom.parameters import ClassificationParameters
from seqloom.pipelines.labelled.nodes import settings_of
from seqloom.pipelines.lineage import KEY, dictionary_digest, lineage
from seqloom.text import analysis
from seqloom.text.normalise import normalise_as_set
from seqloom.text.segmenting.segmenter import segmenter_with
from seqloom.text.segmenting.tags import Entry
from seqloom.training.provenance import describe_source

logger = logging.getLogger(__name__)


def segment(
    rows: pd.DataFrame, userdict: list[Entry], parameters: ClassificationParameters
) -> pd.DataFrame:
    note = lineage(
        rows, dictionary=dictionary_digest(userdict), **settings_of(parameters, "normalise")
    )
    segmenter = segmenter_with(normalised_entries(userdict, parameters))
    rows = analysis.segmented(rows, segmenter)
    # As one string, because pandas copies these notes at every step.
    rows.attrs.update(note, userdict=json.dumps(segmenter.entries))
    return rows


def normalised_entries(userdict: list[Entry], parameters: ClassificationParameters) -> list[Entry]:
    """The texts are normalised, so the entries must be too."""
    entries = [e._replace(word=normalise_as_set(e.word, parameters.normalise)) for e in userdict]
    return [entry for entry in entries if entry.word]


def analyse(
    rows: pd.DataFrame, dropped: pd.DataFrame, parameters: ClassificationParameters
) -> dict[str, Any]:
    note = lineage(rows, **settings_of(parameters, "length"))
    found = analysis.analyse(rows, dropped, parameters.length_coverage)
    if not found["balance"]:
        logger.info("  no labels: if the table has them, name their column with `label_column`")
    elif advice := found["balance"]["advice"]:
        logger.info("  %s", advice)
    return found | note


def summarise(corpus: dict[str, Any], parameters: ClassificationParameters) -> dict[str, Any]:
    return {
        "model": f"{parameters.name}_analysis",
        "data": describe_source(parameters.source),
        "resumed_from_step": 0,
        "corpus": without_lineage(corpus),
    }


def without_lineage(corpus: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in corpus.items() if key != KEY}


def write_report(metrics: dict[str, Any]) -> str:
    from seqloom.reports.corpus import corpus_report  # a run that draws nothing need not wait

    return corpus_report(metrics)
