import os
from pathlib import Path

import fasttext
import numpy as np
import pandas as pd
import pytest
import torch
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from support import FIXTURES, SAMPLE_TEXT, read_json, train_vectors

import seqloom
from seqloom.errors import SeqloomError
from seqloom.inference.vectors_evaluation import advice, evaluate
from seqloom.models.weights import start_from_vectors
from seqloom.storage.bundle import write_bundle

UNSEEN = ["kingly", "dalälvens", "xqz-walking"]


@pytest.fixture(scope="module", params=[True, False], ids=["subwords", "words"])
def small(request, tmp_path_factory):
    """It keeps capitals."""
    model = {"subwords": request.param, "buckets": 20_000}
    return train_vectors(SAMPLE_TEXT, tmp_path_factory.mktemp("corpus"), model, {"epochs": 15})


def test_a_bundle_of_format_1_gives_the_vectors_it_always_did():
    expected = read_json(FIXTURES / "vectors_format_1_answers.json")
    stored = seqloom.load(FIXTURES / "vectors_format_1")
    np.testing.assert_allclose(stored.lookup(expected), list(expected.values()), atol=1e-6)


def test_saving_changes_no_vector_and_loading_maps_the_file(small, tmp_path):
    write_bundle(tmp_path / "1", small.to_bundle())
    loaded, words = seqloom.load(tmp_path / "1"), small.words + UNSEEN
    np.testing.assert_array_equal(loaded.find(words).vectors, small.find(words).vectors)
    base = loaded.to_gensim().vectors
    while not isinstance(base, np.memmap):
        base = base.base
    assert Path(base.filename).parent == tmp_path / "1"
    assert len({file.stat().st_mode for file in (tmp_path / "1").iterdir()}) == 1


def test_fasttext_and_gensim_read_the_same_vectors_from_the_export(small, tmp_path):
    small.export(tmp_path / "model.bin", "fasttext")
    words = small.words + (UNSEEN if small.manifest["parameters"]["model"]["subwords"] else [])
    theirs = fasttext.load_model(str(tmp_path / "model.bin"))
    assert theirs.words == small.words
    # This fork of fastText scales what get_word_vector gives to length 1.
    rows = theirs.get_input_matrix()
    means = [rows[theirs.get_subwords(word)[1]].mean(axis=0) for word in words]
    np.testing.assert_allclose(means, small.lookup(words), atol=1e-5)
    keyed = load_facebook_vectors(str(tmp_path / "model.bin"))
    np.testing.assert_allclose(keyed[words], small.lookup(words), atol=1e-5)


@pytest.mark.parametrize(("format", "name"), [("word2vec", "a.bin"), ("word2vec-text", "a.txt.gz")])
def test_gensim_reads_the_word2vec_exports(vectors, tmp_path, format, name):
    vectors.export(tmp_path / name, format)
    keyed = KeyedVectors.load_word2vec_format(tmp_path / name, binary=format == "word2vec")
    assert keyed.index_to_key == vectors.words
    np.testing.assert_array_equal(keyed.vectors, vectors.matrix)


@pytest.mark.skipif(os.name == "nt", reason="has no named pipes in folders")
def test_an_export_replaces_only_a_regular_file(vectors, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SeqloomError, match="not a regular file"):
        vectors.export(tmp_path / "pipe", "word2vec")


def test_neighbours_and_analogies_are_gensims(vectors):
    def same(ours, theirs):
        assert [word for word, _ in ours] == [word for word, _ in theirs]
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)

    keyed, words = vectors.to_gensim(), vectors.words[::7]
    for word, ranking in zip(words, vectors.neighbours(pd.Series(words), 3), strict=True):
        same(ranking, keyed.most_similar(word, topn=3))
    same(vectors.analogy("man", "king", "woman"), keyed.most_similar(["king", "woman"], ["man"]))
    assert vectors.analogy("France", "Paris", "Italy")[0][0] == "rome"
    assert len(vectors.neighbours("king", 9999)) == len(vectors.words) - 1


def test_the_scores_are_gensims(small):
    scores, keyed = evaluate(small, None), small.to_gensim()
    sections = keyed.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[1][:-1]
    for kind, ours in scores["analogies"].items():
        chosen = [s for s in sections if s["section"].startswith("gram") == (kind == "syntactic")]
        right, wrong = (sum(len(s[key]) for s in chosen) for key in ("correct", "incorrect"))
        assert (ours["covered"], ours["accuracy"]) == (right + wrong, right / (right + wrong))
    assert sum(ours["items"] for ours in scores["analogies"].values()) == 19_544
    _, spearman, missing = keyed.evaluate_word_pairs(datapath("simlex999.txt"))
    ours = scores["similarity"]["simlex999"]
    assert (ours["spearman"], ours["coverage"]) == pytest.approx((spearman[0], 1 - missing / 100))
    assert ours["interval"][0] < ours["spearman"] < ours["interval"][1]


def test_a_word_is_found_however_it_is_typed(small):
    assert {"The", "the"} <= set(small.words)
    found = small.find(["The", "THE", " (paris), ", "Dala\u0308lven"]).indexes
    assert [small.words[index] for index in found] == ["The", "the", "Paris", "Dalälven"]


def test_one_word_is_not_taken_for_its_letters(vectors):
    assert vectors.find("dog").indexes == [vectors.words.index("dog")]
    with pytest.raises(SeqloomError, match="three words"):
        vectors.analogies(("man", "dog", "cat"))


def test_vectors_that_have_learned_little_get_advice(small, tmp_path):
    brief = train_vectors(SAMPLE_TEXT, tmp_path, train={"epochs": 1, "learning_rate": 0.02})
    assert [bool(advice(evaluate(model, None))) for model in (small, brief)] == [False, True]


def test_a_word_with_no_vector_has_a_reason_and_never_a_made_up_one(small):
    found = small.find(["", None, "new york", "x" * 101, "猫", "king"])
    assert list(map(bool, found.reasons)) == [True] * 5 + [False]
    assert not found.vectors[:5].any()
    with pytest.raises(SeqloomError, match="'猫' has no vector"):
        small.neighbours("猫")


def test_sentences_on_one_subject_are_alike(vectors):
    others = ["A guitar, and a drum!", "Those are the cows and the horses.", "", "猫"]
    cosines = vectors.similarity("Those are the piano and the violin.", others)
    assert cosines[0] > cosines[1] + 0.2
    assert np.isnan(cosines[2:]).all()
    alone = [vectors.sentence_vectors(text) for text in others]
    np.testing.assert_allclose(vectors.sentence_vectors(others), alone, atol=1e-6)
    assert vectors.similarity("The KING.", "the\nking") == pytest.approx(1)


def test_an_embedding_layer_starts_from_the_vectors(vectors):
    layer = vectors.embedding(["<pad>", "king", "猫"], padding_idx=0)
    rows = layer(torch.arange(3))
    np.testing.assert_array_equal(rows[1].detach(), vectors.lookup("king"))
    assert (rows.requires_grad, rows.any(dim=1).tolist()) == (True, [False, True, True])
    by_ids = vectors.embedding({"dog": 2, "cat": 0}).weight.detach()
    np.testing.assert_array_equal(by_ids[[0, 2]], vectors.lookup(["cat", "dog"]))


@pytest.mark.parametrize("width", [4, 8, 32])
def test_vectors_keep_their_angles_in_an_embedding_of_another_width(width):
    torch.manual_seed(0)
    given = torch.cat([torch.zeros(1, 8), torch.randn(20, 4) @ torch.randn(4, 8)])
    embedding = torch.randn(21, width)
    unknown = embedding[0].clone()
    start_from_vectors(embedding, given)
    rows = (embedding[1:], given[1:] - given[1:].mean(dim=0))
    ours, expected = (torch.cosine_similarity(r[:, None], r, dim=2) for r in rows)
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=0)
    assert torch.equal(embedding[0], unknown)
