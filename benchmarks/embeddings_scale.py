"""The embeddings pipeline on a generated dump of enwik9's size. Fails on a missed target.

    python benchmarks/embeddings_scale.py [DUMP]

DUMP is a few megabytes of MediaWiki XML, by default enwik9_head.xml.gz in SEQLOOM_MIRROR. Its pages
are repeated, each time with other rare words.
"""

import re
import sys
import zipfile
from collections import Counter

import numpy as np
from measuring import check, command, in_project, input_file, print_table, read_metrics
from xopen import xopen

SIZE = 1_000_000_000
COMMON_WORDS = 8000
TAIL = 0.7  # the rarer words' ranks are Pareto with this index, which gives about fil9's counts


def write_dump(seed_dump, path):
    with xopen(seed_dump, "rb") as file:
        head, mark, pages = file.read(8_000_000).partition(b"<page>")
    pages = mark + pages.rpartition(b"</page>")[0] + b"</page>\n"
    pieces = np.array(re.split(rb"\b([A-Za-z]{4,})\b", pages), object)
    ranked = [word for word, _ in Counter(word.lower() for word in pieces[1::2]).most_common()]
    rare = set(ranked[COMMON_WORDS:])
    places = 1 + 2 * np.flatnonzero([word.lower() in rare for word in pieces[1::2]])

    def spelling(rank):
        """One real word's start and another's end, so that the n-grams vary as real ones do."""
        if rank < len(ranked):
            return ranked[rank]
        first, second = ranked[rank % len(ranked)], ranked[rank * 7919 // 13 % (len(ranked) - 1)]
        return first[: 1 + len(first) // 2] + second[len(second) // 2 :]

    rng = np.random.default_rng(0)
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("dump", "w") as member:
        left = SIZE - member.write(head)
        while left:  # like enwik9, it ends in the middle of a page
            ranks = (COMMON_WORDS * (1 + rng.pareto(TAIL, len(places)))).clip(max=1e12)
            pieces[places] = [spelling(rank) for rank in ranks.astype(np.int64).tolist()]
            left -= member.write(b"".join(pieces)[:left])


def main(folder):
    write_dump(SEED_DUMP, folder / "dump.zip")
    source = "--params=embeddings.source=dump.zip,embeddings.text.words=fil9"
    run = ["kedro", "run", "--pipeline=embeddings"]
    cleaning, _ = command(folder, *run, source, "--to-nodes=embeddings.clean")
    rows = []
    for size in (SIZE // 4, SIZE):
        seconds, peak = command(folder, *run, f"{source},embeddings.max_bytes={size}")
        corpus = read_metrics(folder, "embeddings")["corpus"]
        counts = {key: f"{corpus[key]:,}" for key in ("words", "distinct_words", "vocabulary")}
        rows.append({"MB of XML": size // 10**6} | counts | {"s": seconds, "peak MB": peak})
    print_table(rows)
    return check(
        [
            ("cleaning 1 GB, whole command, s", cleaning, "at most", 60),
            ("peak MB", rows[1]["peak MB"], "at most", 3000),
            ("time at four times the size ÷ 4", rows[1]["s"] / rows[0]["s"] / 4, "at most", 1.25),
        ]
    )


if __name__ == "__main__":
    SEED_DUMP = input_file("enwik9_head.xml.gz")
    sys.exit(in_project(main))
