"""Segmenting and tagging beside a plain loop over jieba. Fails on a missed target.

    python benchmarks/segment.py [REVIEWS]

REVIEWS is a table of Chinese texts, by default ChnSentiCorp_htl_all.csv in SEQLOOM_MIRROR.
"""

import logging
import sys
from statistics import median

import jieba
import jieba.posseg
from measuring import check, command, in_project, input_file, print_table, timed

import seqloom
from seqloom.storage.labelled import ReadOptions, read_texts

TURNS = 3
# What a user would write in place of the command.
PEER_SCRIPT = """
import sys, jieba
if "--pos" in sys.argv:
    import jieba.posseg as jieba
for line in sys.stdin:
    print(" ".join(map(str, jieba.lcut(line.rstrip("\\n")))))
"""


def from_python(texts):
    segmenter = seqloom.Segmenter()
    tasks = {
        "segmenting": (segmenter.words, jieba.lcut, lambda tokens: tokens),
        "tagging": (
            lambda texts: segmenter.segment(texts, pos=True),
            jieba.posseg.lcut,
            lambda result: [jieba.posseg.pair(t["text"], t["tag"]) for t in result["tokens"]],
        ),
    }
    for task, (ours, theirs, as_theirs) in tasks.items():
        ours(texts[:1]), theirs(texts[0])
        seconds = median(timed(ours, texts)[1] for _ in range(TURNS))
        expected, peer_seconds = timed(lambda cut: [cut(text) for text in texts], theirs)
        differing = sum(as_theirs(a) != b for a, b in zip(ours(texts), expected, strict=True))
        yield {"task": f"{task}, Python", "s": seconds, "jieba, s": peer_seconds}, differing


def main(folder):
    texts = [" ".join(text.splitlines()) for text in read_texts(SOURCE, ReadOptions())["text"]]
    (folder / "peer.py").write_text(PEER_SCRIPT)
    for name, lines in {"one": texts[:1], "all": texts, "tenfold": texts * 10}.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    rows, differing = map(list, zip(*from_python(texts), strict=True))
    targets = [("texts whose tokens differ", sum(differing), "at most", 0)]

    def measured(name, *words):
        runs = [command(folder, *words, stdin=folder / name) for _ in range(TURNS)]
        return [median(figures) for figures in zip(*runs, strict=True)]

    for task, options in {"segmenting": [], "tagging": ["--pos"]}.items():
        sizes = ("one", "all", "tenfold")
        one, whole, tenfold = (measured(n, "seqloom", "segment", *options) for n in sizes)
        peer = command(folder, "peer", *options, stdin=folder / "all")[0]
        rows.append({"task": f"{task}, command", "s": whole[0], "jieba, s": peer, "MB": whole[1]})
        extra = {"one text": (one, measured("one", "peer", *options)[0]), "× 10": (tenfold, "")}
        for name, ((seconds, peak), theirs) in extra.items():
            rows.append({"task": f"the same, {name}", "s": seconds, "jieba, s": theirs, "MB": peak})
        targets.append(
            (f"{task}: time at ten times the size", tenfold[0] / whole[0], "at most", 11)
        )
        targets.append((f"{task}: memory at ten times", tenfold[1] / whole[1], "at most", 1.2))
    print_table(rows)
    targets += [
        (f"{row['task']}: jieba's time ÷ ours", row["jieba, s"] / row["s"], "at least", 3)
        for row in rows
        if not row["task"].startswith("the same")
    ]
    return check(targets)


if __name__ == "__main__":
    jieba.setLogLevel(logging.ERROR)
    SOURCE = input_file("ChnSentiCorp_htl_all.csv")
    sys.exit(in_project(main))
