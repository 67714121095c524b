"""Each node adapts catalog datasets to one call into the package."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.inference import tagger_evaluation
from seqloom.inference.tagger import EntityTagger
from seqloom.parameters import TaggerParameters
from seqloom.pipelines.continuing import (
    require_same_shape,
    with_history,
    with_start,
    without_learned,
)
from seqloom.pipelines.fitting import Fitting, Scored, scored
from seqloom.pipelines.lineage import SOURCE_KEYS, dictionary_digest, lineage, stage_settings
from seqloom.storage.arrays import Arrays, under
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text import annotated
from seqloom.text.character_features import TaggerVocabulary
from seqloom.text.normalise import plain_characters
from seqloom.text.segmenting.tags import Entry
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training import provenance
from seqloom.training.tagging import TaggedPieces, TaggingData, TaggingTask, settle

_STAGES = {"source": set(SOURCE_KEYS), "split": {"split"}, "start": {"start_from"}}


def keep_sentences_as_read(source: pd.DataFrame, parameters: TaggerParameters) -> pd.DataFrame:
    """Loading the source downloads and reads it. This stores what was read, for all later steps."""
    source.attrs.update(lineage(**_settings(parameters, "source")))
    return source


def normalise(raw: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, dropped = annotated.clean_sentences(raw)
    rows.attrs.update(lineage(raw))
    return rows, dropped


def split(clean: pd.DataFrame, parameters: TaggerParameters) -> pd.DataFrame:
    rows = annotated.split_sentences(clean, parameters.split)
    settings = _settings(parameters, "source", "split")
    rows.attrs.update(lineage(clean, rows=provenance.digest_rows(rows), **settings))
    return rows


def build_vocabulary(
    rows: pd.DataFrame,
    userdict: list[Entry],
    parameters: TaggerParameters,
    start: Bundle | None = None,
) -> Arrays:
    note = lineage(rows, dictionary=dictionary_digest(userdict), **_settings(parameters))
    train = rows[rows["part"] == TRAIN]
    entries = [entry._replace(word=plain_characters(entry.word)) for entry in userdict]
    types = annotated.entity_types(annotated.spans_of(train))
    if start:
        require_same_shape(start, parameters)
        known = EntityTagger.from_bundle(start).vocabulary
        if new := sorted(set(types) - set(known.types)):
            raise SeqloomError(f"The starting model lacks the types {new}. Train from scratch.")
        document, arrays = known.to_stored()
        return with_start(Arrays(document | note, arrays), start, under("network.", start.weights))
    document, arrays = TaggerVocabulary.fit(
        train["normalised"].tolist(), types, entries
    ).to_stored()
    return Arrays(document | note, arrays)


def encode_features(rows: pd.DataFrame, stored_vocabulary: Arrays) -> Arrays:
    note, vocabulary = (
        lineage(rows, stored_vocabulary),
        TaggerVocabulary.from_stored(*stored_vocabulary),
    )
    rows = without_learned(rows, stored_vocabulary.arrays)
    parts = [rows[rows["part"] == part] for part in (TRAIN, VALIDATION)]
    pieces = [
        TaggedPieces.of(p["normalised"].tolist(), annotated.spans_of(p), vocabulary) for p in parts
    ]
    return Arrays(note, TaggingData(*pieces).to_arrays())


def train_network(
    features: Arrays, vocabulary: Arrays, previous: Checkpoint | None, parameters: TaggerParameters
) -> Iterator[Checkpoint]:
    lineage(features, vocabulary, **_settings(parameters))
    known = TaggerVocabulary.from_stored(*vocabulary)
    yield from _fitting(features, vocabulary, known, parameters).checkpoints(previous)


def _fitting(
    features: Arrays, vocabulary: Arrays, known: TaggerVocabulary, parameters: TaggerParameters
) -> Fitting[TaggingTask]:
    data = TaggingData.from_arrays(features.arrays)
    settled = settle(parameters, data)
    return Fitting(partial(TaggingTask, settled, known, data), settled, settled.train, vocabulary)


def package(
    checkpoint: Checkpoint,
    features: Arrays,
    vocabulary: Arrays,
    rows: pd.DataFrame,
    parameters: TaggerParameters,
) -> Bundle:
    lineage(features, vocabulary, rows, **_settings(parameters))
    known = TaggerVocabulary.from_stored(*vocabulary)
    fitting = _fitting(features, vocabulary, known, parameters)
    task, manifest = fitting.finished(checkpoint, rows, provenance.FOR_CHINESE)
    tagger = EntityTagger(parameters.model, known, task.model, manifest)
    return with_history(tagger.to_bundle(), vocabulary, rows)


def evaluate(bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame) -> Scored:
    headline = "F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}"
    return scored(tagger_evaluation.evaluate, headline, bundle, rows, dropped)


def write_report(metrics: dict[str, Any], predictions: pd.DataFrame, dropped: pd.DataFrame) -> str:
    # The plotting libraries wait until training has given its memory back.
    from seqloom.reports.entities import tagger_report

    return tagger_report(metrics, predictions, dropped)


def _settings(parameters: TaggerParameters, *stages: str) -> dict[str, Any]:
    return stage_settings(parameters, _STAGES, stages)
