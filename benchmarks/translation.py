"""The translation pipeline beside Eole. Prints Markdown, and fails on a missed target.

On two cores without bf16 it takes an hour and a half. Given a folder, it keeps each part's result
there, so that a stopped benchmark goes on: python benchmarks/translation.py build/translation
"""

import json
import shutil
import sys
from statistics import median

import pandas as pd
from eole_peer import Eole
from measuring import check, command, in_project, print_table, read_metrics, timed

import seqloom
from seqloom.metrics.translation import Scorer
from seqloom.training.hardware import has_fast_bf16

EOLE_SECONDS = 900
BF16 = has_fast_bf16("cpu")
SHORT = ["model.width=192", "model.feed_forward=576", "train.learning_rate=0.02"]
GRU = ["model.architecture=gru", "train.epochs=1"]
RUNS = {
    "default": [],
    "short": [*SHORT, f"train.epochs={4 if BF16 else 1}"],
    "gru_attention": GRU,
    "gru_no_attention": [*GRU, "model.attention=none"],
}


def kept(folder, part, measure):
    path = folder / f"{part}.json"
    if not path.exists():
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())


def model_name(run):
    return "translation" if run == "default" else run


def train(folder, run):
    changes = ",".join(f"translation.{each}" for each in [f"name={model_name(run)}", *RUNS[run]])
    return command(folder, "kedro", "run", "--pipeline=translation", f"--params={changes}")


def our_run(folder, run):
    seconds, peak = kept(folder, run, lambda: train(folder, run))
    metrics = read_metrics(folder, model_name(run))
    return {
        "BLEU": metrics["test"]["bleu"],
        "chrF": metrics["test"]["chrf"],
        "BLEU, longest fifth": metrics["by_length"][-1]["bleu"],
        "training, s": metrics["training"]["seconds"],
        "whole command, s": seconds,
        "MB": peak,
    }


def beside_eole(folder):
    """Trains Eole, and then times both systems in turn on the test sources."""
    rows = pd.read_parquet(folder / "data/03_primary/translation/split_rows.parquet")
    training = rows[rows["part"] == "train"].sample(frac=1, random_state=0)
    test = rows[rows["part"] == "test"].groupby("text")["target"].agg(list)
    texts = test.index.tolist()

    def train_eole():
        shutil.rmtree(folder / "eole", ignore_errors=True)
        pairs = training["text"].tolist(), training["target"].tolist()
        return Eole(folder / "eole").train(*pairs, EOLE_SECONDS)

    seconds, _ = kept(folder, "eole_training", train_eole)
    eole, ours = Eole(folder / "eole"), seqloom.load(folder / "data/06_models/translation")
    turns = [(eole.translate(texts, beam=5), timed(ours.translate, texts)) for _ in range(3)]
    scores = Scorer(turns[0][0][0], test.tolist(), "13a").scores(range(len(texts)))
    theirs, own = (len(texts) / median(turn[side][1] for turn in turns) for side in (0, 1))
    return {"BLEU": scores["bleu"], "chrF": scores["chrf"], "training, s": seconds}, theirs, own


def main(folder):
    runs = {run: our_run(folder, run) for run in ("default", "short")}
    eole, eole_rate, our_rate = kept(folder, "beside_eole", lambda: beside_eole(folder))
    runs |= {run: our_run(folder, run) for run in RUNS if run not in runs}
    default, short = runs["default"], runs["short"]
    default["sentences/s"], eole["sentences/s"] = our_rate, eole_rate
    print_table([{"run": name} | row for name, row in (runs | {"Eole": eole}).items()])
    targets = [
        ("BLEU", default["BLEU"], "at least", 48),
        ("peak MB", default["MB"], "at most", 3000),
        ("short run's BLEU less Eole's", short["BLEU"] - eole["BLEU"], "at least", 0),
        (
            "Eole's training ÷ short command",
            eole["training, s"] / short["whole command, s"],
            "at least",
            3,
        ),
        ("beam 5 sentences/s ÷ Eole's", our_rate / eole_rate, "at least", 2),
    ]
    if BF16:
        targets.append(("minutes with bf16", default["whole command, s"] / 60, "at most", 20))
    else:
        print("This CPU has no bf16, so the target of 20 minutes with it is not measured.\n")
    return check(targets)


if __name__ == "__main__":
    sys.exit(in_project(main, *sys.argv[1:]))
