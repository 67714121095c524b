from copy import deepcopy

import numpy as np
import pytest
from support import FIXTURES, SAMPLE_TEXT, parameters, prepare_corpus, train_vectors

import seqloom
from seqloom.errors import SeqloomError
from seqloom.parameters import EmbeddingsParameters
from seqloom.pipelines.embeddings import nodes
from seqloom.storage.arrays import read_arrays
from seqloom.storage.checkpoint import Checkpoint
from seqloom.vectors.training import settle

KINDS = [
    ["red", "green", "blue", "yellow", "white", "black"],
    ["piano", "violin", "flute", "guitar", "drum", "trumpet"],
    ["water", "tea", "coffee", "juice", "wine", "beer"],
]


def kinds_found(vectors):
    """The share of the words whose nearest among them is of the same kind."""
    matrix = vectors.lookup([word for kind in KINDS for word in kind])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    nearest = (matrix @ matrix.T - 9 * np.eye(len(matrix))).argmax(axis=1)
    return np.mean(nearest // 6 == np.arange(len(matrix)) // 6)


@pytest.mark.parametrize("engine", ["seqloom", "gensim"])
@pytest.mark.parametrize("subwords", [True, False])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_every_model_learns_on_several_threads(tmp_path, architecture, subwords, engine):
    model = {"architecture": architecture, "subwords": subwords, "buckets": 50_000}
    train = {"engine": engine, "threads": 2, "epochs": 12}
    vectors = train_vectors(SAMPLE_TEXT, tmp_path, model, train)
    assert kinds_found(vectors) >= 0.9
    assert vectors.manifest["training"]["exact"] is False


def test_a_wide_window_with_many_negatives_still_learns(tmp_path):
    train = {"window": 30, "negatives": 25, "epochs": 10}
    assert kinds_found(train_vectors(SAMPLE_TEXT, tmp_path, train=train)) >= 0.9


@pytest.mark.parametrize("engine", ["seqloom", "gensim"])
def test_one_thread_repeats_and_resumes_to_the_bit(tmp_path, engine):
    def run(previous=None, **changes):
        train = {"epochs": 3, "threads": 1, "engine": engine}
        settings = parameters({"buckets": 50_000}, train, "embeddings").model_copy(update=changes)
        prepared = prepare_corpus(SAMPLE_TEXT, tmp_path, settings)
        return list(map(deepcopy, nodes.train_vectors(*prepared, deepcopy(previous), settings)))

    def bits(checkpoint):
        return [matrix.tobytes() for matrix in checkpoint.weights.values()]

    first, *_, last = run()
    assert bits(run(last)[-1]) == bits(last)
    resumed = run(first)
    assert (len(resumed), resumed[-1].resumed_from_step, bits(resumed[-1])) == (2, 1, bits(last))
    for changes in ({"seed": 1}, {"max_bytes": 50_000}):
        other = run(first, **changes)[-1]
        assert other.resumed_from_step == 0
        assert bits(other) != bits(last)


def test_a_checkpoint_of_format_1_resumes_to_the_vectors_it_always_did(tmp_path):
    stored = seqloom.load(FIXTURES / "vectors_format_1")
    settings = EmbeddingsParameters(**stored.manifest["parameters"])
    previous = Checkpoint.from_stored(
        read_arrays(FIXTURES / "vectors_checkpoint_format_1.safetensors")
    )
    ids, vocabulary = prepare_corpus(SAMPLE_TEXT, tmp_path, settings)
    *_, last = nodes.train_vectors(ids, vocabulary, previous, settings)
    assert last.resumed_from_step == 2
    vectors = nodes.package(last, vocabulary, settings).weights["vectors"]
    np.testing.assert_allclose(vectors, stored.matrix, atol=0.05)


def test_divergence_is_an_error(tmp_path):
    with pytest.raises(SeqloomError, match="diverged in epoch 1"):
        train_vectors(SAMPLE_TEXT, tmp_path, train={"learning_rate": 50.0})


def test_a_small_corpus_gets_more_epochs_and_less_subsampling():
    defaults = parameters(task="embeddings")
    large = settle(defaults, 10_000_000 // np.arange(1, 200_000)).train
    small = settle(defaults, np.full(50, 100)).train
    assert (large.epochs, large.subsample, small.epochs, small.subsample) == (5, 1e-4, 50, 3e-3)
