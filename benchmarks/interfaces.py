"""Every kind of answer through the command, Python and HTTP: one item, many, and ten times that."""

import asyncio
import subprocess
import sys
from functools import partial
from statistics import median

import pandas as pd
from http_client import SERVE, client, request, running
from measuring import check, command, in_project, print_table, require_models, spliced, timed

import seqloom

TURNS = 7
# The pipeline whose texts and model it uses, its path or command, and how many texts are "many".
FEATURES = {
    "names": ("names", "classify", 50_000),
    "reviews": ("reviews", "classify", 2000),
    "translation": ("translation", "translate", 400),
    "entities": ("entities", "entities", 3000),
    "segment": ("reviews", "segment", 5000),
    "neighbours": ("embeddings", "vectors/neighbours", 2000),
}


def texts_of(folder, pipeline, count):
    """Halves of real ones, joined: nothing was tuned on them, and few repeat."""
    if pipeline == "embeddings":
        return spliced(seqloom.load(folder / "data/06_models/embeddings").words, count)
    rows = pd.read_parquet(folder / f"data/03_primary/{pipeline}/split_rows.parquet")
    lines = [" ".join(text.split()) for text in rows["text"]]
    if pipeline == "translation":  # by words
        return [" ".join(words) for words in spliced([line.split() for line in lines], count)]
    return spliced(lines, count)


def by_command(folder, words, texts):
    (folder / "input.txt").write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return command(folder, "seqloom", *words, "--json", stdin=folder / "input.txt")


def by_http(port, path, options, texts):
    """In requests of up to 1,000 texts, one after the other."""
    parts = [texts[at : at + 1000] for at in range(0, len(texts), 1000)]
    return sum(asyncio.run(client(port, [request(path, part, **options) for part in parts]))) / 1000


def start_up(folder, words, text):
    """The medians of a command for one text, and of importing torch, taken in turns."""
    lines = [
        [sys.executable, "-m", "seqloom", *words, text],
        [sys.executable, "-c", "import torch"],
    ]
    run = partial(subprocess.check_output, cwd=folder, stderr=subprocess.DEVNULL)
    turns = [[timed(run, line)[1] for line in lines] for _ in range(TURNS)]
    return [median(each) for each in zip(*turns, strict=True)]


def main(folder):
    require_models(folder, "names", "reviews", "translation", "entities", "embeddings")
    single, bulk, targets = [], [], []
    with running(folder, SERVE) as (port, _):
        for name, (pipeline, path, many) in FEATURES.items():
            texts = texts_of(folder, pipeline, 10 * many)
            options = {} if path == "segment" else {"model": pipeline}
            words = [*path.split("/"), *(f"--model={model}" for model in options.values())]
            load = partial(seqloom.load, folder / "data/06_models" / pipeline)
            answer = getattr(load() if options else seqloom.Segmenter(), path.split("/")[-1])
            post = partial(by_http, port, path, options)

            seconds, importing = start_up(folder, words, texts[0])
            single.append(
                {"one item": name, "command, s": seconds, "`import torch`, s": importing}
                | {"command, MB": by_command(folder, words, texts[:1])[1]}
                | {"Python, ms": 1000 * median(timed(answer, text)[1] for text in texts[:100])}
                | {"HTTP, ms": 1000 * median(post([text]) for text in texts[:100])}
            )
            targets.append(
                (f"{name}: s more than importing torch", seconds - importing, "at most", 0.5)
            )
            for some in (texts[:many], texts):
                seconds, peak = by_command(folder, words, some)
                bulk.append(
                    {
                        "many": name,
                        "items": f"{len(some):,}",
                        "command, s": seconds,
                        "command, MB": peak,
                    }
                    | {"Python, s": timed(answer, some)[1], "HTTP, s": post(some)}
                )
    print_table(single)
    print_table(bulk)
    return check(targets)


if __name__ == "__main__":
    sys.exit(in_project(main, *sys.argv[1:]))
