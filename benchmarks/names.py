"""The names pipeline beside its peers, in one run. Prints Markdown, and fails on a missed target.

Run it on a quiet Linux or macOS machine. It takes about eight minutes on two cores.
"""

import sys
from statistics import mean, median

import pandas as pd
import torch
from measuring import check, command, in_project, print_table, read_metrics, spliced, timed
from names_peers import fasttext_supervised, linear_svm, textbook
from other_surnames import other_surnames
from sklearn.metrics import f1_score

import seqloom

SEEDS = (0, 1, 2)
PEERS = {
    "textbook GRU": textbook,
    "tf-idf and linear SVM": linear_svm,
    "fastText": fasttext_supervised,
}


def quality(rank, test, other):
    tops = rank(test["text"].tolist())
    best = [top[0] for top in tops]
    other = other.assign(best=[top[0] for top in rank(other["text"].tolist())])
    others = other[other["label"] != "Russian"]
    return {
        "accuracy": mean(test["label"] == best),
        "macro-F1": f1_score(test["label"], best, average="macro"),
        "top 3": mean(label in top for label, top in zip(test["label"], tops, strict=True)),
        "other source": (other["best"] == other["label"]).groupby(other["label"]).mean().mean(),
        "wrongly Russian": (others["best"] == "Russian").groupby(others["label"]).mean().mean(),
    }


def ranking(model, priors=None):
    return lambda names: [
        [entry["label"] for entry in result["labels"]] or [""]
        for result in model.classify(names, priors=priors)
    ]


def main(folder):
    command(folder, "kedro", "run", "--to-nodes=names.split")  # the download is not timed
    rows = pd.read_parquet(folder / "data/03_primary/names/split_rows.parquet")
    train, test = (rows[rows["part"] == part] for part in ("train", "test"))
    other = pd.DataFrame(other_surnames(), columns=["text", "label"])

    runs, uniform_runs = [], []
    for seed in SEEDS:
        cost = command(folder, "kedro", "run", "--pipeline=names", f"--params=names.seed={seed}")
        model = seqloom.load(folder / "data/06_models/names")
        metrics = read_metrics(folder, "names")
        runs.append(
            quality(ranking(model), test, other)
            | {"calibration": metrics["test"]["calibration_error"], "s": cost[0], "MB": cost[1]}
        )
        uniform_runs.append(quality(ranking(model, "uniform"), test, other))
    print_table([{"seed": seed} | run for seed, run in zip(SEEDS, runs, strict=True)])
    ours, uniform = (pd.DataFrame(each).mean().to_dict() for each in (runs, uniform_runs))
    calibration, seconds, _ = (ours.pop(key) for key in ("calibration", "s", "MB"))

    names, bulk = spliced(rows["text"].tolist(), 3_000_000), {}
    for count in (1, 100_000, 1_000_000, 3_000_000):
        (folder / "names.txt").write_text("\n".join(names[:count]), encoding="utf-8")
        bulk[count] = command(folder, "seqloom", "classify", "--json", stdin=folder / "names.txt")
    speeds = [
        {"through": "command", "names": f"{n:,}", "s": s, "MB": mb} for n, (s, mb) in bulk.items()
    ]
    one = median(timed(model.classify, name)[1] for name in names[:500])
    speeds.append({"through": "Python", "names": "1", "s": f"{one:.4f}"})
    speeds.append(
        {"through": "Python", "names": "100,000", "s": timed(model.classify, names[:100_000])[1]}
    )
    print_table(speeds)
    rate = 1_000_000 / bulk[1_000_000][0]

    torch.set_num_threads(1)  # the textbook recipe is slower with more
    peers = {}
    for name, peer in PEERS.items():
        rank, training = timed(peer, train["text"].tolist(), train["label"].tolist())
        speed = {"training, s": training, "names/s": 30_000 / timed(rank, names[:30_000])[1]}
        peers[name] = quality(rank, test, other) | speed
    systems = {
        "seqloom": ours | {"training, s": seconds, "names/s": rate},
        "seqloom, `--priors uniform`": uniform,
    }
    print_table([{"system": name} | row for name, row in (systems | peers).items()])

    slow = peers["textbook GRU"]
    targets = [
        ("accuracy", ours["accuracy"], "at least", 0.85),
        ("macro-F1", ours["macro-F1"], "at least", 0.55),
        ("top 3", ours["top 3"], "at least", 0.955),
        ("calibration error", calibration, "at most", 0.03),
        ("textbook training ÷ whole command", slow["training, s"] / seconds, "at least", 8),
        ("peak MB of a run", max(run["MB"] for run in runs), "at most", 1000),
        ("names/s ÷ the textbook loop's", rate / slow["names/s"], "at least", 10),
        ("memory for 3M names ÷ for 1M", bulk[3_000_000][1] / bulk[1_000_000][1], "at most", 1.1),
    ]
    return check(targets)


if __name__ == "__main__":
    sys.exit(in_project(main))
