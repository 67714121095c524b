import base64
import io
import json
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from support import FIXTURES, SAMPLE_REVIEWS, command, mirrored, parameters, read_json

import seqloom
from seqloom.pipelines.analysis import nodes as analysis
from seqloom.pipelines.classification import nodes as classification
from seqloom.pipelines.labelled import nodes as labelled
from seqloom.pipelines.reviews import nodes as reviews
from seqloom.reports import corpus_plots
from seqloom.reports.corpus import corpus_report
from seqloom.storage.labelled import ReadOptions, read_texts
from seqloom.text.features import CHARACTERS, WORDS, with_negation
from seqloom.text.segmenting.tags import Entry

SAMPLE = pd.read_csv(SAMPLE_REVIEWS)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "words.txt").write_text("這次出差 v\n", "utf-8")
    options = ["--pipeline=reviews", "--env=sample", "--params=reviews.userdict=words.txt"]
    command(folder, "seqloom", "run", *options)
    (folder / "words.txt").unlink()
    data = folder / "data/sample"
    return SimpleNamespace(
        folder=folder,
        model=seqloom.load(data / "06_models/reviews"),
        metrics=read_json(data / "08_reporting/reviews/metrics.json"),
        report=(data / "08_reporting/reviews/report.html").read_text("utf-8"),
        rows=pd.read_parquet(data / "03_primary/reviews/split_rows.parquet"),
    )


def analysed(path, settings=None):
    settings = settings or parameters(task="reviews")
    clean, dropped = labelled.normalise(read_texts(path, ReadOptions()), settings)
    rows = analysis.segment(labelled.split(clean, settings), [], settings)
    return rows, analysis.analyse(rows, dropped, settings)


def trained(path, **model):
    settings = parameters({"encoder": "ngrams"} | model, task="reviews")
    rows, found = analysed(path, settings)
    bundle = classification.train_at_once(rows, settings, found["length"]["characters"])
    return classification.evaluate(bundle, rows, rows[:0].assign(reason=""))[0]


def test_the_command(run):
    (run.folder / "new.csv").write_text(
        "name,评论\n甲,房間很乾淨，非常滿意\n乙,房间不干净\n", "utf-8"
    )
    options = ["--model=reviews", "--env=sample", "--json", "--csv=new.csv"]
    lines = command(run.folder, "seqloom", "classify", *options).stdout.splitlines()
    assert [json.loads(line)["labels"][0]["label"] for line in lines] == ["positive", "negative"]
    assert run.metrics["test"]["accuracy"] > 0.9


def test_the_bundle_carries_the_dictionary(run):
    ngrams = run.model.vocabulary.words.ngrams
    (found,) = run.model.vocabulary.encode(["这次出差"])[WORDS].values
    assert ngrams.spelled()[found - 1] == ("这次出差",)


def test_the_covering_length_truncates(run):
    length = run.metrics["corpus"]["length"]["characters"]
    lengths = run.rows.query("part == 'train'")["normalised"].str.len()
    assert (lengths < length).mean() < 0.9 <= (lengths <= length).mean()
    encoded = run.model.vocabulary.encode(["床" + "很" * 5000 + "好", "床好"])[CHARACTERS]
    assert encoded.lengths.tolist() == [length + 2, 4]
    assert encoded.values[[1, length]].tolist() == encoded.values[-3:-1].tolist()


def test_the_report_needs_no_installed_font(run):
    drawings = re.findall(r'svg\+xml;base64,([^"]+)', run.report)
    drawings = [re.sub("<!--.*?-->", "", base64.b64decode(each).decode()) for each in drawings]
    assert not re.search("[一-龥]", "".join(drawings))
    assert any("NotoSansCJKsc" in drawing for drawing in drawings)
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"otf;base64,([^)]+)", run.report)[1])))
    assert set(map(ord, re.findall("[一-龥]", run.report))) <= set(font.getBestCmap())


def test_clouds_show_the_words_and_their_counts():
    counts = [{"好": 9, "差": 1}, {"好": 9, "差": 9}, {"好": 9, "脏": 1}, {"好": 9, "差": 1}]
    first, *others, again = [corpus_plots.clouds([("", words)]) for words in counts]
    assert first == again and first not in others


def test_the_analysis_counts_rightly(tmp_path):
    long = "这家酒店的房间非常宽敞而且早餐的种类也很丰富前台的态度特别热情"
    rows = [("好", "甲")] * 3 + [
        ("好", "乙"),
        ("房间好，床很好", "甲"),
        ("的确太差", "乙"),
        ("", "乙"),
    ]
    rows += [(f"{long}{number}", "甲") for number in range(30)]
    pd.DataFrame(rows, columns=["评论", "标签"]).to_csv(tmp_path / "a.csv", encoding="gbk")
    split, found = analysed(tmp_path / "a.csv")
    assert (
        found["balance"]["counts"] == {"甲": 32, "乙": 2} and "skewed" in found["balance"]["advice"]
    )
    repeats, first = found["repeats"], found["labels"]["甲"]
    assert (repeats["duplicates"], repeats["conflicting"], repeats["held_out_in_training"]) == (
        2,
        1,
        0,
    )
    held_out = split[split["part"] != "train"]
    assert repeats["near_copies"] == held_out["text"].str.contains(long).sum() > 0
    assert (first["words"]["好"], first["adjectives"]["好"], first["words"]["房间"]) == (3, 3, 31)
    assert not {"的", ",", "1"} & set(first["words"]) and "房间" not in first["adjectives"]
    known = Counter(" ".join(split.query("part == 'train'")["words"]).split())
    unseen = [known[word] == 0 for word in " ".join(held_out["words"]).split()]
    assert found["vocabulary"]["unseen_rate"] == pytest.approx(np.mean(unseen))


def test_the_words_that_set_labels_apart(run):
    labels = run.metrics["corpus"]["labels"]
    words = {label: [row["word"] for row in labels[label]["distinctive"]] for label in labels}
    assert "不错" in words["positive"] and "不" in words["negative"]
    assert not set(words["positive"]) & set(words["negative"])


@pytest.mark.parametrize("content", ["好", "text\n好\n", "review,label\n<b>$好$,<script>\nok,b\n"])
def test_any_corpus_can_be_drawn(tmp_path, content):
    (tmp_path / "a.txt").write_text(content, "utf-8")
    page = corpus_report({"model": "a", "data": "a", "corpus": analysed(tmp_path / "a.txt")[1]})
    assert "Word clouds" in page and "<script" not in page


def test_a_corpus_with_no_labels(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(SAMPLE["review"]), "utf-8")
    run = ["seqloom", "run", "--params=reviews.source=a.txt"]
    result = command(tmp_path, *run, "--pipeline=reviews_analysis", PYTHONPROFILEIMPORTTIME="1")
    assert not re.search(r"\| torch$", result.stderr, re.MULTILINE)
    corpus = read_json(tmp_path / "data/08_reporting/reviews_analysis/metrics.json")["corpus"]
    assert corpus["rows"]["distinct"] == 600 and corpus["balance"] is None
    assert corpus["frequent_words"]["早餐"] == SAMPLE["review"].str.count("早餐").sum()
    assert "reviews_analysis" in command(tmp_path, *run, "--pipeline=reviews", check=False).stderr


def test_big5_reviews(tmp_path):
    texts = ["這家飯店的服務員態度很親切", "房間不乾淨，早餐也很難吃", "下次還會再來"]
    pd.DataFrame({"評論": texts}).to_csv(tmp_path / "a.csv", encoding="big5")
    assert read_texts(tmp_path / "a.csv", ReadOptions())["text"].tolist() == texts


def test_an_edited_dictionary_is_not_mixed_with_older_files():
    settings = parameters(task="reviews")
    rows, found = analysed(SAMPLE_REVIEWS)
    edited = analysis.segment(pd.DataFrame(rows.to_dict()), [Entry("大床房")], settings)
    with pytest.raises(seqloom.SeqloomError, match="other dictionary"):
        reviews.build_vocabulary(edited, found, settings)


def test_many_labels(tmp_path):
    subjects = SAMPLE["review"].str.findall("早餐|前台|位置|价格|网络|隔音|空调")
    single = subjects.str.len() == 1
    SAMPLE[single].assign(label=subjects[single].str[0]).to_csv(tmp_path / "a.csv")
    metrics = trained(tmp_path / "a.csv")
    assert len(metrics["labels"]) == 7 and metrics["test"]["accuracy"] > 0.9


def test_balancing_finds_more_of_a_rare_label(tmp_path):
    rng = np.random.default_rng(0)
    is_rare = rng.random(1500) < 0.1
    odds = [[0.35, 0.15, 0.25, 0.25], [0.15, 0.35, 0.25, 0.25]]
    texts = ["".join(rng.choice([*"好差床灯"], 10, p=odds[int(rare)])) for rare in is_rare]
    pd.DataFrame({"text": texts, "label": is_rare}).to_csv(tmp_path / "a.csv")
    plain, balanced = (
        trained(tmp_path / "a.csv", ngram_order=2, balance_labels=flag)["labels"]["True"]["recall"]
        for flag in (False, True)
    )
    assert balanced > plain + 0.15


def test_negation_ends_with_its_clause():
    words = ["不", "太", "干净", ",", "不错", "吧"]
    assert with_negation(words) == ["不", "¬太", "¬干净", ",", "不错", "吧"]


def test_the_real_reviews():
    metrics = trained(mirrored("ChnSentiCorp_htl_all.csv"))
    assert metrics["test"]["rows"] == 796 and metrics["test"]["accuracy"] > 0.9


def test_a_bundle_of_format_1():
    answers = read_json(FIXTURES / "reviews_format_1_answers.json")
    found = seqloom.load(FIXTURES / "reviews_format_1").probabilities(answers)
    np.testing.assert_allclose(found, list(answers.values()), atol=1e-5)
