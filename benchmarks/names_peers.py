"""What people would use in place of the names pipeline. Each returns a ranking function."""

import string
import tempfile
import unicodedata
from pathlib import Path

import fasttext
import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from torch import nn

LETTERS = {letter: index for index, letter in enumerate(string.ascii_letters + " .,;'")}


def textbook(texts, labels):
    """One-hot ASCII letters, a GRU of 128, batch size 1, Adam at 1e-3, 10 epochs."""
    torch.manual_seed(0)
    classes = sorted(set(labels))
    gru, output = nn.GRU(len(LETTERS), 128), nn.Linear(128, len(classes))
    optimiser = torch.optim.Adam([*gru.parameters(), *output.parameters()], lr=1e-3)
    identity = torch.eye(len(LETTERS))

    def one_hot(text):
        ids = [LETTERS[c] for c in unicodedata.normalize("NFD", text) if c in LETTERS]
        return identity[ids or [LETTERS[" "]]][:, None]

    def scores(letters):
        return output(gru(letters)[1][0])

    rows = [
        (one_hot(text), torch.tensor([classes.index(label)]))
        for text, label in zip(texts, labels, strict=True)
    ]
    for _ in range(10):
        for row in torch.randperm(len(rows)).tolist():
            letters, label = rows[row]
            optimiser.zero_grad()
            nn.functional.cross_entropy(scores(letters), label).backward()
            optimiser.step()

    @torch.no_grad()
    def rank(names):
        tops = (scores(one_hot(name)).softmax(1).topk(3).indices[0].tolist() for name in names)
        return [[classes[index] for index in top] for top in tops]

    return rank


def linear_svm(texts, labels):
    model = make_pipeline(TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5)), LinearSVC())
    model.fit(texts, labels)
    return lambda names: model.classes_[np.argsort(-model.decision_function(names))[:, :3]].tolist()


def fasttext_supervised(texts, labels):
    def word(text):
        return "_".join(text.lower().split())

    order = np.random.default_rng(0).permutation(len(texts))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "train.txt")
        file.write_text("".join(f"__label__{labels[i]} {word(texts[i])}\n" for i in order), "utf-8")
        model = fasttext.train_supervised(
            str(file), minn=1, maxn=5, dim=32, lr=0.5, epoch=10, bucket=200_000, thread=1, verbose=0
        )

    def rank(names):
        tops = model.predict([word(name) for name in names], k=3)[0]
        return [[label.removeprefix("__label__") for label in top] for top in tops]

    return rank
