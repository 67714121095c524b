"""Helpers that several test files share."""

import json
import os
import subprocess
import sys
from copy import deepcopy
from functools import cache
from pathlib import Path

import yaml

from seqloom.parameters import validate_parameters
from seqloom.text.features import Vocabulary
from seqloom.text.normalise import normalise
from seqloom.training.classification import Examples, TrainingData

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "conf/sample/inputs/names"
SAMPLE_PAIRS = ROOT / "conf/sample/inputs/eng-fra.tsv"
FIXTURES = ROOT / "tests/fixtures"


@cache
def _defaults():
    files = (ROOT / "conf/base").glob("parameters_*.yml")
    return yaml.safe_load("\n".join(file.read_text("utf-8") for file in files))


def parameters(model=None, train=None, task="names", **sections):
    raw = deepcopy(_defaults())
    for name, changes in (sections | {"model": model, "train": train}).items():
        raw[task][name] |= ({"device": "cpu"} if name == "train" else {}) | (changes or {})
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


def command(folder, *arguments, stdin=b"", check=True, **environment):
    """Run `seqloom ...` or `kedro ...` as a user would."""
    result = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        cwd=folder,
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode == 0) == check, result.stderr
    return result


def read_json(path):
    return json.loads(Path(path).read_bytes())
