"""Each node adapts catalog datasets to one call into the package.

The corpus never lies in memory: a node returns a producer, which its dataset runs as it saves.
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from seqloom.inference.word_vectors import WordVectors
from seqloom.parameters import EmbeddingsParameters
from seqloom.pipelines.checks import model_summary, require_finished
from seqloom.pipelines.continuing import first_weights, require_same_shape, with_history, with_start
from seqloom.pipelines.lineage import lineage, stage_settings
from seqloom.storage.arrays import Arrays
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.storage.places import local_copy, place
from seqloom.storage.running_text import read_documents
from seqloom.storage.spool import Producer, Spool, Write
from seqloom.text.words import WordSplitter
from seqloom.training import provenance
from seqloom.vectors import cleaning, training, vocabulary
from seqloom.vectors.spans import Spans
from seqloom.vectors.table import VectorTable
from seqloom.vectors.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_PREPARING_THREADS = 4  # more would hold blocks in memory while they wait for Python's lock


def note_source(source: Path, parameters: EmbeddingsParameters) -> dict[str, Any]:
    """Loading the source fetches and checks it. This stores where it lies."""
    return {"path": str(source)} | lineage(**_settings(parameters, "source"))


def clean(raw: dict[str, Any], parameters: EmbeddingsParameters) -> Producer:
    note = lineage(Arrays(raw, {}), **_settings(parameters, "source", "text"))

    def produce(write: Write) -> Arrays:
        source = local_copy(place(raw["path"]))
        documents = read_documents(source, parameters.encoding, parameters.max_bytes)
        facts = cleaning.clean(
            documents, parameters.text, write, _threads(parameters, _PREPARING_THREADS)
        )
        return Arrays(facts | lineage(Arrays(note, {}), corpus=facts["sha256"]), {})

    return produce


def number_words(corpus: Spool, parameters: EmbeddingsParameters) -> Producer:
    note = lineage(corpus.summary, **_settings(parameters, "source", "text"))
    return lambda write: Arrays(
        corpus.summary.document | note,
        vocabulary.number_words(
            corpus.word_blocks(), write, _threads(parameters, _PREPARING_THREADS)
        ),
    )


def choose_words(
    ids: Spool, parameters: EmbeddingsParameters, start: Bundle | None = None
) -> Arrays:
    note = lineage(ids.summary, **_settings(parameters))
    chosen = Vocabulary.choose(ids.summary.arrays, parameters.vocabulary)
    words, distinct = vocabulary.corpus_size(ids.summary.arrays)
    sizes = {
        "words": words,
        "distinct_words": distinct,
        "vocabulary": len(chosen.words),
        "words_in_vocabulary": int(chosen.counts.sum()),
    }
    logger.info(
        "  %s words, %s distinct, %s in the vocabulary",
        *(f"{n:,}" for n in (words, distinct, len(chosen.words))),
    )
    stored = Arrays(ids.summary.document | {"sizes": sizes} | note, chosen.to_arrays())
    if not start:
        return stored
    require_same_shape(start, parameters)
    table = VectorTable.from_stored(start.model, start.weights)
    return with_start(stored, start, training.carried_weights(table, chosen.words, parameters))


def train_vectors(
    ids: Spool, stored: Arrays, previous: Checkpoint | None, parameters: EmbeddingsParameters
) -> Iterator[Checkpoint]:
    """Kedro saves each checkpoint as it is yielded."""
    lineage(ids.summary, stored, **_settings(parameters))
    chosen = Vocabulary.from_arrays(stored.arrays)
    settled, digest = training.settle(parameters, chosen.counts), stored.document["sha256"]
    spans, start = Spans(ids, chosen), first_weights(stored)
    yield from training.train(spans, settled, digest, _threads(parameters), previous, start)


def package(checkpoint: Checkpoint, stored: Arrays, parameters: EmbeddingsParameters) -> Bundle:
    lineage(stored, **_settings(parameters))
    chosen, corpus = Vocabulary.from_arrays(stored.arrays), stored.document
    settled = training.settle(parameters, chosen.counts)
    require_finished(
        checkpoint, training.fingerprint(settled, corpus["sha256"], first_weights(stored))
    )
    table = training.finish(checkpoint, chosen, settled.model, WordSplitter(**corpus["text"]))
    weights = sum(matrix.size for matrix in checkpoint.weights.values())
    libraries = ("numba", "gensim", "jieba", "pyarrow")
    manifest = provenance.manifest(settled, corpus["sha256"], checkpoint, weights, libraries)
    manifest["corpus"] = corpus["sizes"] | {"text": corpus["text"]}
    manifest["training"] |= training.run_facts(checkpoint, chosen)
    return with_history(WordVectors(table, manifest).to_bundle(), stored)


def evaluate(bundle: Bundle, rare_words: Path | None) -> tuple[dict[str, Any], pd.DataFrame]:
    # gensim and the plotting libraries wait until they are needed, so training starts at once.
    from seqloom.inference import vectors_evaluation

    vectors = WordVectors.from_bundle(bundle)
    scores = vectors_evaluation.evaluate(vectors, rare_words)
    if advice := vectors_evaluation.advice(scores):
        logger.warning("%s", advice)
    described = {"corpus": bundle.manifest["corpus"], "architecture": bundle.model["model"]}
    metrics = model_summary(bundle) | described | scores
    return metrics, vectors_evaluation.sample_neighbours(vectors)


def write_report(metrics: dict[str, Any], neighbours: pd.DataFrame) -> str:
    from seqloom.reports.vectors import vectors_report

    return vectors_report(metrics, neighbours)


def _threads(parameters: EmbeddingsParameters, most: int = 1024) -> int:
    return min(parameters.train.threads or int(pa.cpu_count()), most)


def _settings(parameters: EmbeddingsParameters, *stages: str) -> dict[str, Any]:
    settings = {
        "source": {"source"},
        "text": {"encoding", "max_bytes", "text"},
        "vocabulary": {"vocabulary", "start_from"},
    }
    return stage_settings(parameters, settings, stages)
