from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import command

import seqloom

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    command(tmp_path, "seqloom", "init", ".")
    return tmp_path


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """A project in which `kedro run --pipeline=names --env=sample` has run. Do not change it."""
    folder = tmp_path_factory.mktemp("project")
    command(folder, "seqloom", "init", ".")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    result = command(folder, "kedro", "run", "--pipeline=names", "--env=sample")
    models = folder / "data/sample/06_models/names"
    return SimpleNamespace(folder=folder, before=before, result=result, models=models)


@pytest.fixture(scope="session")
def classifier(sample_run):
    return seqloom.load(sample_run.models)


@pytest.fixture(scope="session")
def translation_run(tmp_path_factory):
    """A project in which the samples of translation and dates have run. Do not change it."""
    folder = tmp_path_factory.mktemp("project")
    command(folder, "seqloom", "init", ".")
    result = command(folder, "kedro", "run", "--pipelines=translation,dates", "--env=sample")
    return SimpleNamespace(folder=folder, result=result, data=folder / "data/sample")


@pytest.fixture(scope="session")
def translator(translation_run):
    return seqloom.load(translation_run.data / "06_models/translation")


@pytest.fixture(scope="session")
def vectors_run(tmp_path_factory):
    """A project in which the sample of embeddings has run. Do not change it."""
    folder = tmp_path_factory.mktemp("project")
    command(folder, "seqloom", "init", ".")
    run = ["kedro", "run", "--pipeline=embeddings", "--env=sample"]
    result = command(folder, *run, PYTHONPROFILEIMPORTTIME="1")
    return SimpleNamespace(folder=folder, result=result, data=folder / "data/sample")


@pytest.fixture(scope="session")
def vectors(vectors_run):
    return seqloom.load(vectors_run.data / "06_models/embeddings")
