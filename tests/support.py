"""Helpers that several test files share."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
import yaml
from forking import CAN_FORK, run_forked, start_forked

from seqloom.inference.word_vectors import WordVectors
from seqloom.parameters import validate_parameters
from seqloom.pipelines.embeddings import nodes as embeddings
from seqloom.storage.spool import read_spool, write_spool
from seqloom.text.features import Vocabulary
from seqloom.text.normalise import normalise
from seqloom.training.classification import Examples, TrainingData

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "conf/sample/inputs/names"
SAMPLE_PAIRS = ROOT / "conf/sample/inputs/eng-fra.tsv"
SAMPLE_TEXT = ROOT / "conf/sample/inputs/sentences.txt"
SAMPLE_REVIEWS = ROOT / "conf/sample/inputs/reviews.csv"
SAMPLE_ENTITIES = ROOT / "conf/sample/inputs/entities.txt"
FIXTURES = ROOT / "tests/fixtures"


@cache
def _defaults():
    files = (ROOT / "conf/base").glob("parameters_*.yml")
    return yaml.safe_load("\n".join(file.read_text("utf-8") for file in files))


def parameters(model=None, train=None, task="names", **sections):
    raw = deepcopy(_defaults())
    for name, changes in (sections | {"model": model, "train": train}).items():
        if isinstance(usual := raw[task][name], dict):
            changes = usual | ({"device": "cpu"} if "device" in usual else {}) | (changes or {})
        raw[task][name] = changes
    return getattr(validate_parameters(raw), task)


def sample_pairs():
    return [tuple(line.split("\t")) for line in SAMPLE_PAIRS.read_text("utf-8").splitlines()]


def sample_names(*labels):
    """(name, label) pairs of the bundled sample."""
    files = [SAMPLE / f"{label}.txt" for label in labels] or sorted(SAMPLE.iterdir())
    return [(name, file.stem) for file in files for name in file.read_text("utf-8").splitlines()]


def small_data(model):
    rows = [(normalise(name), label) for name, label in sample_names("Greek", "Korean", "Polish")]
    parts = [list(zip(*part, strict=True)) for part in (rows[::2], rows[1::2])]
    vocabulary = Vocabulary.fit(*parts[0], model)
    examples = [Examples(vocabulary.encode(x), vocabulary.label_ids(y)) for x, y in parts]
    return vocabulary, TrainingData(*examples)


def prepare_corpus(source, folder, settings):
    """The embeddings pipeline's nodes up to training: the ids and the vocabulary."""
    text, ids = folder / "corpus.txt", folder / "ids"
    write_spool(text, embeddings.clean(embeddings.note_source(source, settings), settings))
    write_spool(ids, embeddings.number_words(read_spool(text), settings))
    return read_spool(ids), embeddings.choose_words(read_spool(ids), settings)


def train_vectors(source, folder, model=None, train=None, **sections):
    settings = parameters(model, {"threads": 1} | (train or {}), "embeddings", **sections)
    ids, vocabulary = prepare_corpus(source, folder, settings)
    *_, last = embeddings.train_vectors(ids, vocabulary, None, settings)
    return WordVectors.from_bundle(embeddings.package(last, vocabulary, settings))


def mirrored(name):
    """A real file, or else the test is skipped."""
    path = Path(os.environ.get("SEQLOOM_MIRROR", "nowhere"), name)
    if not path.is_file():
        pytest.skip(f"SEQLOOM_MIRROR is not a folder with {name}")
    return path.resolve()


def command(folder, *arguments, stdin=b"", check=True, **environment):
    """Run `seqloom ...` or `kedro ...` as a user would. An `environment` makes it start cold."""
    words = [*map(str, arguments)]
    if CAN_FORK and not environment:
        result = run_forked(words, folder, stdin)
    else:
        result = subprocess.run(
            [sys.executable, "-m", *words],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env=os.environ | environment,
        )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode == 0) == check, result.stderr
    return result


@contextmanager
def serving(folder, *options):
    """A running `seqloom serve`: its address, and a function that gives its output so far."""
    with TemporaryDirectory() as scratch:
        line = ["seqloom", "serve", "--port=0", *map(str, options)]
        process, streams = start_forked(line, folder, b"", Path(scratch))

        def log():
            return "".join(path.read_text("utf-8") for path in streams[1:] if path.exists())

        try:
            while not (found := re.search(r"http://\S+(?=/ )", log())):
                assert process.is_alive(), log()
                time.sleep(0.05)
            yield SimpleNamespace(url=found[0], log=log, folder=folder, process=process)
        finally:
            process.terminate()
            process.join()


def close_to(answers, tolerance=1e-4):
    """Equal to the same answers with other rounding."""
    return json.loads(
        json.dumps(answers), parse_float=lambda n: pytest.approx(float(n), abs=tolerance)
    )


def read_json(path):
    return json.loads(Path(path).read_bytes())
