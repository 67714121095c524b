"""The epochs of a word-vector run, with its progress and checkpoints."""

import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from seqloom.errors import SeqloomError
from seqloom.parameters import EmbeddingsParameters, VectorModelParameters
from seqloom.storage.arrays import Arrays, NamedArrays
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.ragged import Ids
from seqloom.text.words import WordSplitter
from seqloom.vectors.composition import Composition
from seqloom.vectors.engine import Engine, Epoch
from seqloom.vectors.progress import Progress
from seqloom.vectors.sampling import keep_chances
from seqloom.vectors.spans import Spans
from seqloom.vectors.table import VectorTable
from seqloom.vectors.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

MAX_WEIGHTS = 1 << 33
# What parameters that are left null become: see `settle`.
_WORDS_TO_TRAIN_ON, _EPOCHS = 20_000_000, (5, 50)
_SUBSAMPLES, _LEAST_KEPT = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 0.0), 0.4


def settle(parameters: EmbeddingsParameters, counts: Ids) -> EmbeddingsParameters:
    """Fill in what depends on the corpus: a small one gets more epochs and less subsampling."""
    automatic = {
        "epochs": int(np.clip(round(_WORDS_TO_TRAIN_ON / counts.sum()), *_EPOCHS)),
        "subsample": next(
            subsample
            for subsample in _SUBSAMPLES
            if np.average(keep_chances(counts, subsample), weights=counts) >= _LEAST_KEPT
        ),
    }
    unset = {
        key: value for key, value in automatic.items() if getattr(parameters.train, key) is None
    }
    return parameters.model_copy(update={"train": parameters.train.model_copy(update=unset)})


def fingerprint(
    settled: EmbeddingsParameters, corpus_digest: str, start: NamedArrays | None = None
) -> str:
    recipe = settled.model_dump(include={"seed", "vocabulary", "model", "train"})
    del recipe["train"]["threads"]  # may change between a stop and a resume
    return Arrays(recipe | {"corpus": corpus_digest}, start or {}).digest()


def train(
    spans: Spans,
    settled: EmbeddingsParameters,
    corpus_digest: str,
    threads: int,
    previous: Checkpoint | None = None,
    start: NamedArrays | None = None,
) -> Iterator[Checkpoint]:
    """Yield a checkpoint after each epoch. It shares the weights, so save it before going on.

    A `previous` of the same corpus and parameters is resumed. `start` is from `carried_weights`.
    """
    epochs, mark = cast(int, settled.train.epochs), fingerprint(settled, corpus_digest, start)
    composition = Composition.of(spans.vocabulary.words, settled.model)
    if previous and previous.fingerprint == mark:
        _require_fitting(previous.weights, composition, settled.model.dimensions)
        weights, history = previous.weights, list(previous.history)
        logger.info("Resuming after epoch %d of %d", len(history), epochs)
        if previous.finished:
            yield replace(previous, resumed_from_step=previous.step)
            return
    elif start:
        _require_fitting(start, composition, settled.model.dimensions)
        weights, history = {name: matrix.copy() for name, matrix in start.items()}, []
    else:
        weights, history = _first_weights(composition, settled), []
    engine = _engine(settled.train.engine)(settled, spans, composition, **weights)
    engine.prepare()
    resumed, words = len(history), int(spans.vocabulary.counts.sum())
    logger.info("Training with %s, threads: %d", settled.train.engine, threads)
    with Progress(words, resumed, epochs) as progress:
        for epoch in range(resumed, epochs):
            started, rng = time.monotonic(), np.random.default_rng([settled.seed, 2, epoch])
            first, last = (settled.train.learning_rate * (1 - (epoch + n) / epochs) for n in (0, 1))
            engine.run(Epoch(spans.batches(rng), (first, last), rng), threads, progress.advance)
            history.append({"seconds": round(time.monotonic() - started, 3), "threads": threads})
            _require_bounded(weights, epoch + 1)
            yield Checkpoint(
                fingerprint=mark,
                step=epoch + 1,
                total_steps=epochs,
                resumed_from_step=resumed,
                seconds=sum(past["seconds"] for past in history),
                hardware={"device": "cpu", "precision": "fp32", "threads": threads},
                history=list(history),
                best_epoch=epoch + 1,
                epoch_sums={},
                weights=weights,
                best_weights={},
                optimiser={},
                random_state={},
            )


def finish(
    checkpoint: Checkpoint,
    vocabulary: Vocabulary,
    shape: VectorModelParameters,
    splitter: WordSplitter,
) -> VectorTable:
    parts, inputs = Composition.of(vocabulary.words, shape), checkpoint.weights["inputs"]
    kept = slice(None if shape.subwords else 0)
    return VectorTable(
        vocabulary.words,
        shape,
        splitter,
        vocabulary.counts,
        vectors=parts.shares @ inputs,
        outputs=checkpoint.weights["outputs"],
        inputs=inputs[kept],
        word_rows=parts.word_rows[kept],
        buckets=parts.buckets,
        bucket_rows=parts.bucket_rows,
    )


def run_facts(checkpoint: Checkpoint, vocabulary: Vocabulary) -> dict[str, Any]:
    """For the manifest."""
    threads = int(max(epoch["threads"] for epoch in checkpoint.history))
    words = int(vocabulary.counts.sum()) * checkpoint.step
    return {
        "words_per_second": round(words / max(checkpoint.seconds, 1e-3)),
        "exact": threads == 1,
        "repeatability": "One thread trained these vectors, so the same run gives the same bits."
        if threads == 1
        else f"{threads} threads shared the weights without locks, so this run is inexact: another "
        "gives similar scores and other numbers. Set train.threads to 1 for the same bits.",
    }


def _engine(name: str) -> type[Engine]:
    # Each takes a second to import.
    if name == "gensim":
        from seqloom.vectors.gensim_engine import GensimEngine

        return GensimEngine
    from seqloom.vectors.numba_engine import NumbaEngine

    return NumbaEngine


def _first_weights(composition: Composition, settled: EmbeddingsParameters) -> NamedArrays:
    (words, rows), dimensions = composition.shares.shape, settled.model.dimensions
    if (words + rows) * dimensions > MAX_WEIGHTS:
        raise SeqloomError(
            f"The model would have over {MAX_WEIGHTS:,} weights. "
            "Lower vocabulary.max_words, model.dimensions or model.buckets."
        )
    inputs = np.random.default_rng([settled.seed, 0]).random((rows, dimensions), np.float32)
    inputs -= 0.5
    inputs *= 2 / dimensions**0.5  # wider than word2vec's start, which is slow to get going
    return {"inputs": inputs, "outputs": np.zeros((words, dimensions), np.float32)}


def carried_weights(
    table: VectorTable, words: list[str], parameters: EmbeddingsParameters
) -> NamedArrays:
    """First weights under which each word that `table` has keeps its vector."""
    parts = Composition.of(words, parameters.model)
    weights = _first_weights(parts, parameters)
    inputs, places = weights["inputs"], {word: place for place, word in enumerate(table.words)}
    old = np.array([places.get(word, -1) for word in words])
    known = np.flatnonzero(old >= 0)
    weights["outputs"][known] = table.outputs[old[known]]
    _, ours, theirs = np.intersect1d(parts.buckets, table.buckets, return_indices=True)
    rows = np.concatenate([parts.word_rows[known], parts.bucket_rows[ours]])
    if parameters.model.subwords:
        values = table.inputs[
            np.concatenate([table.word_rows[old[known]], table.bucket_rows[theirs]])
        ]
    else:
        values = table.vectors[old[known]]
    # Parts that now share a row start at their mean.
    inputs[rows] = 0
    sharing = np.bincount(np.concatenate([parts.word_rows, parts.bucket_rows]))
    np.add.at(inputs, rows, values / sharing[rows, None].astype(np.float32))
    return weights


def _require_fitting(weights: NamedArrays, composition: Composition, dimensions: int) -> None:
    """The kernels check no index."""
    sizes = zip(("outputs", "inputs"), composition.shares.shape, strict=True)
    expected = {name: ((size, dimensions), np.dtype(np.float32)) for name, size in sizes}
    if {name: (matrix.shape, matrix.dtype) for name, matrix in weights.items()} != expected:
        raise SeqloomError("The checkpoint's weights do not fit the vocabulary. Delete it.")


def _require_bounded(weights: NamedArrays, epoch: int) -> None:
    # Healthy weights stay below 100. The comparison also fails for NaN.
    if not all(-1e4 < matrix.min() <= matrix.max() < 1e4 for matrix in weights.values()):
        raise SeqloomError(f"Training diverged in epoch {epoch}. Lower train.learning_rate.")
