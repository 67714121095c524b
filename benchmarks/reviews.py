"""The review classifier beside a linear SVM and fastText. Fails on a missed target.

    python benchmarks/reviews.py [REVIEWS]

REVIEWS is a table of labelled texts, by default ChnSentiCorp_htl_all.csv in SEQLOOM_MIRROR.
"""

import sys
from statistics import mean

import fasttext
import pandas as pd
from measuring import check, command, in_project, input_file, print_table, read_metrics, timed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import seqloom

SEEDS = (0, 1, 2)
SVM = "tf-idf character 1-3-grams, linear SVM"


def train_svm(train, folder):
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    return make_pipeline(ngrams, LinearSVC()).fit(train["text"], train["label"]).predict


def train_fasttext(train, folder):
    segmenter, train = seqloom.Segmenter(), train.sample(frac=1, random_state=0)
    lines = zip(train["label"], segmenter.spaced([*train["text"]]), strict=True)
    (folder / "train.txt").write_text("".join(f"__label__{y} {x}\n" for y, x in lines), "utf-8")
    model = fasttext.train_supervised(
        str(folder / "train.txt"), epoch=25, lr=0.5, wordNgrams=2, thread=1, verbose=0
    )
    return lambda texts: [
        best.removeprefix("__label__") for (best,) in model.predict(segmenter.spaced([*texts]))[0]
    ]


def scores(predict, rows):
    test, validation = (rows[rows["part"] == part] for part in ("test", "validation"))
    return {
        "accuracy": accuracy_score(test["label"], predict(test["text"])),
        "macro-F1": f1_score(test["label"], predict(test["text"]), average="macro"),
        "validation accuracy": accuracy_score(validation["label"], predict(validation["text"])),
    }


def main(folder):
    run, runs = ["kedro", "run", "--pipeline=reviews"], []
    for seed in SEEDS:
        seconds, peak = command(
            folder, *run, f"--params=reviews.source={SOURCE},reviews.seed={seed}"
        )
        metrics = read_metrics(folder, "reviews")
        found = {"accuracy": metrics["test"]["accuracy"], "macro-F1": metrics["test"]["macro_f1"]}
        found["validation accuracy"] = metrics["validation"]["accuracy"]
        runs.append(found | {"s": seconds, "MB": peak})
    ours = {key: mean(each[key] for each in runs) for key in runs[0]}
    table = [{"system": f"seqloom, seed {s}"} | row for s, row in zip(SEEDS, runs, strict=True)]
    rows, peers = pd.read_parquet(folder / "data/03_primary/reviews/split_rows.parquet"), {}
    for name, train in {
        SVM: train_svm,
        "fastText, jieba's words and bigrams": train_fasttext,
    }.items():
        predict, seconds = timed(train, rows[rows["part"] == "train"], folder)
        peers[name] = {"system": name} | scores(predict, rows) | {"s": seconds}
    print_table([*table, {"system": "seqloom, mean"} | ours, *peers.values()])

    (folder / "texts").write_text("\n".join(rows["normalised"]), "utf-8")
    tasks = {
        "the analysis alone": [
            "kedro",
            "run",
            "--pipeline=reviews_analysis",
            f"--params=reviews.source={SOURCE}",
        ],
        "`seqloom classify`, one review": ["seqloom", "classify", "--model=reviews", "房间很干净"],
        f"`seqloom classify`, {len(rows):,} reviews": ["seqloom", "classify", "--model=reviews"],
    }
    costs = {task: command(folder, *words, stdin=folder / "texts") for task, words in tasks.items()}
    print_table([{"task": task, "s": s, "MB": peak} for task, (s, peak) in costs.items()])
    return check(
        [
            ("accuracy", ours["accuracy"], "at least", 0.92),
            ("less the SVM's", ours["accuracy"] - peers[SVM]["accuracy"], "at least", 0.001),
            ("slowest whole command, s", max(each["s"] for each in runs), "at most", 60),
        ]
    )


if __name__ == "__main__":
    SOURCE = input_file("ChnSentiCorp_htl_all.csv")
    sys.exit(in_project(main))
