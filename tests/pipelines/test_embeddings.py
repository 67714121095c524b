import json
import os
import re
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from support import command, mirrored, read_json

import seqloom
from seqloom.storage.arrays import read_arrays

RUN = ("kedro", "run", "--pipeline=embeddings", "--env=sample")


def ask(run, *arguments, stdin=b""):
    line = ["seqloom", "vectors", *arguments, "--env=sample"]
    return command(run.folder, *line, stdin=stdin).stdout.splitlines()


def test_the_sample_reports_its_scores_without_importing_torch(vectors_run):
    metrics = read_json(vectors_run.data / "08_reporting/embeddings/metrics.json")
    assert metrics["analogies"]["semantic"]["accuracy"] > 0.5
    assert (metrics["resumed_from_step"], metrics["training"]["exact"]) == (0, True)
    report = (vectors_run.data / "08_reporting/embeddings/report.html").read_text("utf-8")
    assert all(part in report for part in ("WordSim-353", "Rare Words", "queen 0.", "image/svg"))
    assert re.search(r"[\d,]+ words/s, 00:00 left", vectors_run.result.stderr)
    imported = set(re.findall(r"\| +(\w+)$", vectors_run.result.stderr, re.MULTILINE))
    assert imported & {"numba", "torch"} == {"numba"}


def test_the_commands_answer_every_line_as_python_does(vectors_run, vectors):
    words = b"King\n\nkingly\n\xe7\x8c\xab\n"
    found = list(map(json.loads, ask(vectors_run, "lookup", "--json", stdin=words)))
    assert list(found[0]) == list(found[2]) == ["word", "vector"]
    np.testing.assert_array_equal(np.float32(found[2]["vector"]), vectors.lookup("kingly"))
    assert found[1] == {"word": "", "vector": None, "reason": "empty"}
    word, numbers = ask(vectors_run, "lookup", "King")[0].split("\t")
    assert (word, list(map(float, numbers.split()))) == ("King", found[0]["vector"])

    lines = ask(vectors_run, "neighbours", "--top=1", stdin=words)
    assert lines[0] == "King\t{} {:.3f}".format(*vectors.neighbours("king")[0])
    assert ["no answer" in line for line in lines] == [False, True, False, True]

    lines = ask(
        vectors_run, "analogy", "--top=1", stdin="a b\nman 猫 b\nfrance paris italy".encode()
    )
    assert [line.split("\t")[1][:12] for line in lines[:2]] == ["no answer: n", "no answer: 猫"]
    assert lines[2].startswith("france paris italy\trome 0.")

    cosine = vectors.similarity("a dog", "the cat")
    assert ask(vectors_run, "similarity", "a dog", "the cat") == [f"a dog\tthe cat\t{cosine:.3f}"]
    found = list(map(json.loads, ask(vectors_run, "sentence", "--json", "A dog.", "...")))
    np.testing.assert_allclose(found[0]["vector"], vectors.sentence_vectors("a dog"), atol=1e-6)
    assert found[1]["vector"] is None


def test_the_command_exports(vectors_run, vectors, tmp_path):
    ask(vectors_run, "export", "--format=word2vec-text", tmp_path / "out.vec")
    assert (tmp_path / "out.vec").read_text("utf-8").startswith(f"{len(vectors.words)} 100\nthe ")


@pytest.mark.skipif(os.name == "nt", reason="cannot send Ctrl-C")
def test_after_ctrl_c_the_run_resumes_to_the_same_vectors(project):
    settings = "--params=embeddings.train.epochs=100,embeddings.name="
    line = [sys.executable, "-m", *RUN, settings + "stopped", "--runner=ThreadRunner"]
    # A shell's background job inherits an order to ignore Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        line, cwd=project, stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as run:
        checkpoint = project / "data/sample/06_models/stopped/checkpoint.safetensors"
        while not checkpoint.exists():
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(0.02)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=30)[1]
    for name in ("stopped", "whole"):
        command(project, *RUN, settings + name)
    stopped, whole = (
        seqloom.load(project / "data/sample/06_models" / n) for n in ("stopped", "whole")
    )
    assert stopped.manifest["training"]["resumed_from_step"] > 0
    assert stopped.manifest["sha256"] == whole.manifest["sha256"]
    assert (
        "Run the whole pipeline"
        in command(
            project, *RUN, settings + "whole,embeddings.max_bytes=999", "--tags=train", check=False
        ).stderr
    )


def test_a_translator_starts_from_the_vectors(vectors_run, vectors, project):
    run = ["kedro", "run", "--pipeline=translation", "--env=sample", "--tags=prepare,train"]
    settings = {
        "vocabulary.unit": "words",
        "vocabulary.vectors": vectors_run.data / "06_models/embeddings",
        "train.epochs": 1,
        "train.learning_rate": "0.00001",
    }
    command(
        project, *run, "--params=" + ",".join(f"translation.{k}={v}" for k, v in settings.items())
    )
    translator = seqloom.load(project / "data/sample/06_models/translation")
    assert translator.manifest["word_vectors"]["sha256"] == vectors.manifest["sha256"]
    stored = read_arrays(project / "data/sample/06_models/translation/checkpoint.safetensors")
    ids = [translator.codec.tokenizer.encode_one(word)[0] for word in ("red", "green", "dog")]
    red, green, dog = stored.arrays["best_weights.embedding"][ids]
    assert red @ green > red @ dog + 0.4


def test_chinese_reviews_are_segmented_in_training_and_in_use(project):
    source = mirrored("hotel_course_train.tsv")
    command(project, *RUN, f"--params=embeddings.source={source},embeddings.train.epochs=10")
    vectors = seqloom.load(project / "data/sample/06_models/embeddings")
    assert vectors.manifest["corpus"]["text"]["segmenter"] == "jieba"
    assert {"整洁", "卫生"} & set(dict(vectors.neighbours("干净")))
    assert vectors.similarity("房间很干净", "房间 很 干净") == pytest.approx(1)


def test_a_real_dump_gives_real_vectors(project):
    mirror = mirrored("EN-RW-STANFORD.txt").parent
    settings = f"source={mirrored('enwik9_head.xml.gz')},embeddings.train.epochs=8"
    command(project, *RUN[:-1], f"--params=embeddings.{settings}", SEQLOOM_MIRROR=str(mirror))
    metrics = read_json(project / "data/08_reporting/embeddings/metrics.json")
    assert metrics["corpus"]["words"] == 507_956
    assert metrics["similarity"]["rare_words"]["items"] == 2034
    # Chance is under 0.001, and runs on several threads give about 0.3.
    assert metrics["analogies"]["syntactic"]["accuracy"] > 0.15
