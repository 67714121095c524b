"""Each node adapts catalog datasets to one call into the package."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from seqloom.inference import translator_evaluation
from seqloom.inference.translator import Translator
from seqloom.inference.word_vectors import WordVectors
from seqloom.parameters import Seq2SeqParameters
from seqloom.pipelines.continuing import (
    origin_of,
    require_same_shape,
    with_history,
    with_start,
    without_learned,
)
from seqloom.pipelines.fitting import Fitting, Scored, scored
from seqloom.pipelines.lineage import SOURCE_KEYS, lineage, stage_settings
from seqloom.storage.arrays import Arrays, under
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.codec import Codec
from seqloom.text.parallel import clean_pairs, pairs_in, split_pairs
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training import provenance
from seqloom.training.pairs import PairData, prepare, prepare_for
from seqloom.training.seq2seq import Seq2SeqTask, settle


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
    lineage(features, vocabulary, **_settings(parameters))
    yield from _fitting(features, vocabulary, parameters).checkpoints(previous)


def _fitting(
    features: Arrays, vocabulary: Arrays, parameters: Seq2SeqParameters
) -> Fitting[Seq2SeqTask]:
    data, codec = PairData.from_arrays(features.arrays), Codec.from_stored(*vocabulary)
    settled = settle(parameters, data)
    return Fitting(partial(Seq2SeqTask, settled, codec, data), settled, settled.train, vocabulary)


def package(
    checkpoint: Checkpoint,
    features: Arrays,
    vocabulary: Arrays,
    rows: pd.DataFrame,
    parameters: Seq2SeqParameters,
) -> Bundle:
    lineage(features, vocabulary, rows, **_settings(parameters))
    fitting = _fitting(features, vocabulary, parameters)
    task, manifest = fitting.finished(checkpoint, rows, ("torch", "sentencepiece"))
    if origin := features.document.get("word_vectors"):
        manifest["word_vectors"] = origin
    pairs, codec = task.data.train, Codec.from_stored(*vocabulary)
    manifest["training"] |= {"pairs": len(pairs.groups), "epoch_tokens": pairs.epoch_tokens}
    translator = Translator(codec, task.shape, task.model, parameters.search, manifest)
    return with_history(translator.to_bundle(), vocabulary, rows)


def train_at_once(pairs: pd.DataFrame, parameters: Seq2SeqParameters) -> Bundle:
    """The nodes above in a row, storing nothing."""
    rows = split(normalise(pairs, parameters)[0], parameters)
    vocabulary, features = tokenise(rows, None, parameters)
    (last,) = deque(train_network(features, vocabulary, None, parameters), maxlen=1)
    return package(last, features, vocabulary, rows, parameters)


def evaluate(bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame) -> Scored:
    headline = "BLEU {bleu:.1f}, chrF {chrf:.1f}, exact match {exact_match:.4f}"
    return scored(translator_evaluation.evaluate, headline, bundle, rows, dropped)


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
