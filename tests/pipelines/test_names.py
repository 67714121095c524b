import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from filelock import FileLock
from kedro.io import DataCatalog
from sklearn.metrics import accuracy_score, f1_score
from support import command, read_json, sample_names

import seqloom
from seqloom.pipeline_registry import register_pipelines
from seqloom.pipelines.config import ProjectConfig
from seqloom.text.split import bucket

SAMPLE_RUN = ["seqloom", "run", "--env=sample"]
REPORTS = "data/sample/08_reporting"


def catalog_of(folder, monkeypatch):
    monkeypatch.chdir(folder)
    config = ProjectConfig("conf", "sample", base_env="base", default_run_env="local")
    return DataCatalog.from_config(config["catalog"])


def assert_all_have_a_layer_and_a_preview(pipeline, catalog):
    for name in register_pipelines()[pipeline].datasets() - {"params:names"}:
        assert catalog.get(name).metadata["kedro-viz"]["layer"]
        assert json.dumps(catalog.get(name).preview(), allow_nan=False)


def test_a_run_is_quiet_and_changes_no_file_of_the_project(sample_run):
    assert sample_run.result.stdout == ""
    for noise in ("warn", "deprecat", "telemetry"):
        assert noise not in sample_run.result.stderr.lower()
    assert all(path.read_bytes() == content for path, content in sample_run.before.items())
    made = {path.name for path in sample_run.folder.iterdir()}
    assert made <= {".gitignore", ".viz", "conf", "data", "pyproject.toml"}
    assert [path.name for path in (sample_run.folder / "data").iterdir()] == ["sample"]


def test_kedro_sees_no_consent_to_telemetry(project):
    (project / ".telemetry").write_text("consent: true")
    (project / "check.py").write_text(
        "from pathlib import Path\n"
        "from kedro.framework.cli.cli import KedroCLI\n"
        "from kedro_telemetry.plugin import _check_for_telemetry_consent\n"
        "KedroCLI(Path.cwd())\n"
        "print(_check_for_telemetry_consent(Path.cwd()))\n"
    )
    assert command(project, "check").stdout.strip() == "False"


def test_the_reported_scores_are_those_that_a_user_gets(sample_run, classifier):
    metrics = read_json(sample_run.folder / REPORTS / "names/metrics.json")
    texts, truth = zip(*[row for row in sample_names() if bucket(row[0]) < 10], strict=True)
    answers = [result["labels"][0]["label"] for result in classifier.classify(texts)]
    assert metrics["test"]["accuracy"] == accuracy_score(truth, answers) > 0.7
    assert metrics["test"]["macro_f1"] == pytest.approx(f1_score(truth, answers, average="macro"))
    assert metrics["resumed_from_step"] == 0
    assert "model-written" in metrics["data"]


@pytest.mark.filterwarnings("ignore:.*register_new_resolver")
def test_every_dataset_has_a_layer_and_a_preview(sample_run, monkeypatch):
    assert_all_have_a_layer_and_a_preview("names", catalog_of(sample_run.folder, monkeypatch))


def test_a_killed_run_resumes_to_the_same_weights(project, classifier):
    process = subprocess.Popen([sys.executable, "-m", *SAMPLE_RUN], cwd=project)
    while not (project / "data/sample/06_models/names/checkpoint.safetensors").exists():
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    process.wait()
    command(project, *SAMPLE_RUN, PYTHONHASHSEED="123")
    assert read_json(project / REPORTS / "names/metrics.json")["resumed_from_step"] > 0
    manifest = seqloom.load(project / "data/sample/06_models/names").manifest
    assert manifest["sha256"] == classifier.manifest["sha256"]


def test_own_data_under_its_own_name_with_markup_kept_as_text(project):
    label = "<script>alert($1$)</script>"
    rows = sample_names("Greek", "Korean", "Polish") + [("<img src=x>", "Greek")] * 2
    table = "".join(f"{name};{language.replace('Greek', label)}\n" for name, language in rows)
    (project / "mine.csv").write_text(f"Surname;Language\n{table}", encoding="utf-16")
    changes = "names.source=mine.csv,names.name=mine,names.model.encoder=ngrams"
    command(project, "kedro", "run", f"--params={changes},names.model.language_models=false")
    result = command(project, "seqloom", "classify", "--model=mine", "--json", "Papadakos")
    assert json.loads(result.stdout)["labels"][0]["label"] == label
    report = (project / "data/08_reporting/mine/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in report and "&lt;img src=x&gt;" in report
    assert "<script" not in report and "<img src=x" not in report


def test_the_parallel_runner_in_another_data_folder_from_a_subfolder(
    project, classifier, monkeypatch
):
    monkeypatch.setenv("SEQLOOM_DATA", "elsewhere")
    command(project / "conf", "seqloom", "run", "--env=sample", "--runner=ParallelRunner")
    monkeypatch.chdir(project)
    assert seqloom.load("names", "sample").manifest["sha256"] == classifier.manifest["sha256"]
    assert (project / "elsewhere/sample/06_models").is_dir() and not [*project.glob("data/*")]


@pytest.mark.filterwarnings("ignore:.*register_new_resolver")
def test_the_three_cells_in_one_run(project, monkeypatch):
    options = ["--pipeline=names_cells", "--params=names.train.epochs=1", "--runner=ThreadRunner"]
    command(project, *SAMPLE_RUN, *options)
    command(project, "seqloom", "reproduce", "--env=sample", "names_cells_gru")  # alone this time
    runs = read_json(project / REPORTS / "names_cells/metrics.json")["runs"]
    sizes = [runs[cell]["training"]["weights"] for cell in ("RNN", "GRU", "LSTM")]
    assert sizes[0] < sizes[1] < sizes[2]
    assert not (project / "data/sample/06_models/names").exists()
    assert_all_have_a_layer_and_a_preview("names_cells", catalog_of(project, monkeypatch))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--params=names.train.epoch=3"], "names.train.epoch"),
        (["--tags=train", "--params=names.source=other.csv"], "other source parameters"),
        (["--async"], "cannot save"),
        (["--tags=report", "--load-versions=names.model:1"], "no bundle"),
        (["--pipeline=nmes"], "Did you mean 'names'"),
        (["--load-versions=names.model:2026"], "score the old one"),
        (["--from-nodes=names.calibrate", "--params=names.seed=1"], "other data or parameters"),
        (["--tags=train", "--params=names.normalise.lowercase=false"], "other normalise param"),
        (
            ["--nodes=names.split,names.calibrate", "--params=names.split.test=30"],
            "made with other",
        ),
        (["--nodes=names.split,names.evaluate", "--params=names.split.test=30"], "other rows"),
    ],
)
def test_a_run_that_would_mislead_is_refused(sample_run, tmp_path, arguments, message):
    copy = shutil.copytree(sample_run.folder, tmp_path / "copy")
    assert message in command(copy, *SAMPLE_RUN, *arguments, check=False).stderr


def test_two_runs_of_one_model_do_not_mix(project):
    with FileLock(project / "data/.locks/data-06_models-names"):
        assert "Another run" in command(project, "seqloom", "run", check=False).stderr


def test_offline_the_real_run_fails_and_does_not_use_the_sample(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = {"https_proxy": proxy, "no_proxy": "", "NO_PROXY": "", "SEQLOOM_MIRROR": ""}
        message = command(project, "kedro", "run", check=False, **offline).stderr
    for part in ("tutorial/data.zip", "01_raw", "SEQLOOM_MIRROR", "--env=sample"):
        assert part in message
    assert message.count("Error") == 1
    assert not (project / "data/06_models").exists()


@pytest.mark.skipif(not os.environ.get("SEQLOOM_MIRROR"), reason="needs SEQLOOM_MIRROR")
def test_the_real_data(project):
    mirror = os.environ["SEQLOOM_MIRROR"]
    mirror = mirror if "://" in mirror else os.path.realpath(mirror)
    command(project, "kedro", "run", "--pipeline=names", SEQLOOM_MIRROR=mirror)
    metrics = read_json(project / "data/08_reporting/names/metrics.json")
    assert (metrics["rows"]["read"], len(metrics["labels"])) == (20_074, 18)
    # Floors for one seed on any machine. The targets, over three seeds, are in benchmarks/.
    assert metrics["test"]["accuracy"] > 0.845
    assert metrics["test"]["macro_f1"] > 0.55
    assert metrics["test"]["calibration_error"] < 0.045
    answer = command(project, "seqloom", "classify", "Nanami").stdout
    assert answer.startswith("Nanami\tJapanese")
