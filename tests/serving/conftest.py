import shutil

import pytest
from support import FIXTURES, serving


@pytest.fixture(scope="session")
def server(tmp_path_factory, sample_run, translation_run, vectors_run):
    """Serves a folder with every kind of model, and no `reviews`."""
    folder = tmp_path_factory.mktemp("served")
    models = folder / "data/06_models"
    for run in (sample_run, translation_run, vectors_run):
        shutil.copytree(run.data / "06_models", models, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "tagger_format_1", models / "entities/1")
    with serving(folder) as running:
        yield running
