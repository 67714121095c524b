"""start_from, for each kind of model."""

import numpy as np
import pytest
from support import (
    FIXTURES,
    SAMPLE,
    SAMPLE_ENTITIES,
    SAMPLE_PAIRS,
    SAMPLE_TEXT,
    parameters,
    prepare_corpus,
)

from seqloom import SeqloomError
from seqloom.inference.word_vectors import WordVectors
from seqloom.pipelines.classification import nodes as classification
from seqloom.pipelines.embeddings import nodes as embeddings
from seqloom.pipelines.entities import nodes as entities
from seqloom.pipelines.labelled import nodes as labelled
from seqloom.pipelines.seq2seq import nodes as seq2seq
from seqloom.storage.bundle import read_bundle, versions
from seqloom.storage.labelled import ReadOptions, read_labelled
from seqloom.storage.pairs import PairOptions, read_pairs
from seqloom.storage.tagged import read_tagged


def latest(folder):
    return read_bundle(versions(folder)[-1])


def like(start, task, **train):
    """Its own parameters, for one epoch."""
    stored = type(parameters(task=task)).model_validate(start.manifest["parameters"])
    train = stored.train.model_copy(update={"epochs": 1, "threads": 1} | train)
    return stored.model_copy(update={"train": train, "start_from": "earlier"})


def loss(checkpoint):
    return checkpoint.history[-1]["validation_loss"]


def test_a_classifier_goes_on_and_is_not_scored_on_what_it_knew(sample_run):
    start = latest(sample_run.models)
    settings = like(start, "names")
    settings = settings.model_copy(
        update={"split": settings.split.model_copy(update={"test": 15, "validation": 25})}
    )
    clean, dropped = labelled.normalise(read_labelled(SAMPLE, ReadOptions()), settings)
    rows, last = labelled.split(clean, settings), {}
    for name, model in (("scratch", None), ("continued", start)):
        vocabulary = classification.build_vocabulary(rows, settings, model)
        features = classification.encode_features(rows, vocabulary)
        # The first run's checkpoint is not this one's to resume.
        (last[name],) = classification.train_network(
            features, vocabulary, last.get("scratch"), settings
        )
    assert loss(last["continued"]) < 0.7 * loss(last["scratch"])
    counts = classification.count_ngrams(features, vocabulary)
    bundle = classification.calibrate(
        last["continued"], counts, features, vocabulary, rows, settings
    )
    metrics, predictions = classification.evaluate(bundle, rows, dropped)
    earlier = labelled.split(labelled.normalise(clean, settings)[0].pipe(unmarked), parameters())
    assert set(predictions.query("part == 'test'")["text"]) == set(
        earlier.query("part == 'test'")["text"]
    )
    assert not set(predictions["text"]) & set(earlier.query("part == 'train'")["text"])
    assert metrics["start_from"]["version"] == start.manifest["version"]

    with pytest.raises(SeqloomError, match=r"labels \['Greek'\]"):
        classification.build_vocabulary(rows[rows["label"] != "Greek"], settings, start)
    with pytest.raises(SeqloomError, match=r"needs its model\.hidden_size=64"):
        classification.build_vocabulary(unmarked(rows), parameters({"hidden_size": 8}), start)


def unmarked(rows):
    rows = rows.copy()
    rows.attrs = {}
    return rows


def test_a_translator_keeps_what_it_knew(translation_run):
    start = latest(translation_run.data / "06_models/translation")
    settings, raw = like(start, "translation"), read_pairs(SAMPLE_PAIRS, PairOptions())
    clean, dropped = seq2seq.normalise(raw[::5], settings)
    rows = seq2seq.split(clean, settings)
    vocabulary, features = seq2seq.tokenise(rows, None, settings, start)
    *_, last = seq2seq.train_network(features, vocabulary, None, settings)
    metrics, _ = seq2seq.evaluate(
        seq2seq.package(last, features, vocabulary, rows, settings), rows, dropped
    )
    assert metrics["test"]["bleu"] > 80
    with pytest.raises(SeqloomError, match="cannot write"):
        seq2seq.tokenise(rows.assign(target="你好"), None, settings, start)


def test_a_tagger_of_format_1_goes_on():
    start = read_bundle(FIXTURES / "tagger_format_1")
    settings, losses = like(start, "entities"), []
    rows = entities.split(entities.normalise(read_tagged(SAMPLE_ENTITIES))[0], settings)
    for model in (None, start):
        vocabulary = entities.build_vocabulary(rows, [], settings, model)
        features = entities.encode_features(rows, vocabulary)
        (last,) = entities.train_network(features, vocabulary, None, settings)
        losses.append(loss(last))
    assert losses[1] < losses[0]
    assert entities.package(last, features, vocabulary, rows, settings).manifest["start_from"]


def test_words_keep_their_vectors_on_a_new_corpus(vectors_run, vectors, tmp_path):
    start = latest(vectors_run.data / "06_models/embeddings")
    settings = like(start, "embeddings", learning_rate=1e-9)
    lines = SAMPLE_TEXT.read_text("utf-8").splitlines()[:400] + ["the zyzzyva sees the king"] * 9
    (tmp_path / "new.txt").write_text("\n".join(lines), "utf-8")
    ids, _ = prepare_corpus(tmp_path / "new.txt", tmp_path, settings)
    vocabulary = embeddings.choose_words(ids, settings, start)
    (last,) = embeddings.train_vectors(ids, vocabulary, None, settings)
    again = WordVectors.from_bundle(embeddings.package(last, vocabulary, settings))
    shared = [word for word in again.words if word in vectors]
    assert "zyzzyva" in again and len(shared) > 50
    np.testing.assert_allclose(again.lookup(shared), vectors.lookup(shared), atol=1e-4)
