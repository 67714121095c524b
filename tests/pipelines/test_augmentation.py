import shlex
import shutil
import unicodedata
from hashlib import sha256
from types import SimpleNamespace

import pandas as pd
import pytest
from support import ROOT, SAMPLE_REVIEWS, command, parameters, read_json

from seqloom import SeqloomError
from seqloom.augmenting.opening import open_legs
from seqloom.pipelines.augmentation import nodes
from seqloom.pipelines.reviews.nodes import add_variants
from seqloom.storage.augmented import find_augmented, read_augmented
from seqloom.text.corpus import training_sample

SAMPLE = pd.read_csv(SAMPLE_REVIEWS)


def key(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def is_training(text):
    return int.from_bytes(sha256(key(text).encode()).digest()[:8], "big") % 100 >= 20


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    command(folder, "seqloom", "run", "--pipeline=augmentation", "--env=sample")
    data = folder / "data/sample"
    return SimpleNamespace(
        folder=folder,
        augmented=pd.read_parquet(data / "05_model_input/augmentation/augmented.parquet"),
        variants=pd.read_parquet(data / "04_feature/augmentation/variants.parquet"),
        rows=pd.read_parquet(data / "03_primary/augmentation/split_rows.parquet"),
        dropped=pd.read_parquet(data / "02_intermediate/augmentation/dropped_rows.parquet"),
        metrics=read_json(data / "08_reporting/augmentation/metrics.json"),
        report=(data / "08_reporting/augmentation/report.html").read_text("utf-8"),
    )


def test_the_output_is_new_texts_from_training_rows(run):
    found = run.augmented
    assert list(found) == ["text", "label", "origin", "pivot"] and len(found) > 400
    assert found["label"].equals(found["origin"].map(SAMPLE.set_index("review")["label"]))
    assert found["origin"].map(is_training).all() and set(found["pivot"]) == {"en"}
    keys = found["text"].map(key)
    assert keys.is_unique and not keys.isin(SAMPLE["review"].map(key)).any()
    counts = run.metrics["variants"]
    assert counts["kept"] == len(found) == counts["made"] - sum(counts["dropped"].values())


def test_the_trial_and_its_verdict(run):
    trial = run.metrics["trial"]
    assert [size["rows"] for size in trial] == [20, 80, SAMPLE["review"].map(is_training).sum()]
    assert trial[-1]["variants"] == len(run.augmented) > trial[1]["variants"] > trial[0]["variants"]
    few, _, whole = (size["test"]["accuracy"] for size in trial)
    assert few["without"]["seeds"] != few["with"]["seeds"]
    assert few["without"]["mean"] < 0.95 < whole["without"]["mean"]
    assert run.metrics["verdict"] == "no clear effect" and "did not help" in run.report


@pytest.mark.parametrize(("verdict", "title"), [("helped", " helped<"), ("hurt", "it hurt<")])
def test_the_report_leads_with_the_verdict(run, verdict, title):
    metrics = read_json(run.folder / "data/sample/08_reporting/augmentation/metrics.json")
    metrics["trial"][-1]["test"]["accuracy"]["verdict"] = verdict
    page = nodes.write_report(metrics, run.variants.assign(text="<script>"), run.dropped)
    assert title in page.split("<h2>")[1] and "<script" not in page


def test_reviews_trains_on_it_and_is_scored_as_before(run, tmp_path):
    shutil.copytree(run.folder / "data", tmp_path / "data")
    options = [
        "--env=sample",
        "--params=reviews.augmented=augmentation,reviews.model.encoder=ngrams",
    ]
    both = command(
        tmp_path, "seqloom", "run", "--pipelines=augmentation,reviews", *options, check=False
    )
    assert "Run one pipeline, and then the other" in both.stderr
    command(tmp_path, "seqloom", "run", "--pipeline=reviews", *options)
    metrics = read_json(tmp_path / "data/sample/08_reporting/reviews/metrics.json")
    assert metrics["augmented"]["used"] == len(run.augmented)
    assert metrics["rows"] == run.metrics["rows"]
    # The trial's last figure is of this very model.
    expected = run.metrics["trial"][-1]["validation"]["accuracy"]["with"]["seeds"][0]
    assert metrics["validation"]["accuracy"] == expected
    features = pd.read_parquet(tmp_path / "data/sample/04_feature/reviews/training_rows.parquet")
    assert set(features.query("is_variant and part == 'train'")["text"]) == set(
        run.augmented["text"]
    )


def test_a_second_run_translates_nothing_and_leaves_no_older_report(run, tmp_path):
    shutil.copytree(run.folder / "data", tmp_path / "data")
    options = ["--pipeline=augmentation", "--env=sample", "--nodes=augmentation.augment"]
    command(tmp_path, "seqloom", "run", *options, "--params=augmentation.min_similarity=0.9")
    variants = pd.read_parquet(tmp_path / "data/sample/04_feature/augmentation/variants.parquet")
    assert variants.attrs["work"]["pieces_translated"] == 0
    assert 0 < (variants["reason"] == "").sum() < len(run.augmented)
    assert not list((tmp_path / "data/sample/08_reporting/augmentation").iterdir())


def test_reviews_with_another_split_takes_no_variant_of_its_test_rows(run):
    rows = pd.DataFrame(run.rows.to_dict())
    moved = rows.index[::2]
    rows.loc[moved, "part"] = "test"
    table = add_variants(rows, run.augmented, parameters(task="reviews"))
    expected = run.augmented[~run.augmented["origin"].isin(rows.loc[moved, "text"])]
    assert set(table.query("is_variant")["text"]) == set(expected["text"]) != set()
    with pytest.raises(SeqloomError, match="the same file"):
        add_variants(rows.assign(part="test"), run.augmented, parameters(task="reviews"))


def test_a_wrong_file_of_variants(tmp_path):
    with pytest.raises(
        SeqloomError, match=r"--pipeline=augmentation --params augmentation\.name=x"
    ):
        find_augmented("x", tmp_path)
    with pytest.raises(SeqloomError, match="as Parquet"):
        read_augmented(SAMPLE_REVIEWS)
    SAMPLE.to_parquet(tmp_path / "a")
    with pytest.raises(SeqloomError, match="no column 'text'"):
        read_augmented(tmp_path / "a")


def test_the_command_that_a_missing_translator_gives_makes_it(tmp_path):
    settings = parameters(task="augmentation", translators={"zh-en": "mine", "en-zh": None})
    models = tmp_path / "data/sample/06_models"
    with pytest.raises(SeqloomError, match=r"augmentation\.translators\.en-zh=en-zh") as error:
        open_legs(settings, models)
    pairs = pd.read_csv(ROOT / "conf/sample/inputs/cmn-eng.tsv", sep="\t", header=None)
    pairs[[1, 0]].to_csv(tmp_path / "en-zh.tsv", sep="\t", header=False, index=False)
    line = next(line for line in str(error.value).splitlines() if "name=mine" in line)
    command(tmp_path, *shlex.split(line), "--env=sample", "--tags=prepare,train")
    both = settings.model_copy(update={"translators": {"zh-en": "mine", "en-zh": "mine"}})
    ((translation,),) = open_legs(both, models)["zh-en"].best(["房间很干净。"], 1, 1)
    assert translation.isascii() and " is " in translation


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"train": {"epoch": 3}}, r"augmentation\.train\.epoch: .*'epochs'"),
        ({"pivots": "en zh"}, "zh-zh"),
        ({"trial": {"seeds": 1}}, "no interval"),
        ({"variants": 33}, r"augmentation\.variants"),
    ],
)
def test_bad_parameters(changes, message):
    with pytest.raises(SeqloomError, match=message):
        parameters(task="augmentation", **changes)


def test_samples_nest_and_keep_every_label():
    rows = pd.DataFrame({"label": ["a"] * 900 + ["b"] * 99 + ["c"]})
    small, large = (training_sample(rows, size, seed=3) for size in (10, 101))
    assert set(small.index) < set(large.index) and set(small["label"]) == set("abc")
    assert large["label"].value_counts().tolist() == [90, 10, 1]
    assert not large.equals(training_sample(rows, 101, seed=4))
