"""Each node adapts catalog datasets to one call into the package."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from seqloom.inference import classifier_evaluation
from seqloom.inference.classifier import TextClassifier
from seqloom.models.language_model import fit_language_models
from seqloom.models.memory import remember
from seqloom.parameters import ClassificationParameters
from seqloom.pipelines.continuing import (
    require_same_shape,
    with_history,
    with_start,
    without_learned,
)
from seqloom.pipelines.fitting import Fitting, Scored, scored
from seqloom.pipelines.labelled.nodes import settings_of
from seqloom.pipelines.lineage import lineage
from seqloom.storage.arrays import Arrays, under
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.corpus import require_learnable, texts_and_labels
from seqloom.text.features import Vocabulary
from seqloom.text.segmenting.tags import Entry
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training import provenance
from seqloom.training.calibration import build_ensemble
from seqloom.training.classification import ClassificationTask, Examples, TrainingData


def build_vocabulary(
    rows: pd.DataFrame, parameters: ClassificationParameters, start: Bundle | None = None
) -> Arrays:
    return fit_vocabulary(rows, parameters, start=start)


def fit_vocabulary(
    rows: pd.DataFrame,
    parameters: ClassificationParameters,
    length: int | None = None,
    userdict: Sequence[Entry] = (),
    start: Bundle | None = None,
) -> Arrays:
    note = lineage(rows, **settings_of(parameters))
    require_learnable(rows)
    texts, labels = texts_and_labels(rows, TRAIN)
    if start:
        known = TextClassifier.from_bundle(start).vocabulary
        document, arrays = known.carried_over(texts, labels, parameters.model).to_stored()
        require_same_shape(start, parameters)
        weights = under("ensemble.network.", start.weights)
        return with_start(Arrays(document | note, arrays), start, weights)
    document, arrays = Vocabulary.fit(texts, labels, parameters.model, length, userdict).to_stored()
    return Arrays(document | note, arrays)


def encode_features(rows: pd.DataFrame, stored_vocabulary: Arrays) -> Arrays:
    note = lineage(rows, stored_vocabulary)
    vocabulary = Vocabulary.from_stored(*stored_vocabulary)
    rows = without_learned(rows, stored_vocabulary.arrays)
    known = rows[rows["label"].isin(vocabulary.labels)]
    parts = [texts_and_labels(known, part) for part in (TRAIN, VALIDATION)]
    examples = [Examples(vocabulary.encode(texts), vocabulary.label_ids(y)) for texts, y in parts]
    return Arrays(note, TrainingData(*examples).to_arrays())


def count_ngrams(features: Arrays, stored_vocabulary: Arrays) -> Arrays:
    note = lineage(features, stored_vocabulary)
    vocabulary = Vocabulary.from_stored(*stored_vocabulary)
    train = TrainingData.from_arrays(features.arrays).train
    tables = {
        view: fit_language_models(vocabulary.indexes[view], train.features[view], train.labels)
        for view in vocabulary.language_model_views
    }
    return Arrays(note, {view: table.numpy() for view, table in tables.items()})


def train_network(
    features: Arrays,
    vocabulary: Arrays,
    previous: Checkpoint | None,
    parameters: ClassificationParameters,
) -> Iterator[Checkpoint]:
    lineage(features, vocabulary, **settings_of(parameters))
    data, known = TrainingData.from_arrays(features.arrays), Vocabulary.from_stored(*vocabulary)
    yield from _fitting(data, vocabulary, known, parameters).checkpoints(previous)


def _fitting(
    data: TrainingData, vocabulary: Arrays, known: Vocabulary, parameters: ClassificationParameters
) -> Fitting[ClassificationTask]:
    build = partial(ClassificationTask, parameters.model, parameters.train, known, data)
    return Fitting(build, parameters, parameters.train, vocabulary)


def calibrate(
    checkpoint: Checkpoint,
    language_models: Arrays,
    features: Arrays,
    stored_vocabulary: Arrays,
    rows: pd.DataFrame,
    parameters: ClassificationParameters,
) -> Bundle:
    lineage(language_models, features, stored_vocabulary, rows, **settings_of(parameters))
    model, vocabulary = parameters.model, Vocabulary.from_stored(*stored_vocabulary)
    data = TrainingData.from_arrays(features.arrays)
    # The model is scored against the corpus alone, so variants stay out of its hash.
    corpus = rows[~rows["is_variant"]] if "is_variant" in rows else rows
    libraries = provenance.FOR_CHINESE if vocabulary.words else ["torch"]
    fitting = _fitting(data, stored_vocabulary, vocabulary, parameters)
    _, manifest = fitting.finished(checkpoint, corpus, libraries)
    ensemble = build_ensemble(
        model, vocabulary, data, checkpoint.best_weights, language_models.arrays
    )
    texts, _ = texts_and_labels(rows, TRAIN)
    memory = remember(texts, data.train.labels) if model.remember_texts else {}
    if augmented := rows.attrs.get("augmented"):
        manifest["data"]["augmented"] = augmented
    classifier = TextClassifier(parameters.normalise, model, vocabulary, ensemble, memory, manifest)
    return with_history(classifier.to_bundle(), stored_vocabulary, rows)


def train_at_once(
    rows: pd.DataFrame,
    parameters: ClassificationParameters,
    length: int | None = None,
    userdict: Sequence[Entry] = (),
) -> Bundle:
    """The nodes above in a row, storing nothing."""
    vocabulary = fit_vocabulary(rows, parameters, length, userdict)
    features = encode_features(rows, vocabulary)
    (last,) = deque(train_network(features, vocabulary, None, parameters), maxlen=1)
    counts = count_ngrams(features, vocabulary)
    return calibrate(last, counts, features, vocabulary, rows, parameters)


def evaluate(bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame) -> Scored:
    headline = "accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f}, top 3 {top3:.3f}"
    return scored(classifier_evaluation.evaluate, headline, bundle, rows, dropped)


def write_report(metrics: dict[str, Any], predictions: pd.DataFrame, dropped: pd.DataFrame) -> str:
    # The plotting libraries wait until training has given its memory back.
    from seqloom.reports.classification import classifier_report

    return classifier_report(metrics, predictions, dropped)
