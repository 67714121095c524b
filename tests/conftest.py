import os
import pickle
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from filelock import FileLock
from support import command

import seqloom

with suppress(ImportError):  # the GPU's tests need pytest alone
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Slow files first, so that no worker is left with one at the end."""
    slow = ("pipelines/", "test_processes", "test_notebooks", "commands/")
    items.sort(key=lambda item: not any(part in item.path.as_posix() for part in slow))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture
def project(tmp_path):
    command(tmp_path, "seqloom", "init", ".")
    return tmp_path


def run_once(tmp_path_factory, *arguments, **environment):
    """A new project after a run, which pytest's workers share."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / re.sub(
        r"\W", "_", arguments[0]
    )
    with FileLock(f"{folder}.lock"):
        if not (record := Path(f"{folder}.pickle")).exists():
            command(root, "seqloom", "init", folder)
            before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
            result = command(folder, "kedro", "run", *arguments, "--env=sample", **environment)
            record.write_bytes(pickle.dumps({"before": before, "result": result}))
    found = pickle.loads(record.read_bytes())
    return SimpleNamespace(folder=folder, data=folder / "data/sample", **found)


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """A project in which `kedro run --pipeline=names --env=sample` has run. Do not change it."""
    run = run_once(tmp_path_factory, "--pipeline=names", PYTHONHASHSEED="0")
    run.models = run.data / "06_models/names"
    return run


@pytest.fixture(scope="session")
def classifier(sample_run):
    return seqloom.load(sample_run.models)


@pytest.fixture(scope="session")
def translation_run(tmp_path_factory):
    """A project in which the samples of translation and dates have run. Do not change it."""
    return run_once(tmp_path_factory, "--pipelines=translation,dates")


@pytest.fixture(scope="session")
def translator(translation_run):
    return seqloom.load(translation_run.data / "06_models/translation")


@pytest.fixture(scope="session")
def vectors_run(tmp_path_factory):
    """A project in which the sample of embeddings has run. Do not change it."""
    return run_once(tmp_path_factory, "--pipeline=embeddings", PYTHONPROFILEIMPORTTIME="1")


@pytest.fixture(scope="session")
def vectors(vectors_run):
    return seqloom.load(vectors_run.data / "06_models/embeddings")
