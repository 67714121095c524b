"""Each node adapts catalog datasets to one call into the package."""

import logging
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from seqloom.inference import translator_evaluation
from seqloom.inference.translator import Translator
from seqloom.inference.word_vectors import WordVectors
from seqloom.models.weights import count_weights, set_weights
from seqloom.parameters import Seq2SeqParameters
from seqloom.pipelines.checks import require_finished, scoring_device, to_score
from seqloom.pipelines.continuing import (
    first_weights,
    origin_of,
    require_same_shape,
    with_history,
    with_start,
    without_learned,
)
from seqloom.pipelines.lineage import SOURCE_KEYS, lineage, stage_settings
from seqloom.storage.arrays import Arrays, under
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.codec import Codec
from seqloom.text.parallel import clean_pairs, pairs_in, split_pairs
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training import loop, provenance
from seqloom.training.hardware import keep_freed_memory
from seqloom.training.pairs import PairData, prepare, prepare_for
from seqloom.training.run import fingerprint
from seqloom.training.seq2seq import Seq2SeqTask, settle

logger = logging.getLogger(__name__)


def keep_pairs_as_read(source: pd.DataFrame, parameters: Seq2SeqParameters) -> pd.DataFrame:
    """Loading the source fetches and reads it. This stores what was read, for all later steps."""
    source.attrs.update(lineage(**_settings(parameters, "source")))
    return source


def normalise(
    raw: pd.DataFrame, parameters: Seq2SeqParameters
) -> tuple[pd.DataFrame, pd.DataFrame]:
    note = lineage(raw, **_settings(parameters, "source", "direction"))
    if parameters.reverse:
        raw = raw.assign(text=raw["target"], target=raw["text"])
    rows, dropped = clean_pairs(raw)
    rows.attrs.update(note)
    return rows, dropped


def split(clean: pd.DataFrame, parameters: Seq2SeqParameters) -> pd.DataFrame:
    rows = split_pairs(clean, parameters.split)
    settings = _settings(parameters, "direction", "split")
    rows.attrs.update(lineage(clean, rows=provenance.digest_rows(rows), **settings))
    return rows


def tokenise(
    rows: pd.DataFrame,
    word_vectors: Bundle | None,
    parameters: Seq2SeqParameters,
    start: Bundle | None = None,
) -> tuple[Arrays, Arrays]:
    note = lineage(rows, **_settings(parameters))
    rows = without_learned(rows, start.weights if start else {})
    train, validation = pairs_in(rows, TRAIN), pairs_in(rows, VALIDATION)
    if start:
        require_same_shape(start, parameters)
        codec = Translator.from_bundle(start).codec
        document, arrays = codec.to_stored()
        vocabulary = with_start(
            Arrays(document | note, arrays), start, under("network.", start.weights)
        )
        return vocabulary, Arrays(note, prepare_for(codec, train, validation).to_arrays())
    codec, data = prepare(train, validation, parameters.text, parameters.vocabulary)
    if word_vectors:
        vectors = WordVectors.from_bundle(word_vectors).find(codec.tokenizer.words()).vectors
        data = data.starting_from(vectors)
        note |= {"word_vectors": origin_of(word_vectors)}
    document, arrays = codec.to_stored()
    return Arrays(document | note, arrays), Arrays(note, data.to_arrays())


def train_network(
    features: Arrays, vocabulary: Arrays, previous: Checkpoint | None, parameters: Seq2SeqParameters
) -> Iterator[Checkpoint]:
    """Kedro saves each checkpoint as it is yielded."""
    lineage(features, vocabulary, **_settings(parameters))
    data, codec = PairData.from_arrays(features.arrays), Codec.from_stored(*vocabulary)
    settled = settle(parameters, data)
    keep_freed_memory()
    yield from loop.train(
        partial(Seq2SeqTask, settled, codec, data),
        settled.train,
        settled.seed,
        previous,
        first_weights(vocabulary),
    )


def package(
    checkpoint: Checkpoint,
    features: Arrays,
    vocabulary: Arrays,
    rows: pd.DataFrame,
    parameters: Seq2SeqParameters,
) -> Bundle:
    lineage(features, vocabulary, rows, **_settings(parameters))
    data, codec = PairData.from_arrays(features.arrays), Codec.from_stored(*vocabulary)
    settled = settle(parameters, data)
    task = Seq2SeqTask(settled, codec, data)
    start = first_weights(vocabulary)
    require_finished(checkpoint, fingerprint(task, settled.train, settled.seed, start))
    set_weights(task.model, checkpoint.best_weights)
    digest = provenance.digest_rows(rows)
    manifest = provenance.manifest(settled, digest, checkpoint, count_weights(task.model))
    if origin := features.document.get("word_vectors"):
        manifest["word_vectors"] = origin
    manifest["training"] |= {
        "pairs": len(data.train.groups),
        "epoch_tokens": data.train.epoch_tokens,
    }
    translator = Translator(codec, settled.model, task.model, settled.search, manifest)
    return with_history(translator.to_bundle(), vocabulary, rows)


def train_at_once(pairs: pd.DataFrame, parameters: Seq2SeqParameters) -> Bundle:
    """The nodes above in a row, storing nothing."""
    rows = split(normalise(pairs, parameters)[0], parameters)
    vocabulary, features = tokenise(rows, None, parameters)
    (last,) = deque(train_network(features, vocabulary, None, parameters), maxlen=1)
    return package(last, features, vocabulary, rows, parameters)


def evaluate(
    bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame
) -> tuple[dict[str, Any], pd.DataFrame]:
    summary, rows = to_score(bundle, rows, dropped)
    scores, translations = translator_evaluation.evaluate(
        Translator.from_bundle(bundle, scoring_device(bundle)), rows
    )
    logger.info(
        "  test BLEU %(bleu).1f, chrF %(chrf).1f, exact match %(exact_match).4f", scores["test"]
    )
    return summary | scores, translations


def write_report(metrics: dict[str, Any], translations: pd.DataFrame, dropped: pd.DataFrame) -> str:
    # The plotting libraries wait until training has given its memory back.
    from seqloom.reports.translation import translator_report

    return translator_report(metrics, translations, dropped)


def _settings(parameters: Seq2SeqParameters, *stages: str) -> dict[str, Any]:
    """The parameters that shape these stages' files; by default, all that precede training."""
    settings = {
        "source": {*SOURCE_KEYS, "source_column", "target_column"},
        "direction": {"reverse"},
        "split": {"split"},
        "text": {"text", "vocabulary", "start_from"},
    }
    return stage_settings(parameters, settings, stages)
