"""The entity tagger beside jieba's tags. Fails on a missed target.

    python benchmarks/entities.py [SOURCE]

SOURCE is as for `entities.source`, by default peopledaily.zip in SEQLOOM_MIRROR.
"""

import logging
import sys

import jieba.posseg
import pandas as pd
from measuring import check, command, in_project, input_file, print_table, read_metrics, timed

import seqloom


def main(folder):
    run = ["kedro", "run", "--pipeline=entities", f"--params=entities.source={SOURCE}"]
    seconds, peak = command(folder, *run)
    metrics = read_metrics(folder, "entities")
    systems = {"seqloom": ("test", "f1"), "jieba's tags": ("jieba_baseline", "jieba_f1")}
    print_table(
        [
            {"system": name}
            | {key: metrics[overall][key] for key in ("f1", "precision", "recall")}
            | {kind: row[of_type] for kind, row in metrics["types"].items()}
            for name, (overall, of_type) in systems.items()
        ]
    )
    print(f"F1: {metrics['test']['intervals']['f1']}, validation {metrics['validation']['f1']:.3f}")
    print(f"Names that training lacks: {metrics['unseen_names']}\n")

    rows = pd.read_parquet(folder / "data/03_primary/entities/split_rows.parquet")
    texts = rows.loc[rows["part"] == "test", "text"].tolist()
    tagger, size = seqloom.load(folder / "data/06_models/entities"), sum(map(len, texts))
    calls = {
        "`jieba.posseg.lcut`": lambda texts: [*map(jieba.posseg.lcut, texts)],
        "Python": tagger.entities,
        "Python, a sentence at a time": lambda texts: [*map(tagger.entities, texts)],
    }
    speeds = []
    for name, call in calls.items():
        call(texts[:1])
        speeds.append({"through": name, "characters": size, "s": timed(call, texts)[1]})
    inputs = {"one sentence": texts[0], "lines": "\n".join(texts * 10), "one line": "".join(texts)}
    for name, text in inputs.items():
        (folder / "texts").write_text(text, "utf-8")
        taken, memory = command(folder, "seqloom", "entities", "--json", stdin=folder / "texts")
        speeds.append(
            {"through": f"command, {name}", "characters": len(text), "s": taken, "MB": memory}
        )
    print_table(speeds)
    return check(
        [
            ("F1", metrics["test"]["f1"], "at least", 0.9),
            ("minutes of the whole command", seconds / 60, "at most", 10),
            ("peak MB", peak, "at most", 3000),
            ("jieba's tagging time ÷ ours", speeds[0]["s"] / speeds[1]["s"], "at least", 2),
        ]
    )


if __name__ == "__main__":
    jieba.setLogLevel(logging.ERROR)
    SOURCE = input_file("peopledaily.zip")
    sys.exit(in_project(main))
