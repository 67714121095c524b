import os
from pathlib import Path

import pandas as pd
import pytest
import sacrebleu
from support import command, read_json, sample_pairs

import seqloom

MIRROR = os.environ.get("SEQLOOM_MIRROR", "")
real_data = pytest.mark.skipif(not MIRROR, reason="set SEQLOOM_MIRROR")
TINY = "model.width=32,model.encoder_layers=1,model.decoder_layers=1,model.feed_forward=32"


def run(folder, pipeline, changes, *arguments, **options):
    task = pipeline.partition("_")[0]
    params = ",".join(f"{task}.{change}" for change in changes.split(","))
    words = ["seqloom", "run", f"--pipeline={pipeline}", f"--params={params}", *arguments]
    return command(folder, *words, **options)


def weights_hash(models):
    return seqloom.load(models).manifest["sha256"]


def test_the_reported_bleu_is_sacrebleus_on_what_users_get(translation_run, translator):
    metrics = read_json(translation_run.data / "08_reporting/translation/metrics.json")
    rows = pd.read_parquet(translation_run.data / "03_primary/translation/split_rows.parquet")
    test = rows[rows["part"] == "test"]
    texts = [each["translations"][0]["text"] for each in translator.translate(test["text"])]
    references = [test["target"].tolist()]
    assert metrics["test"]["bleu"] == pytest.approx(sacrebleu.corpus_bleu(texts, references).score)
    assert metrics["test"]["bleu"] > 85 and metrics["resumed_from_step"] == 0
    assert sum(group["rows"] for group in metrics["by_length"]) == len(test)
    trained = rows.loc[rows["part"] == "train", "target"]
    assert metrics["test_targets"]["in_training"] == test["target"].isin(trained).sum()
    report = (translation_run.data / "08_reporting/translation/report.html").read_text("utf-8")
    assert report.count("<img") == 2 and "By length" in report


def test_own_pairs_in_another_order_and_format_give_the_same_model(translation_run, tmp_path):
    pd.DataFrame(sample_pairs()[::-1], columns=["Source", "Target"]).to_csv(tmp_path / "own.csv")
    run(
        tmp_path,
        "translation",
        "source=own.csv",
        "--env=sample",
        "--tags=prepare,train",
        PYTHONHASHSEED="7",
    )
    models = "data/sample/06_models/translation"
    assert weights_hash(tmp_path / models) == weights_hash(translation_run.folder / models)


def test_reversed_with_words_and_a_gru_and_markup_stays_text(tmp_path):
    lines = [f"{source}<b>\t{target}\n" for source, target in sample_pairs()]
    (tmp_path / "own.tsv").write_text("".join(lines), encoding="utf-8")
    changes = "source=own.tsv,name=back,reverse=true,vocabulary.unit=words,model.architecture=gru"
    run(tmp_path, "translation", changes + ",train.epochs=3", "--env=sample")
    result = seqloom.load(tmp_path / "data/sample/06_models/back").translate("Où est la gare ?")
    assert result["translations"][0]["text"] == "Where is the station?<b>"
    report = (tmp_path / "data/sample/08_reporting/back/report.html").read_text("utf-8")
    assert "&lt;b&gt;" in report and "<b>" not in report
    stale = run(
        tmp_path,
        "translation",
        changes + ",vocabulary.words=9",
        "--env=sample",
        "--tags=train",
        check=False,
    )
    assert "Run the whole pipeline" in stale.stderr


def test_a_recurrent_setting_on_a_transformer_is_refused(tmp_path):
    result = run(tmp_path, "translation", "model.attention=dot", check=False)
    assert "set architecture to rnn, lstm or gru" in result.stderr


def test_every_held_out_date_is_right(tmp_path):
    run(tmp_path, "dates", "seed=0", LC_ALL="C", TZ="Pacific/Kiritimati")
    test = read_json(tmp_path / "data/08_reporting/dates/metrics.json")["test"]
    assert (test["rows"], test["exact_match"]) == (2198, 1.0)


def test_the_comparison_has_every_attention_and_search(tmp_path):
    run(tmp_path, "dates_attention", "seed=0", "--env=sample")
    runs = read_json(tmp_path / "data/sample/08_reporting/dates_attention/metrics.json")["runs"]
    assert len(runs) == 16
    for name, each in runs.items():
        assert list(each["searches"]) == ["greedy", "beam", "exhaustive"]
        assert each["training"]["history"][-1]["validation_loss"] < 1, name
    greedy, beam = (
        sum(each["searches"][method]["missed_best"] for each in runs.values())
        for method in ("greedy", "beam")
    )
    assert greedy > beam


@real_data
def test_the_real_corpus_splits_as_designed(tmp_path):
    mirror = MIRROR if "://" in MIRROR else str(Path(MIRROR).resolve())
    run(tmp_path, "translation", "seed=0", "--to-nodes=translation.split", SEQLOOM_MIRROR=mirror)
    rows = pd.read_parquet(tmp_path / "data/03_primary/translation/split_rows.parquet")
    dropped = pd.read_parquet(tmp_path / "data/02_intermediate/translation/dropped_rows.parquet")
    assert len(rows) + len(dropped) == 135_842
    assert rows.loc[rows["part"] == "test", "text"].nunique() == 1_906


@pytest.mark.skipif(not MIRROR or "://" in MIRROR, reason="set SEQLOOM_MIRROR to a folder")
def test_chinese_trains_and_is_scored_with_its_own_tokeniser(tmp_path):
    source = Path(MIRROR, "cmn-eng-2020-03.zip").resolve()
    changes = f"source={source},{TINY},train.epochs=2,train.learning_rate=0.03,train.threads=1"
    run(tmp_path, "translation", changes)
    metrics = read_json(tmp_path / "data/08_reporting/translation/metrics.json")
    assert "tok:zh" in metrics["signatures"]["bleu"] and metrics["test"]["bleu"] > 2
    translator = seqloom.load(tmp_path / "data/06_models/translation")
    text = translator.translate("I am happy. I am here.")["translations"][0]["text"]
    assert text.count("。") == 2 and " " not in text
