"""Word vectors beside gensim and fastText. Prints Markdown, and fails on a missed target.

    python benchmarks/embeddings.py [CORPUS]

CORPUS is English text in lower case, such as text8; by default wiki16m.txt.xz in SEQLOOM_MIRROR.
"""

import os
import re
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import mean

import fasttext
import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from measuring import check, command, in_project, input_file, print_table, timed
from xopen import xopen

import seqloom
from seqloom.parameters import validate_parameters
from seqloom.pipelines.config import ProjectConfig
from seqloom.pipelines.embeddings import nodes
from seqloom.storage.spool import read_spool, write_spool

EPOCHS = 2
THREADS = os.cpu_count()
LONGEST_LINE = 10_000  # words: gensim would skip the rest
KINDS = {  # architecture, subwords, and how many times as fast as gensim it must be
    "skip-gram, subwords": ("skipgram", True, 8),
    "skip-gram": ("skipgram", False, 6),
    "CBOW, subwords": ("cbow", True, 3),
    "CBOW": ("cbow", False, 3),
}


def write_for_peers(corpus, path):
    with xopen(corpus) as lines, path.open("w", encoding="utf-8") as file:
        for words in map(str.split, lines):
            for start in range(0, len(words), LONGEST_LINE):
                print(" ".join(words[start : start + LONGEST_LINE]), file=file)


def scores(words, matrix, rare_words):
    """All by gensim's own evaluation, for every system alike."""
    keyed = KeyedVectors(matrix.shape[1])
    keyed.add_vectors(words, matrix)
    sets = {"WS353": datapath("wordsim353.tsv"), "Rare Words": str(rare_words)}
    sets["SimLex"] = datapath("simlex999.txt")
    found = {name: float(keyed.evaluate_word_pairs(path)[1][0]) for name, path in sets.items()}
    sections = keyed.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[1][:-1]
    for kind, is_grammar in (("semantic", False), ("syntactic", True)):
        chosen = [s for s in sections if s["section"].startswith("gram") == is_grammar]
        right, wrong = (sum(len(s[key]) for s in chosen) for key in ("correct", "incorrect"))
        found[kind] = right / (right + wrong)
    return found


def train_gensim(corpus, architecture, subwords):
    model = (FastText if subwords else Word2Vec)(
        corpus_file=str(corpus),
        sg=int(architecture == "skipgram"),
        sample=1e-4,
        alpha=0.05,
        epochs=EPOCHS,
        workers=THREADS,
    )
    return lambda: (model.wv.index_to_key, model.wv.vectors)


def train_fasttext(corpus):
    model = fasttext.train_unsupervised(str(corpus), epoch=EPOCHS, thread=THREADS, verbose=0)
    words = [word for word in model.words if word != "</s>"]
    return lambda: (words, np.array([model[word] for word in words]))


def train_seqloom(corpus, architecture, subwords, seed):
    """From the text to the words' vectors, as the peers are timed, with no report."""
    changes = {
        "seed": seed,
        "model": {"architecture": architecture, "subwords": subwords},
        "train": {"epochs": EPOCHS, "threads": THREADS, "subsample": 1e-4},
    }
    layers = {"base_env": "base", "default_run_env": "local"}
    with warnings.catch_warnings(action="ignore"):  # omegaconf's, about Kedro's calls
        config = ProjectConfig(
            corpus.parent / "conf", runtime_params={"embeddings": changes}, **layers
        )
    parameters = validate_parameters(config["parameters"]).embeddings
    text, ids = corpus.with_name("words.txt"), corpus.with_name("ids.int32")
    write_spool(text, nodes.clean(nodes.note_source(corpus, parameters), parameters))
    write_spool(ids, nodes.number_words(read_spool(text), parameters))
    vocabulary = nodes.choose_words(read_spool(ids), parameters)
    *_, last = nodes.train_vectors(read_spool(ids), vocabulary, None, parameters)
    bundle = nodes.package(last, vocabulary, parameters)
    return lambda: (bundle.model["words"], bundle.weights["vectors"])


def whole_pipeline(folder):
    """With an empty cache, so that the kernels are compiled."""
    settings = f"--params=embeddings.source=corpus.txt,embeddings.train.epochs={EPOCHS}"
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        figures = command(folder, "kedro", "run", "--pipeline=embeddings", settings)
    del os.environ["NUMBA_CACHE_DIR"]
    return figures


def queries(folder):
    vectors = seqloom.load(folder / "data/06_models/embeddings")
    words, keyed = vectors.words[:5000], vectors.to_gensim()
    ours = timed(vectors.neighbours, words)[1]
    theirs = timed(lambda: [keyed.most_similar(word) for word in words])[1]
    rows = [{"task": "neighbours of 5,000 words, from Python", "s": ours, "gensim, s": theirs}]
    for question in ("lookup", "neighbours"):
        seconds, peak = command(folder, "seqloom", "vectors", question, words[100])
        rows.append({"task": f"`seqloom vectors {question}`, one word", "s": seconds, "MB": peak})
    return rows


def sentences(folder):
    """Pearson's r with people's judgements of all pairs of Lee's 50 news stories, from gensim."""
    vectors = seqloom.load(folder / "data/06_models/embeddings")
    texts = Path(datapath("lee.cor")).read_text("latin-1").lower().splitlines()
    pairs = np.triu_indices(len(texts), 1)
    judged, keyed = np.loadtxt(datapath("similarities0-1.txt"))[pairs], vectors.to_gensim()
    means = [keyed.get_mean_vector(re.findall("[a-z]+", t), post_normalize=True) for t in texts]
    systems = {"seqloom": vectors.sentence_vectors(texts), "gensim's mean": np.array(means)}
    return [
        {"sentence vectors": name, "Lee": float(np.corrcoef((rows @ rows.T)[pairs], judged)[0, 1])}
        for name, rows in systems.items()
    ]


def main(folder):
    corpus, rare_words = folder / "corpus.txt", folder / "data/01_raw/EN-RW-STANFORD.txt"
    write_for_peers(CORPUS, corpus)
    whole, peak = whole_pipeline(folder)
    print_table([{"task": "the whole pipeline", "s": whole, "MB": peak}, *queries(folder)])
    print_table(sentences(folder))
    small = folder / "small.txt"
    small.write_text("a b " * 100)

    def measured(train, *arguments):
        result, seconds = timed(train, corpus, *arguments)
        return {"s": seconds} | scores(*result(), rare_words)

    rows, targets = [], []
    for kind, (architecture, subwords, factor) in KINDS.items():
        train_seqloom(small, architecture, subwords, 0)  # compiles
        # Ours runs before and after the peers, in case the machine's speed drifts.
        runs = [measured(train_seqloom, architecture, subwords, 0)]
        peers = {"gensim": (measured(train_gensim, architecture, subwords), factor)}
        runs.append(measured(train_seqloom, architecture, subwords, 1))
        if kind == "skip-gram, subwords":
            peers["fastText"] = (measured(train_fasttext), 10)
            ratio = peers["gensim"][0]["s"] / whole
            targets.append(("gensim's training ÷ the whole pipeline", ratio, "at least", 4))
        runs.append(measured(train_seqloom, architecture, subwords, 2))
        ours = {key: mean(run[key] for run in runs) for key in runs[0]}
        rows.append({"model": kind, "system": "seqloom"} | ours)
        for name, (peer, least) in peers.items():
            rows.append({"model": "", "system": name} | peer)
            targets.append(
                (f"{kind}: {name}'s time ÷ ours", peer["s"] / ours["s"], "at least", least)
            )
        worst = min(ours[key] - peer[key] for key in ours if key != "s")
        targets.append((f"{kind}: worst score less {name}'s", worst, "at least", -0.02))
    print_table(rows)
    return check(targets)


if __name__ == "__main__":
    CORPUS = input_file("wiki16m.txt.xz")
    sys.exit(in_project(main))
