import json
import re
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, SAMPLE_ENTITIES, command, mirrored, parameters, read_json

import seqloom
from seqloom.inference.tagger_evaluation import jieba_entities
from seqloom.metrics.entities import count, score
from seqloom.pipelines.entities import nodes
from seqloom.reports.entities import tagger_report
from seqloom.storage.checkpoint import Checkpoint
from seqloom.storage.tagged import read_tagged
from seqloom.text.annotated import spans_of
from seqloom.text.segmenting.profiles import dictionary_profiles

SENTENCE = "有人说鲁迅曾在北京大学任教。"
SMALL = {"hidden_size": 8, "embedding_size": 8}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "words.txt").write_text("星河書屋 nt\n", "utf-8")
    options = ["--pipeline=entities", "--env=sample", "--params=entities.userdict=words.txt"]
    command(folder, "seqloom", "run", *options)
    (folder / "words.txt").unlink()
    data = folder / "data/sample"
    return SimpleNamespace(
        folder=folder, data=data, tagger=seqloom.load(data / "06_models/entities")
    )


def prepared(source, settings):
    rows, dropped = nodes.normalise(read_tagged(source))
    return nodes.split(rows, settings), dropped


def test_the_command(run):
    typed = f"{SENTENCE}\n\n😀有人說魯迅曾在北京大學任教。".encode()
    output = command(
        run.folder, "seqloom", "entities", "--env=sample", "--json", stdin=typed
    ).stdout
    first, blank, traditional = map(json.loads, output.splitlines())
    assert first["entities"] == [
        {"text": "鲁迅", "start": 3, "end": 5, "type": "PER"},
        {"text": "北京大学", "start": 7, "end": 11, "type": "ORG"},
    ]
    assert blank == {"text": "", "entities": []}
    assert [(e["text"], e["start"]) for e in traditional["entities"]] == [
        ("魯迅", 4),
        ("北京大學", 8),
    ]


def test_the_scores_are_those_of_the_answers(run):
    metrics = read_json(run.data / "08_reporting/entities/metrics.json")
    rows = pd.read_parquet(run.data / "03_primary/entities/split_rows.parquet").query(
        "part == 'test'"
    )
    true = {(row, *span) for row, spans in enumerate(spans_of(rows)) for span in spans}
    ours = [
        [(e["start"], e["end"], e["type"]) for e in r["entities"]]
        for r in run.tagger.entities(rows["text"])
    ]
    for key, answers in {"test": ours, "jieba_baseline": jieba_entities([*rows["text"]])}.items():
        found = {(row, *span) for row, spans in enumerate(answers) for span in spans}
        assert metrics[key]["f1"] == pytest.approx(2 * len(true & found) / (len(true) + len(found)))
    assert metrics["test"]["f1"] > 0.95 > metrics["jieba_baseline"]["f1"]
    assert sum(row["entities"] for row in metrics["types"].values()) == len(true)


def test_the_profiles_count_the_dictionarys_words(run):
    lines = (files("jieba") / "dict.txt").read_text("utf-8").splitlines()
    listed = [line.split() for line in lines if "斯" in line]
    characters, bigrams = dictionary_profiles()
    character, before, after = run.tagger.vocabulary.encode(["斯基"])[0, -3:]
    foreign = sum(word.count("斯基") for word, _, tag in listed if tag == "nrt")
    assert np.expm1(2 * bigrams.rows[after, 1]) == pytest.approx(foreign, rel=1e-4)
    in_words = sum(word.count("斯") for word, _, _ in listed if len(word) > 1)
    assert np.expm1(8 * characters.rows[character, 15]) == pytest.approx(in_words, rel=1e-4)
    assert not bigrams.rows[before].any()


def test_the_bundle_carries_the_dictionary(run):
    assert run.tagger.vocabulary.entries == [("星河书屋", None, "nt")]


@given(
    texts=st.lists(
        st.lists(st.sampled_from(["鲁迅", "北京", "大学", *" \n在😀\ud800\0Ａ㍿"])).map("".join)
    )
)
def test_spans_are_valid_and_do_not_depend_on_the_batch(run, texts):
    results = run.tagger.entities(texts)
    for text, result in zip(texts, results, strict=True):
        done = 0
        for entity in result["entities"]:
            assert done <= entity["start"] < entity["end"] <= len(text)
            assert entity["text"] == text[entity["start"] : entity["end"]] == entity["text"].strip()
            assert "\n" not in entity["text"]
            done = entity["end"]
    assert results[-1:] == run.tagger.entities(texts[-1:])


def test_a_long_text_loses_no_entity(run):
    found = run.tagger.entities(SENTENCE * 3000)["entities"]
    assert [entity["text"] for entity in found] == ["鲁迅", "北京大学"] * 3000


def test_text_stays_text_in_the_report(run):
    metrics = read_json(run.data / "08_reporting/entities/metrics.json")
    rows = pd.DataFrame(
        {"text": ["<script>鲁迅"], "label": '[[0, 8, "<i>"]]', "found": "[]", "part": "test"}
    )
    dropped = pd.read_parquet(run.data / "02_intermediate/entities/dropped_rows.parquet")
    page = tagger_report(metrics, rows, dropped)
    assert re.search("<mark[^>]*>&lt;script&gt;<small>&lt;i&gt;", page) and "<script" not in page


def test_a_resumed_run_ends_with_the_same_weights():
    settings = parameters(SMALL, {"epochs": 2, "threads": 1}, "entities")
    rows, _ = prepared(SAMPLE_ENTITIES, settings)
    vocabulary = nodes.build_vocabulary(rows, [], settings)
    features = nodes.encode_features(rows, vocabulary)
    first, unbroken = nodes.train_network(features, vocabulary, None, settings)
    stored = Checkpoint.from_stored(first.to_stored())
    (resumed,) = nodes.train_network(features, vocabulary, stored, settings)
    assert resumed.resumed_from_step == first.step
    assert all((resumed.weights[name] == array).all() for name, array in unbroken.weights.items())


def test_a_file_with_no_blank_lines_is_cut_between_entities(tmp_path):
    sentences = SAMPLE_ENTITIES.read_text("utf-8").split("\n\n")
    joined = ["\n".join(sentences[100:]), *sentences[:100]]
    (tmp_path / "a.txt").write_text("\n\n".join(joined), "utf-8")
    settings = parameters(task="entities")
    rows = prepared(tmp_path / "a.txt", settings)[0]
    rows.loc[rows["text"].str.len() > 1000, "part"] = "train"
    arrays = nodes.encode_features(rows, nodes.build_vocabulary(rows, [], settings)).arrays
    last_tags = arrays["train.tags"][arrays["train.lengths"].cumsum() - 1]
    assert arrays["train.lengths"].max() < 280 and set(last_tags % 4) <= {0, 3}


def test_a_sentence_in_both_files_stays_in_the_test(tmp_path):
    sentences = SAMPLE_ENTITIES.read_text("utf-8").split("\n\n")
    (tmp_path / "train.txt").write_text("\n\n".join(sentences[:450]), "utf-8")
    (tmp_path / "dev.txt").write_text("\n\n".join(sentences[400:]), "utf-8")
    rows, dropped = prepared(tmp_path, parameters(task="entities"))
    assert (rows["part"] == "test").sum() == 100
    assert dropped["reason"].value_counts().to_dict() == {"also in the test file": 50}


def test_the_real_split_and_baseline():
    rows, dropped = prepared(mirrored("peopledaily.zip"), parameters(task="entities"))
    assert len(rows) + len(dropped) == 50_658 + 4_631
    test, others = rows[rows["part"] == "test"], rows[rows["part"] != "test"]
    assert set(test["file"]) == {"dev.txt"} and not set(test["text"]) & set(others["text"])
    baseline = score(count(spans_of(test), jieba_entities([*test["text"]])))
    assert baseline["f1"] == pytest.approx(0.583, abs=0.01)


def test_a_bundle_of_format_1():
    answers = read_json(FIXTURES / "tagger_format_1_answers.json")
    assert (
        seqloom.load(FIXTURES / "tagger_format_1").entities([a["text"] for a in answers]) == answers
    )
