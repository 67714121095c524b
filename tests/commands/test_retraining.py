"""`models`, `evaluate` and `reproduce`, and what a stopped run leaves."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
import sacrebleu
from click.testing import CliRunner
from support import FIXTURES, SAMPLE_ENTITIES, command, read_json, sample_names, sample_pairs

import seqloom
from seqloom.commands.main import main
from seqloom.inference.reproduction import compare, recipe
from seqloom.storage.bundle import Bundle, read_bundle, versions, write_bundle
from seqloom.text.split import bucket

NAMES = pd.DataFrame(sample_names("Greek", "Korean", "Polish"), columns=["name", "language"])
RUN = ["seqloom", "run", "--params=names.source=a.xlsx,names.train.epochs=2"]


def ask(*arguments, fails=False):
    """In this process, which is quicker."""
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    if fails or "--json" not in arguments:
        return result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A run, and then one with another seed that stopped before its bundle, and went on."""
    folder = tmp_path_factory.mktemp("project")
    models, reports = folder / "data/06_models/names", folder / "data/08_reporting/names"
    NAMES.to_excel(folder / "a.xlsx", index=False)
    command(folder, *RUN)
    second = [*RUN[:2], f"{RUN[2]},names.seed=1"]
    command(folder, *second, "--to-nodes=names.train")
    (models / ".0123abcd.tmp.checkpoint.safetensors").write_text("left by a kill")
    command(folder, *second, "--to-nodes=names.calibrate")
    beside_unscored = sorted(path.name for path in reports.iterdir())
    command(folder, *second, "--tags=report")
    return SimpleNamespace(**locals())


@pytest.fixture
def copy(history, tmp_path, monkeypatch):
    shutil.copytree(history.folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_stop_after_the_last_step_loses_nothing_and_leaves_no_stale_report(history):
    metrics = read_json(history.reports / "metrics.json")
    assert metrics["resumed_from_step"] == metrics["training"]["steps"] > 0
    assert history.beside_unscored == ["versions"]
    first, _ = versions(history.models)
    assert first.name in (history.reports / "versions" / first.name / "report.html").read_text(
        "utf-8"
    )
    assert not list(history.models.glob(".*"))


def test_models_lists_scores_and_what_differs(history, copy):
    first, second = ask("models", "--json")
    assert [first["differs"], second["differs"]] == [{"seed": 0}, {"seed": 1}]
    accuracy = read_json(history.reports / "metrics.json")["test"]["accuracy"]
    assert (
        second["scores"]["test"]["accuracy"] == accuracy
        and first["scores"]["test"]["accuracy"] > 0.5
    )
    assert ask("models", "names").splitlines()[0].split("\t")[::4] == ["names@1", "seed=0"]
    for chosen, seed in (("names@1", 0), (f"names@{first['version']}", 0), ("names", 1)):
        assert seqloom.load(chosen).manifest["seed"] == seed
    with pytest.raises(seqloom.SeqloomError, match="fits 0 of the 2"):
        seqloom.load("names@3")


def test_evaluate_leaves_out_what_the_model_learned_from(history, copy):
    NAMES.assign(language=NAMES["language"].str.upper()).to_parquet("b.parquet")
    (found,) = ask("evaluate", "names", "b.parquet", "--json")
    metrics = read_json(history.reports / "metrics.json")
    assert found["test"] == metrics["test"]
    assert found["rows"]["scored"] == (NAMES["name"].map(bucket) < 10).sum()
    assert found["rows"]["scored"] + sum(found["rows"]["dropped"].values()) == len(NAMES)
    NAMES[NAMES["name"].map(bucket) >= 10].to_csv("c.csv")
    assert "No row of c.csv is left" in ask("evaluate", "names", "c.csv", fails=True)
    NAMES.assign(language="Welsh").to_csv("d.csv")
    assert "would mean nothing" in ask("evaluate", "names@1", "d.csv", fails=True)


def test_evaluate_a_translator(translation_run, translator, tmp_path):
    new = [
        ("I see Zbigniew's cat.", "Je vois le chat de Zbigniew."),
        ("We want the old cake.", "Nous voulons le gâteau."),
    ]
    trained = next(pair for pair in sample_pairs() if bucket(pair[0]) > 50)
    (tmp_path / "a.tsv").write_text("\n".join(map("\t".join, [*new, trained])), "utf-8")
    (found,) = ask(
        "evaluate", translation_run.data / "06_models/translation", tmp_path / "a.tsv", "--json"
    )
    texts = [translator.translate(source)["translations"][0]["text"] for source, _ in new]
    expected = sacrebleu.corpus_chrf(texts, [[target for _, target in new]]).score
    assert found["test"]["chrf"] == pytest.approx(expected) and found["rows"]["scored"] == 2


def test_evaluate_a_tagger_whose_bundle_has_no_record_of_its_texts(caplog):
    (found,) = ask("evaluate", FIXTURES / "tagger_format_1", SAMPLE_ENTITIES, "--json")
    assert found["test"]["entities"] == SAMPLE_ENTITIES.read_text("utf-8").count(" B-")
    assert "no record" in caplog.text


def test_evaluate_word_vectors(vectors_run, vectors, tmp_path):
    lines = [
        f"{a.upper()}\t{vectors.words[n + 9]}\t{n % 7}" for n, a in enumerate(vectors.words[:40])
    ]
    (tmp_path / "a.tsv").write_text("\n".join([*lines, "qq\tzz\t1"]), "utf-8")
    (found,) = ask(
        "evaluate", vectors_run.data / "06_models/embeddings", tmp_path / "a.tsv", "--json"
    )
    expected = vectors.to_gensim().evaluate_word_pairs(str(tmp_path / "a.tsv"))[1][0]
    assert found["test"]["spearman"] == pytest.approx(expected, abs=1e-3)
    assert (found["rows"]["read"], found["rows"]["scored"]) == (41, 40)


def test_reproduce_a_resumed_model_from_another_file(copy):
    (copy / "a.xlsx").unlink()
    NAMES[::-1].to_csv("moved, today.csv", sep=";")
    before = sorted(copy.glob("data/0*/*"))
    result = command(
        copy, "seqloom", "reproduce", "names", "--source=moved, today.csv", PYTHONHASHSEED="7"
    )
    assert result.stdout == "Reproduced: the weights are identical.\n"
    assert "Resuming" not in result.stderr and sorted(copy.glob("data/0*/*")) == before


def test_a_model_continued_under_its_own_name_is_reproduced_from_its_origin(copy):
    (copy / "names").mkdir()  # a folder of the model's name is not the model
    command(copy, *RUN[:2], f"{RUN[2]},names.start_from=names")
    assert "identical" in command(copy, "seqloom", "reproduce", "names", "--json").stdout


def test_reproduce_says_what_differs(copy):
    NAMES[1:].to_excel("a.xlsx", index=False)
    path = versions(copy / "data/06_models/names")[0] / "manifest.json"
    manifest = read_json(path)
    manifest["libraries"]["torch"] = "1.0"
    path.write_text(json.dumps(manifest))
    with pytest.raises(seqloom.SeqloomError, match=r"manifest\.json does not match"):
        seqloom.load("names@1")
    found = json.loads(
        command(copy, "seqloom", "reproduce", "names@1", "--json", check=False).stdout
    )
    assert [each["what"] for each in found["differences"]] == [
        "data.sha256",
        "libraries.torch",
        "manifest",
    ]
    assert not found["reproduced"]


@pytest.mark.parametrize(
    ("fixture", "pipeline"),
    {
        "classifier": "names",
        "reviews": "reviews",
        "tagger": "entities",
        "transformer": "translation",
        "vectors": "embeddings",
    }.items(),
)
def test_a_bundle_of_format_1_has_a_recipe(fixture, pipeline):
    bundle = read_bundle(FIXTURES / f"{fixture}_format_1")
    name, parameters = recipe(bundle, {})
    assert (name, parameters["seed"]) == (pipeline, bundle.manifest["seed"])
    assert compare(bundle, bundle) == {"reproduced": True, "identical": True, "differences": []}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_last_model_and_its_report(copy):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = {path: path.read_bytes() for path in copy.glob("data/0[68]*/**/*") if path.is_file()}
    result = subprocess.run(
        [sys.executable, "-m", *RUN], capture_output=True, text=True, preexec_fn=fill
    )
    assert result.returncode == 1 and "Cannot write" in result.stderr.splitlines()[-1]
    assert before == {p: p.read_bytes() for p in copy.glob("data/0[68]*/**/*") if p.is_file()}


def test_a_strangers_bundle_that_makes_no_sense(tmp_path):
    for kind in ("classifier", "translator", "tagger", "vectors"):
        write_bundle(tmp_path / kind, Bundle({"kind": kind}, {"settings": [], "codec": 1}, {}))
        with pytest.raises(seqloom.SeqloomError, match=f"{kind} is damaged"):
            seqloom.load(tmp_path / kind)
