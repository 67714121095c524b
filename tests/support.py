"""Helpers that several test files share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from seqloom.parameters import validate_parameters
from seqloom.text.features import Vocabulary
from seqloom.text.normalise import normalise
from seqloom.training.classification import Examples, TrainingData

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "conf/sample/inputs/names"
FIXTURES = ROOT / "tests/fixtures"


def parameters(model=None, train=None):
    raw = yaml.safe_load((ROOT / "conf/base/parameters_names.yml").read_text("utf-8"))
    raw["names"]["model"] |= model or {}
    raw["names"]["train"] |= {"device": "cpu"} | (train or {})
    return validate_parameters(raw).names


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
