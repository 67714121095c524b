"""Each pipeline's preparation at ten times its size, and input past the limits.

    python benchmarks/preparation.py

SEQLOOM_MIRROR must be a folder with the downloads. Fails if time or memory grows faster than the
corpus, or if a refusal is slow or large. embeddings_scale.py covers word vectors. This needs Linux.
"""

import json
import os
import random
import resource
import subprocess
import sys
import zipfile

import pandas as pd
from measuring import check, command, in_project, print_table, timed

TIMES = 10
CAP_BYTES, CAP_SECONDS = 2 << 30, 20


def blended(texts, rng):
    """The start of each text and the end of another, so that n-grams go on growing."""
    others = rng.sample(texts, len(texts))
    return [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(texts, others, strict=True)]


def larger(rows, path):
    rng = random.Random(0)
    if path.suffix == ".txt":
        with path.open("w", encoding="utf-8") as file:
            for copy in range(TIMES):
                for text, label in zip(rows["text"], rows["label"], strict=True):
                    tags = ["O"] * (len(text) + 1)
                    for start, end, kind in json.loads(label):
                        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
                    lines = zip(f"{text}{copy}", tags, strict=True)
                    file.write("".join(f"{token} {tag}\n" for token, tag in lines) + "\n")
        return
    columns = ["text", "target" if "target" in rows else "label"]
    more = [rows.assign(text=blended(rows["text"].tolist(), rng)) for _ in range(TIMES - 1)]
    table = pd.concat([rows, *more])[columns]
    table.rename(columns={"text": "source"} if "target" in rows else {}).to_csv(path, index=False)


def preparation(folder):
    table = []
    for name in ("names", "translation", "dates", "reviews", "entities"):
        run = ["kedro", "run", f"--pipeline={name}", "--tags=prepare"]
        usual = command(folder, *run)
        rows = pd.read_parquet(folder / "data/01_raw" / name / "raw_rows.parquet")
        larger(rows, source := folder / f"{name}.{'txt' if name == 'entities' else 'csv'}")
        large = command(folder, *run, f"--params={name}.source={source.name}")
        figures = dict(zip(("s", "MB", "s × 10", "MB × 10"), (*usual, *large), strict=True))
        table.append({"pipeline": name, "rows": len(rows)} | figures)
    print_table(table)
    growth = {unit: max(row[f"{unit} × 10"] / row[unit] for row in table) for unit in ("s", "MB")}
    return [(f"most growth in {unit}", value, "at most", TIMES) for unit, value in growth.items()]


def refusals(folder):
    command(folder, "kedro", "run", "--pipeline=dates", "--env=sample")
    with (folder / "line.csv").open("w") as file:
        file.writelines("a" * 1_000_000 for _ in range(500))
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("b.txt", "b")
        with bomb.open("a.txt", "w") as member:
            member.writelines(b"a\n" * 1_000_000 for _ in range(600))
    os.link(folder / "bomb.zip", folder / "bomb.xlsx")
    (folder / "deep.jsonl").write_text('{"text": ' + "[" * 400_000)
    pd.DataFrame({"text": "a", "label": "b"}, range(5_000_001)).to_parquet(folder / "rows.parquet")
    (folder / "texts.csv").write_text(
        "text,label\n" + ("a" + "\u0301" * 900_000 + ",b\n") * 20, "utf-8"
    )
    sources = {
        "a line of 500 MB": "line.csv",
        "a zip of 1.2 GB": "bomb.zip",
        "a workbook of 1.2 GB": "bomb.xlsx",
        "JSON nested 400,000 deep": "deep.jsonl",
        "5,000,001 rows of Parquet": "rows.parquet",
        "texts of 900,000 accents": "texts.csv",
    }
    cases = {name: ["run", f"--params=names.source={file}"] for name, file in sources.items()}
    cases["a beam of a billion"] = [
        "translate",
        "--env=sample",
        "--model=dates",
        f"--beam={10**9}",
        "1",
    ]
    table = []
    for name, words in cases.items():
        result, seconds = timed(
            lambda words=words: subprocess.run(
                [sys.executable, "-m", "seqloom", *words],
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=CAP_SECONDS,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
            )
        )
        is_plain = result.returncode == 1 and "Traceback" not in result.stderr
        table.append(
            {"input": name, "s": seconds, "message": result.stderr.splitlines()[-1] * is_plain}
        )
    print_table(table)
    return [
        ("refusals with no plain message", sum(not row["message"] for row in table), "at most", 0)
    ]


if __name__ == "__main__":
    sys.exit(in_project(lambda folder: check(refusals(folder) + preparation(folder))))
